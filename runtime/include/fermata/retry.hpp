// Repeating a failed call with exponential backoff and jitter.
#pragma once

#include <fermata/abi/prologue.hpp>  // must be first

#include <fermata/fermata.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>

namespace fermata {

struct RetryPolicy {
  // Includes the first attempt.
  int max_attempts = 5;

  // The backoff starts at `initial_delay`, and grows by `multiplier` up to `max_delay`.
  std::chrono::duration<double> initial_delay = std::chrono::milliseconds(100);
  std::chrono::duration<double> max_delay = std::chrono::seconds(30);
  double multiplier = 2;

  // Each delay is shorter than the backoff by a uniformly random fraction of at most this.
  double jitter = 0.5;

  // Makes the delays reproducible. Without it, each call of `retry` has its own random sequence.
  std::optional<std::uint32_t> seed;
};

namespace detail {

class Backoff {
 public:
  // The conditions are false for a NaN.
  explicit Backoff(const RetryPolicy& policy)
      : policy_(policy), backoff_(std::min(policy.initial_delay, policy.max_delay)) {
    require(policy.max_attempts >= 1, "max_attempts must be at least 1", policy.max_attempts);
    require(policy.initial_delay.count() >= 0, "initial_delay must be at least 0 seconds",
            policy.initial_delay.count());
    require(policy.max_delay.count() >= 0, "max_delay must be at least 0 seconds",
            policy.max_delay.count());
    require(policy.multiplier >= 1, "multiplier must be at least 1", policy.multiplier);
    require(policy.jitter >= 0 && policy.jitter <= 1, "jitter must be between 0 and 1",
            policy.jitter);
  }

  [[nodiscard]] bool has_attempt_left() const noexcept {
    return attempt_count_ < policy_.max_attempts;
  }

  // Counts an attempt, and returns the delay before it.
  std::chrono::duration<double> compute_next_delay() {
    ++attempt_count_;
    const auto backoff =
        std::exchange(backoff_, std::min(backoff_ * policy_.multiplier, policy_.max_delay));
    if (!generator_) {
      // The first output of this engine is proportional to its seed, so the seed is mixed.
      std::seed_seq seeds{policy_.seed ? *policy_.seed : std::random_device()()};
      generator_.emplace(seeds);
    }
    return backoff * (1 - (policy_.jitter * std::uniform_real_distribution<>()(*generator_)));
  }

 private:
  template <class Value>
  static void require(bool condition, const char* requirement, Value value) {
    if (condition) return;
    throw std::invalid_argument(std::string("RetryPolicy::") + requirement + ", but is " +
                                std::to_string(value));
  }

  RetryPolicy policy_;
  std::chrono::duration<double> backoff_;
  int attempt_count_ = 1;
  std::optional<std::minstd_rand> generator_;  // a call that succeeds at once needs no seed
};

}  // namespace detail

// Runs `body` as coroutine_scope does, and returns its value. While it throws an Error for which
// `should_retry(error)` is true and attempts remain, waits and runs it again. Otherwise the
// exception propagates. Throws std::invalid_argument if `policy` is invalid.
template <class Error = std::exception, class Body, class Predicate>
FERMATA_SUSPEND detail::BodyResult<Body> retry(const RetryPolicy& policy, Body&& body,
                                               Predicate&& should_retry) {
  static_assert(detail::is_predicate<Predicate&, const Error&>,
                "retry<Error> expects `should_retry` to take a const Error& and return bool");
  for (detail::Backoff backoff(policy);;) {
    try {
      return fermata::coroutine_scope(body);
    } catch (const Error& error) {
      if (!backoff.has_attempt_left() || !should_retry(error)) throw;
    }
    const auto duration = std::chrono::duration<double, std::nano>(backoff.compute_next_delay());
    // Rounding removes the error of binary fractions, which `delay` would round up.
    const double nanosecond_count = std::round(duration.count());
    if (nanosecond_count > 0) {
      fermata::delay(decltype(duration)(nanosecond_count));
    } else {
      fermata::yield();  // so that the failure's cause can go away
    }
  }
}

template <class Error = std::exception, class Body>
FERMATA_SUSPEND detail::BodyResult<Body> retry(const RetryPolicy& policy, Body&& body) {
  return fermata::retry<Error>(policy, body, [](const Error& /*error*/) { return true; });
}

template <class Error = std::exception, class Body>
FERMATA_SUSPEND detail::BodyResult<Body> retry(Body&& body) {
  return fermata::retry<Error>(RetryPolicy(), body);
}

}  // namespace fermata

#include <fermata/abi/epilogue.hpp>  // must be last
