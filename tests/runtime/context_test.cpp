#include <gtest/gtest.h>
#include <fermata/continuation.hpp>

#include <atomic>
#include <string>

#include "support.hpp"

namespace test {
namespace {

using fermata::Context;

struct User : fermata::ContextElement {
  explicit User(const char* text) : name(text) {}
  std::string name;
};

struct Lease : fermata::ContextElement {
  explicit Lease(std::atomic<int>& alive) : token(alive) {}
  Token token;
};

TEST(Context, IsEmptyByDefault) {
  const Context context;
  EXPECT_EQ(context.dispatcher(), nullptr);
  EXPECT_EQ(context.get<User>(), nullptr);
}

TEST(Context, JoinsDispatchersAndElementsInAnyOrder) {
  ManualDispatcher dispatcher;
  std::atomic<int> alive{0};
  for (const Context& context :
       {dispatcher + User("Ada") + Lease(alive), Lease(alive) + User("Ada") + dispatcher}) {
    EXPECT_EQ(context.dispatcher(), &dispatcher);
    EXPECT_EQ(context.get<User>()->name, "Ada");
    EXPECT_NE(context.get<Lease>(), nullptr);
  }
}

TEST(Context, TakesTheRightSideAndLeavesItsOperandsAlone) {
  ManualDispatcher first;
  ManualDispatcher second;
  const Context left = first + User("Ada");
  const Context joined = left + (second + User("Grace"));
  EXPECT_EQ(joined.dispatcher(), &second);
  EXPECT_EQ(joined.get<User>()->name, "Grace");
  EXPECT_EQ(left.get<User>()->name, "Ada");
}

TEST(Context, SharesElementsAndLetsGoOfReplacedOnes) {
  std::atomic<int> alive{0};
  Context context = Lease(alive);
  EXPECT_EQ((context + User("Ada")).get<Lease>(), context.get<Lease>());
  for (int round = 0; round < 10; ++round) context = context + User("Ada") + Lease(alive);
  EXPECT_EQ(alive, 1);
  context = {};
  EXPECT_EQ(alive, 0);
}

[[suspend]] std::string current_user() { return fermata::current_context().get<User>()->name; }

TEST(Context, IsSeenByCalleesAndContinuations) {
  fermata::Continuation<void> parked;
  Outcome<std::string> outcome;
  outcome.start(
      [&] {
        const std::string before = current_user();
        park(parked);
        return before + current_user();
      },
      User("Ada"));
  EXPECT_EQ(parked.context().get<User>()->name, "Ada");
  parked.resume();
  EXPECT_EQ(outcome.value(), "AdaAda");
  EXPECT_EQ(parked.context().get<User>()->name, "Ada");
}

}  // namespace
}  // namespace test
