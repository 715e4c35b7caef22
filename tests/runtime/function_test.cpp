#include <gtest/gtest.h>
#include <fermata/continuation.hpp>

#include <atomic>
#include <memory>
#include <string>
#include <type_traits>

#include "support.hpp"

namespace test {
namespace {

using fermata::Continuation;
using fermata::Function;

static_assert(!std::is_copy_constructible_v<Function<void()>>);
static_assert(std::is_nothrow_move_constructible_v<Function<void()>>);
static_assert(!std::is_constructible_v<Function<int()>, void (*)()>);
static_assert(std::is_same_v<std::invoke_result_t<Function<int(char)>, char>, int>);

constexpr const char* long_text = "a text that is too long for a string's own buffer";

int twice(int number) { return 2 * number; }

TEST(Function, HoldsPlainAndSuspendCallables) {
  Continuation<int> parked;
  const Function<int(int)> pointer = twice;
  const Function<int(int)> plain = [](int number) { return number + 1; };
  const Function<int(int)> suspending = [&](int number) { return number + park(parked); };
  Outcome<int> outcome;
  outcome.start([&] { return pointer(suspending(plain(0))); });
  parked.resume(20);
  EXPECT_EQ(outcome.value(), 42);
}

TEST(Function, OwnsAMoveOnlyClosureThatStaysPutWhileSuspended) {
  std::atomic<int> alive{0};
  Continuation<int> parked;
  Function<int()> function = [&parked, token = Token(alive, 40)] {
    const int resumed = park(parked);
    return resumed + token.number();
  };
  Outcome<int> outcome;
  outcome.start([&] { return function(); });
  Function<int()> moved = std::move(function);
  parked.resume(2);
  EXPECT_EQ(outcome.value(), 42);
  EXPECT_EQ(alive, 1);
  moved = nullptr;
  EXPECT_EQ(alive, 0);
  EXPECT_FALSE(moved);
}

TEST(Function, KeepsTheStateOfAMutableClosure) {
  const Function<int()> next = [count = 0]() mutable { return ++count; };
  Outcome<int> outcome;
  outcome.start([&] { return (next() * 10) + next(); });
  EXPECT_EQ(outcome.value(), 12);
}

TEST(Function, KeepsArgumentsThatTheCalleeRefersTo) {
  Continuation<void> parked;
  const auto echo = [&](const std::string& text) {
    park(parked);
    return text;
  };
  const auto generic_echo = [&](const auto& text) {
    park(parked);
    return text;
  };
  const Function<std::string(std::string)> by_value = echo;
  const Function<std::string(const char*)> converted = echo;
  const Function<std::string(std::string)> generic = generic_echo;
  Outcome<std::string> outcome;
  outcome.start([&] { return generic(by_value(converted(long_text))); });
  for (int call = 0; call < 3; ++call) parked.resume();
  EXPECT_EQ(outcome.value(), long_text);
}

TEST(Function, PassesReferencesAndMoveOnlyArguments) {
  Continuation<void> parked;
  const Function<int&(int&, std::unique_ptr<int>)> add = [&](int& sum,
                                                             std::unique_ptr<int> term) -> int& {
    park(parked);
    return sum += *term;
  };
  int total = 1;
  Outcome<int&> outcome;
  outcome.start([&]() -> int& { return add(total, std::make_unique<int>(2)); });
  parked.resume();
  EXPECT_EQ(&outcome.value(), &total);
  EXPECT_EQ(total, 3);
}

TEST(Function, ConvertsOrDiscardsTheResult) {
  std::atomic<int> alive{0};
  Continuation<const char*> text;
  Continuation<Token> token;
  const Function<std::string()> converting = [&] { return park(text); };
  const Function<void()> discarding = [&] { return park(token); };
  Outcome<std::string> outcome;
  outcome.start([&] {
    discarding();
    return converting();
  });
  token.resume(Token(alive));
  EXPECT_EQ(alive, 0);
  text.resume(long_text);
  EXPECT_EQ(outcome.value(), long_text);
}

TEST(Function, DestroysKeptArgumentsWhenTheCalleeThrows) {
  std::atomic<int> alive{0};
  Continuation<void> parked;
  const Function<void(Token)> function = [&](const Token& /*token*/) { park(parked); };
  Outcome<void> outcome;
  outcome.start([&] { function(Token(alive)); });
  parked.resume_with_exception(error("boom"));
  EXPECT_EQ(outcome.failure(), "boom");
  EXPECT_EQ(alive, 0);
}

TEST(Function, ServesAsABody) {
  Continuation<int> parked;
  Outcome<int> outcome;
  outcome.start(Function<int()>([&] { return park(parked); }));
  parked.resume(1);
  EXPECT_EQ(outcome.value(), 1);
}

TEST(FunctionDeathTest, AnEmptyOneCannotBeCalled) {
  Outcome<void> outcome;
  EXPECT_DEATH((print_fatal_errors(), outcome.start(Function<void()>())), "empty Function");
}

}  // namespace
}  // namespace test
