#include <gtest/gtest.h>
#include <fermata/continuation.hpp>

#include <atomic>
#include <memory>
#include <string>
#include <thread>

#include "support.hpp"

namespace test {
namespace {

using fermata::AlreadyResumed;
using fermata::Continuation;
using fermata::suspend_coroutine;

class ParkedCall : public testing::Test {
 protected:
  ParkedCall() {
    outcome.start([this] { return park(parked); });
  }

  Outcome<std::string> outcome;
  Continuation<std::string> parked;
};

TEST_F(ParkedCall, ResumesInlineWithACopyOfAnLvalue) {
  const std::string text = "text";
  EXPECT_FALSE(outcome.has_ended());
  parked.resume(text);
  EXPECT_EQ(outcome.value(), text);
}

TEST_F(ParkedCall, ResumesWithAnException) {
  parked.resume_with_exception(error("boom"));
  EXPECT_EQ(outcome.failure(), "boom");
}

TEST_F(ParkedCall, ResumesWithAFailedResult) {
  parked.resume_with(fermata::Result<std::string>::failure(error("boom")));
  EXPECT_EQ(outcome.failure(), "boom");
}

TEST_F(ParkedCall, RefusesASecondResumeThroughAnyCopy) {
  const Continuation<std::string> earlier_copy = parked;
  parked.resume("first");
  const Continuation<std::string> later_copy = parked;
  EXPECT_THROW(parked.resume("second"), AlreadyResumed);
  parked = {};
  EXPECT_THROW(earlier_copy.resume_with_exception(error("second")), AlreadyResumed);
  EXPECT_THROW(later_copy.resume_with("second"), AlreadyResumed);
  EXPECT_EQ(outcome.value(), "first");
}

TEST_F(ParkedCall, BreaksWhenTheLastCopyIsDropped) {
  auto copy = std::make_unique<Continuation<std::string>>(parked);
  parked = {};
  EXPECT_FALSE(outcome.has_ended());
  copy.reset();
  EXPECT_EQ(outcome.failure(), "BrokenContinuation");
}

TEST_F(ParkedCall, SurvivesAssignmentToItself) {
  Continuation<std::string>& same = parked;
  parked = same;
  parked = std::move(same);
  parked.resume("text");
  EXPECT_EQ(outcome.value(), "text");
}

TEST(SuspendCoroutine, CallsAMutableBlockItselfRatherThanACopy) {
  auto next_number = [count = 0](const fermata::Continuation<int>& caller) mutable {
    caller.resume(++count);
  };
  Outcome<int> outcome;
  outcome.start([&next_number] {
    fermata::suspend_coroutine<int>(next_number);
    return fermata::suspend_coroutine<int>(next_number);
  });
  EXPECT_EQ(outcome.value(), 2);
}

TEST(Continuation, AnEmptyOneCannotResume) {
  const Continuation<void> empty;
  EXPECT_FALSE(empty);
  EXPECT_THROW(empty.resume(), AlreadyResumed);
  EXPECT_EQ(empty.context().dispatcher(), nullptr);
}

TEST(Continuation, AStaleCopyCannotTouchALaterCall) {
  Outcome<int> outcome;
  Continuation<int> first;
  Continuation<int> second;
  outcome.start([&] { return park(first) + park(second); });
  first.resume(1);
  EXPECT_THROW(first.resume(100), AlreadyResumed);
  first = {};
  second.resume(2);
  EXPECT_EQ(outcome.value(), 3);
}

TEST(Continuation, ResumesAndBreaksThroughTheDispatcher) {
  ManualDispatcher dispatcher;
  Outcome<void> outcome;
  Continuation<void> parked;
  int resumes = 0;
  outcome.start(
      [&] {
        park(parked);
        ++resumes;
        park(parked);
      },
      dispatcher);
  dispatcher.run_all();
  parked.resume();
  EXPECT_EQ(resumes, 0);
  EXPECT_EQ(dispatcher.run_all(), 1);
  EXPECT_EQ(resumes, 1);
  parked = {};
  EXPECT_FALSE(outcome.has_ended());
  dispatcher.run_all();
  EXPECT_EQ(outcome.failure(), "BrokenContinuation");
}

TEST(Continuation, MayBeDestroyedByTheCoroutineThatItResumes) {
  Outcome<int> outcome;
  auto parked = std::make_unique<Continuation<int>>();
  outcome.start([&] {
    const int value = park(*parked);
    parked.reset();
    return value;
  });
  parked->resume(1);
  EXPECT_EQ(outcome.value(), 1);
}

TEST(Continuation, MayBeAssignedByTheCoroutineThatItsDropWakes) {
  Outcome<int> outcome;
  Continuation<int> parked;
  outcome.start([&] {
    try {
      return park(parked);
    } catch (const fermata::BrokenContinuation&) {
      return -park(parked);
    }
  });
  parked = {};
  parked.resume(1);
  EXPECT_EQ(outcome.value(), -1);
}

TEST(Continuation, AValueWhoseMoveThrowsFailsTheCall) {
  Outcome<void> outcome;
  Continuation<ThrowOnMove> parked;
  outcome.start([&] { park(parked); });
  parked.resume(ThrowOnMove(1));
  EXPECT_EQ(outcome.failure(), "the move failed");
  EXPECT_THROW(parked.resume(ThrowOnMove(9)), AlreadyResumed);
}

TEST(Continuation, ARefusedValueStaysWithItsOwner) {
  Outcome<std::unique_ptr<int>> outcome;
  Continuation<std::unique_ptr<int>> parked;
  outcome.start([&] { return park(parked); });
  parked.resume(nullptr);
  auto late = std::make_unique<int>(1);
  EXPECT_THROW(parked.resume(std::move(late)), AlreadyResumed);
  EXPECT_NE(late, nullptr);  // NOLINT(bugprone-use-after-move)
}

TEST(SuspendCoroutine, DoesNotSuspendIfTheBlockResumed) {
  ManualDispatcher dispatcher;
  Outcome<int> outcome;
  outcome.start(
      [] {
        const int here =
            suspend_coroutine<int>([](const Continuation<int>& caller) { caller.resume(1); });
        return here + suspend_coroutine<int>([](Continuation<int> caller) {
                 std::thread([&] { caller.resume(2); }).join();
               });
      },
      dispatcher);
  EXPECT_EQ(dispatcher.run_all(), 1);
  EXPECT_EQ(outcome.value(), 3);
}

TEST(SuspendCoroutine, ThrowsWhatTheBlockResumedWith) {
  Outcome<void> outcome;
  outcome.start([] {
    suspend_coroutine<void>(
        [](const auto& caller) { caller.resume_with_exception(error("boom")); });
  });
  EXPECT_EQ(outcome.failure(), "boom");
}

TEST(SuspendCoroutine, BreaksIfTheBlockKeepsNoCopy) {
  Outcome<void> outcome;
  outcome.start([] { suspend_coroutine<void>([](const Continuation<void>& /*caller*/) {}); });
  EXPECT_EQ(outcome.failure(), "BrokenContinuation");
}

TEST(SuspendCoroutine, KeepsTheBlockUntilTheCallEnds) {
  std::atomic<int> alive{0};
  Outcome<void> outcome;
  Continuation<void> parked;
  outcome.start([&] {
    suspend_coroutine<void>([&parked, token = Token(alive)](auto caller) { parked = caller; });
  });
  EXPECT_EQ(alive, 1);
  parked.resume();
  EXPECT_EQ(alive, 0);
}

TEST(SuspendCoroutine, KeepsATriviallyCopyableBlockToo) {
  const int* capture = nullptr;
  Outcome<void> outcome;
  Continuation<void> parked;
  outcome.start([&] {
    return suspend_coroutine<void>([&parked, &capture, number = 7](Continuation<void> caller) {
      parked = std::move(caller);
      capture = &number;
    });
  });
  Outcome<int> overwriter;
  overwriter.start([] { return 0; });
  EXPECT_EQ(*capture, 7);
  parked.resume();
}

TEST(SuspendCoroutine, ABlockThatThrowsMakesItsContinuationsStale) {
  Outcome<int> outcome;
  Continuation<int> stored;
  Continuation<int> parked;
  outcome.start([&] {
    try {
      return suspend_coroutine<int>([&](Continuation<int> caller) {
        stored = std::move(caller);
        throw std::runtime_error("boom");
      });
    } catch (const std::runtime_error&) {
      return park(parked);
    }
  });
  EXPECT_THROW(stored.resume(1), AlreadyResumed);
  stored = {};
  parked.resume(2);
  EXPECT_EQ(outcome.value(), 2);
}

TEST(SuspendCoroutine, TheBlocksExceptionBeatsItsDroppedContinuation) {
  Outcome<void> outcome;
  outcome.start([] {
    suspend_coroutine<void>([](const auto& /*caller*/) { throw std::runtime_error("boom"); });
  });
  EXPECT_EQ(outcome.failure(), "boom");
}

TEST(SuspendCoroutine, TheBlocksExceptionBeatsAnEarlierResume) {
  std::atomic<int> alive{0};
  Outcome<Token> outcome;
  outcome.start([&] {
    return suspend_coroutine<Token>([&](const Continuation<Token>& caller) {
      caller.resume(Token(alive));
      caller.resume(Token(alive));
    });
  });
  EXPECT_EQ(outcome.failure(), "AlreadyResumed");
  EXPECT_EQ(alive, 0);
}

}  // namespace
}  // namespace test
