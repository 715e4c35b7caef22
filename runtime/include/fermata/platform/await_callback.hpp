// Wrapping an operation that calls its callback even after it has been cancelled.
#pragma once

#include <fermata/base/callable_traits.hpp>
#include <fermata/base/start.hpp>
#include <fermata/base/suspend.hpp>
#include <fermata/structured/cancellable_continuation.hpp>
#include <fermata/structured/cancellation.hpp>
#include <fermata/structured/scopes.hpp>

#include <memory>
#include <mutex>
#include <optional>

namespace fermata {

namespace detail {

// The result of a callback, which one coroutine may wait for repeatedly.
template <class T>
class CallbackResult {
 public:
  void set_result(Result<T>&& result) noexcept {
    std::unique_lock lock(mutex_);
    try {
      result_.emplace(std::move(result));
    } catch (...) {
      move_failure_ = std::current_exception();
    }
    const CancellableContinuation<void> waiter = std::move(waiter_);
    lock.unlock();
    waiter.try_resume();
  }

  bool is_ready() {
    const std::lock_guard lock(mutex_);
    return result_ || move_failure_;
  }

  void resume_when_ready(CancellableContinuation<void> waiter) {
    const std::lock_guard lock(mutex_);
    if (result_ || move_failure_) return waiter.resume();
    waiter_ = std::move(waiter);
  }

  // Needs is_ready().
  Result<T>& get_result() {
    if (move_failure_) std::rethrow_exception(move_failure_);
    return *result_;
  }

 private:
  std::mutex mutex_;  // guards what follows
  std::optional<Result<T>> result_;
  std::exception_ptr move_failure_;
  CancellableContinuation<void> waiter_;
};

template <class T>
FERMATA_SUSPEND void wait_until_ready(CallbackResult<T>& result) {
  fermata::suspend_cancellable_coroutine<void>([&result](CancellableContinuation<void> waiter) {
    result.resume_when_ready(std::move(waiter));
  });
}

// Returns a handle that sets `result`. Its coroutine has no dispatcher, so a resume does so inline.
template <class T>
Continuation<T> make_callback(const std::shared_ptr<CallbackResult<T>>& result) {
  Continuation<T> callback;
  fermata::start_coroutine(
      [output = &callback]() -> T {
        return fermata::suspend_coroutine<T>(
            [output](Continuation<T> handle) { *output = std::move(handle); });
      },
      [result](Result<T>&& outcome) { result->set_result(std::move(outcome)); });
  return callback;
}

}  // namespace detail

// Calls the plain `start(Continuation<T>)`, and returns what that is resumed with. If `start` takes
// a reference, the handle keeps its address until this call ends, for use as a C callback's data.
//
// If the job is cancelled first, calls `cancel()` on the caller's dispatcher, and still waits for
// the resume, so the operation may use the caller's locals. A value is then returned, and an
// exception is taken to report the cancellation and becomes Cancelled.
template <class T, class Start, class Cancel>
FERMATA_SUSPEND T await_callback(Start&& start, Cancel&& cancel) {
  fermata::ensure_active();
  const auto result = std::make_shared<detail::CallbackResult<T>>();
  Continuation<T> callback = detail::make_callback(result);
  if constexpr (detail::is_callable<Start&, Continuation<T>>) {
    start(std::move(callback));
  } else {
    start(callback);
  }
  try {
    detail::wait_until_ready(*result);
  } catch (const Cancelled&) {
    if (!result->is_ready()) {
      fermata::non_cancellable([&] {
        try {
          cancel();
        } catch (...) {
          detail::wait_until_ready(*result);
          throw;
        }
        detail::wait_until_ready(*result);
      });
      if (!result->get_result().has_value()) throw;
    }
  }
  return std::move(result->get_result()).value();
}

}  // namespace fermata
