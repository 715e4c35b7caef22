// What the runtime's tests share.
#pragma once

#include <fermata/continuation.hpp>

#include <atomic>
#include <cstdio>
#include <deque>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace test {

using Log = std::vector<std::string>;

template <class T>
[[suspend]] T park(fermata::Continuation<T>& place) {
  return fermata::suspend_coroutine<T>(
      [&place](fermata::Continuation<T> continuation) { place = std::move(continuation); });
}

template <class T>
[[suspend]] T park_raw(std::optional<fermata::RawContinuation<T>>& place) {
  return fermata::suspend_coroutine_unintercepted_or_return<T>(
      [&place](fermata::RawContinuation<T> raw) -> fermata::Step<T> {
        place = raw;
        return fermata::suspended;
      });
}

inline std::exception_ptr error(const char* message) {
  return std::make_exception_ptr(std::runtime_error(message));
}

inline std::string describe(const std::exception_ptr& exception) {
  if (!exception) return "no exception";
  try {
    std::rethrow_exception(exception);
  } catch (const fermata::AlreadyResumed&) {
    return "AlreadyResumed";
  } catch (const fermata::BrokenContinuation&) {
    return "BrokenContinuation";
  } catch (const std::exception& caught) {
    return caught.what();
  }
}

// Receives the result of one coroutine.
template <class T>
class Outcome {
 public:
  template <class Body>
  void start(Body&& body, fermata::Context context = {}) {
    fermata::start_coroutine(
        std::move(context), std::forward<Body>(body),
        [this](fermata::Result<T> ended) { result_.emplace(std::move(ended)); });
  }

  [[nodiscard]] bool has_ended() const { return result_.has_value(); }
  decltype(auto) value() { return result_.value().value(); }
  [[nodiscard]] std::string failure() const { return describe(result_.value().exception()); }
  void clear() { result_.reset(); }

 private:
  std::optional<fermata::Result<T>> result_;
};

// Runs nothing until it is told to.
class ManualDispatcher final : public fermata::Dispatcher {
 public:
  void dispatch(fermata::Runnable& runnable) noexcept override { queue_.push_back(&runnable); }

  // Gives the number of runnables that it ran.
  int run_all() {
    int count = 0;
    for (; !queue_.empty(); ++count) {
      fermata::Runnable* const runnable = queue_.front();
      queue_.pop_front();
      runnable->run();
    }
    return count;
  }

 private:
  std::deque<fermata::Runnable*> queue_;
};

// A move-only value that counts its objects, moved-from ones included.
class Token {
 public:
  explicit Token(std::atomic<int>& alive, int number = 0) : alive_(alive), number_(number) {
    alive_.fetch_add(1, std::memory_order_relaxed);
  }
  Token(Token&& other) noexcept : Token(other.alive_, other.number_) {}
  ~Token() { alive_.fetch_sub(1, std::memory_order_relaxed); }

  [[nodiscard]] int number() const { return number_; }

 private:
  std::atomic<int>& alive_;  // relaxed, so that it hides no race from the sanitizer
  int number_;
};

// Throws when it is moved for the `fatal_move`th time.
class ThrowOnMove {
 public:
  explicit ThrowOnMove(int fatal_move) : moves_left_(fatal_move) {}
  // NOLINTNEXTLINE(performance-noexcept-move-constructor)
  ThrowOnMove(ThrowOnMove&& other) : moves_left_(other.moves_left_ - 1) {
    if (moves_left_ == 0) throw std::runtime_error("the move failed");
  }

 private:
  int moves_left_;
};

// For death tests.
inline void print_fatal_errors() {
  fermata::set_fatal_hook(
      [](const char* message) { static_cast<void>(std::fputs(message, stderr)); });
}

}  // namespace test
