#include <gtest/gtest.h>
#include <fermata/continuation.hpp>

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "support.hpp"

namespace test {
namespace {

using fermata::Continuation;

TEST(StartCoroutine, RunsAtOnceWithNoDispatcher) {
  Outcome<int> outcome;
  outcome.start([] { return 1; });
  EXPECT_EQ(outcome.value(), 1);
}

TEST(StartCoroutine, RunsOnTheDispatcher) {
  ManualDispatcher dispatcher;
  Outcome<int> outcome;
  outcome.start([] { return 1; }, dispatcher);
  EXPECT_FALSE(outcome.has_ended());
  EXPECT_EQ(dispatcher.run_all(), 1);
  EXPECT_EQ(outcome.value(), 1);
}

TEST(StartCoroutine, HandsAnExceptionToTheCompletion) {
  Outcome<std::string> outcome;
  outcome.start([]() -> std::string { throw std::runtime_error("boom"); });
  EXPECT_EQ(outcome.failure(), "boom");
}

TEST(StartCoroutine, DestroysBodyAndCompletionAtTheEndThoughAHandleRemains) {
  std::atomic<int> alive{0};
  Continuation<void> parked;
  int alive_in_completion = 0;
  fermata::start_coroutine([&parked, token = Token(alive)] { park(parked); },
                           [&, token = Token(alive)](const fermata::Result<void>& /*result*/) {
                             alive_in_completion = alive;
                           });
  EXPECT_EQ(alive, 2);
  parked.resume();
  EXPECT_EQ(alive_in_completion, 2);
  EXPECT_EQ(alive, 0);
}

TEST(StartCoroutine, ReportsAResultWhoseMoveThrows) {
  Outcome<ThrowOnMove> outcome;
  outcome.start([] { return ThrowOnMove(1); });
  EXPECT_EQ(outcome.failure(), "the move failed");
}

TEST(StartCoroutineDeathTest, TerminatesIfTheCompletionThrows) {
  const auto start = [] {
    fermata::start_coroutine([] { throw std::runtime_error("nobody took this"); },
                             [](fermata::Result<void> result) { result.value(); });
  };
  EXPECT_DEATH(start(), "nobody took this");
}

// Each way for a value to reach the caller, and from there the completion.
template <class T, class Make, class Check>
void expect_delivered(Make make, Check check) {
  Outcome<T> outcome;
  outcome.start([&]() -> T {
    return fermata::suspend_coroutine<T>(
        [&](const Continuation<T>& caller) { caller.resume(make()); });
  });
  EXPECT_TRUE(check(outcome.value())) << "resumed in the block";

  outcome.clear();
  outcome.start([&]() -> T {
    return fermata::suspend_coroutine_unintercepted_or_return<T>(
        [&](fermata::RawContinuation<T> /*caller*/) -> fermata::Step<T> { return make(); });
  });
  EXPECT_TRUE(check(outcome.value())) << "returned by the block";

  Continuation<T> parked;
  outcome.clear();
  outcome.start([&]() -> T { return park(parked); });
  parked.resume(make());
  EXPECT_TRUE(check(outcome.value())) << "resumed later";

  outcome.clear();
  outcome.start([&]() -> T { return park(parked); });
  parked.resume_with(make());
  EXPECT_TRUE(check(outcome.value())) << "resumed with a Result";
}

TEST(ResultTypes, Scalars) {
  expect_delivered<char>([] { return 'x'; }, [](char value) { return value == 'x'; });
  expect_delivered<long double>([] { return 0.5L; },
                                [](long double value) { return value == 0.5L; });
}

TEST(ResultTypes, References) {
  std::string text;
  const auto is_text = [&](const std::string& value) { return &value == &text; };
  expect_delivered<std::string&>([&]() -> std::string& { return text; }, is_text);
  expect_delivered<std::string&&>([&]() -> std::string&& { return std::move(text); }, is_text);
}

TEST(ResultTypes, MoveOnlyClasses) {
  std::atomic<int> alive{0};
  expect_delivered<Token>([&] { return Token(alive, 5); },
                          [&](const Token& token) { return token.number() == 5 && alive == 1; });
  EXPECT_EQ(alive, 0);
}

struct alignas(256) Wide {
  Wide() = default;
  Wide(const Wide& other) : always_aligned(other.always_aligned && is_aligned()) {}
  Wide& operator=(const Wide&) = delete;
  [[nodiscard]] bool is_aligned() const {
    const volatile auto address = reinterpret_cast<std::uintptr_t>(this);
    return address % alignof(Wide) == 0;
  }

  bool always_aligned = is_aligned();
};

TEST(ResultTypes, OverAlignedClasses) {
  expect_delivered<Wide>([] { return Wide(); },
                         [](const Wide& wide) { return wide.always_aligned; });
}

}  // namespace
}  // namespace test
