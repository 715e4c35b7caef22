#include <gtest/gtest.h>
#include <fermata/continuation.hpp>

#include <atomic>
#include <optional>

#include "support.hpp"

namespace test {
namespace {

using fermata::Continuation;
using fermata::RawContinuation;
using fermata::Step;
using fermata::suspend_coroutine_unintercepted_or_return;

class RawCall : public testing::Test {
 protected:
  RawCall() {
    outcome.start([this] { return park_raw(parked); }, dispatcher);
    dispatcher.run_all();
  }

  ManualDispatcher dispatcher;
  Outcome<int> outcome;
  std::optional<RawContinuation<int>> parked;
};

TEST_F(RawCall, ResumesInlineDespiteTheDispatcher) {
  EXPECT_EQ(parked.value().context().dispatcher(), &dispatcher);
  parked.value().resume(1);
  EXPECT_EQ(outcome.value(), 1);
}

TEST_F(RawCall, ResumesWithAnException) {
  parked.value().resume_with_exception(error("boom"));
  EXPECT_EQ(outcome.failure(), "boom");
}

TEST_F(RawCall, GoesThroughTheDispatcherOnceIntercepted) {
  parked.value().intercepted().resume(1);
  EXPECT_FALSE(outcome.has_ended());
  dispatcher.run_all();
  EXPECT_EQ(outcome.value(), 1);
}

TEST_F(RawCall, BreaksWhenEveryInterceptedHandleIsDropped) {
  Continuation<int> first = parked.value().intercepted();
  Continuation<int> second = parked.value().intercepted();
  first = {};
  EXPECT_EQ(dispatcher.run_all(), 0);
  second = {};
  dispatcher.run_all();
  EXPECT_EQ(outcome.failure(), "BrokenContinuation");
}

TEST_F(RawCall, MakesInterceptedHandlesStale) {
  const Continuation<int> checked = parked.value().intercepted();
  parked.value().resume(1);
  EXPECT_THROW(checked.resume(2), fermata::AlreadyResumed);
  EXPECT_EQ(outcome.value(), 1);
}

TEST(Intrinsic, ReturnsVoidAtOnce) {
  Outcome<void> outcome;
  outcome.start([] {
    suspend_coroutine_unintercepted_or_return<void>([](auto /*raw*/) -> Step<void> { return {}; });
  });
  EXPECT_EQ(outcome.failure(), "no exception");
}

TEST(Intrinsic, AResumeInTheBlockTakesEffectAfterIt) {
  ManualDispatcher dispatcher;
  Outcome<void> outcome;
  Log log;
  outcome.start(
      [&] {
        suspend_coroutine_unintercepted_or_return<void>([&](RawContinuation<void> raw) {
          raw.resume();
          log.emplace_back("block ends");
          return fermata::suspended;
        });
        log.emplace_back("resumed");
      },
      dispatcher);
  EXPECT_EQ(dispatcher.run_all(), 1);
  EXPECT_EQ(log, (Log{"block ends", "resumed"}));
}

TEST(Intrinsic, AnInterceptedResumeInTheBlockIsDispatched) {
  ManualDispatcher dispatcher;
  Outcome<int> outcome;
  outcome.start(
      [] {
        return suspend_coroutine_unintercepted_or_return<int>([](RawContinuation<int> raw) {
          raw.intercepted().resume(1);
          EXPECT_THROW(raw.intercepted().resume(2), fermata::AlreadyResumed);
          return fermata::suspended;
        });
      },
      dispatcher);
  EXPECT_EQ(dispatcher.run_all(), 2);
  EXPECT_EQ(outcome.value(), 1);
}

TEST(Intrinsic, AReturnedValueBeatsHandlesThatWereDroppedOrStored) {
  Outcome<int> outcome;
  Continuation<int> stored;
  outcome.start([&] {
    return suspend_coroutine_unintercepted_or_return<int>([&](RawContinuation<int> raw) {
      static_cast<void>(raw.intercepted());
      stored = raw.intercepted();
      return 1;
    });
  });
  EXPECT_THROW(stored.resume(2), fermata::AlreadyResumed);
  EXPECT_EQ(outcome.value(), 1);
}

TEST(Intrinsic, AnEarlierResumeBeatsAReturnedValue) {
  std::atomic<int> alive{0};
  Outcome<Token> outcome;
  outcome.start([&] {
    return suspend_coroutine_unintercepted_or_return<Token>([&](RawContinuation<Token> raw) {
      raw.intercepted().resume(Token(alive, 1));
      return Token(alive, 2);
    });
  });
  EXPECT_EQ(outcome.value().number(), 1);
  EXPECT_EQ(alive, 1);
}

TEST(Intrinsic, TheBlocksExceptionBeatsAnEarlierResume) {
  std::atomic<int> alive{0};
  Outcome<Token> outcome;
  outcome.start([&] {
    return suspend_coroutine_unintercepted_or_return<Token>(
        [&](RawContinuation<Token> raw) -> Step<Token> {
          raw.resume(Token(alive));
          throw std::runtime_error("boom");
        });
  });
  EXPECT_EQ(outcome.failure(), "boom");
  EXPECT_EQ(alive, 0);
}

}  // namespace
}  // namespace test
