// Calling a suspend function from plain code, with no event loop.
#pragma once

#include <fermata/platform/run_blocking.hpp>
#include <fermata/structured/run_queue.hpp>
#include <fermata/structured/spin_lock.hpp>

#include <exception>

namespace fermata {

class WouldWait : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override {
    return "the body of run_without_waiting had to wait; call it with run_blocking, or from a "
           "suspend function";
  }
};

namespace detail {

// Keeps the jobs on the caller's thread, also if another thread resumes them.
class CallerDispatcher final : public Dispatcher {
 public:
  void dispatch(Runnable& runnable) noexcept override {
    const SpinLockGuard guard(lock_);
    queue_.push(runnable);
  }
  [[nodiscard]] bool is_serial() const noexcept override { return true; }
  bool help() noexcept override { return is_caller_thread() && run_first(queue_, lock_); }

  void run_ready_jobs() noexcept {
    while (run_first(queue_, lock_)) {
    }
  }

 private:
  [[nodiscard]] bool is_caller_thread() const noexcept {
    return std::this_thread::get_id() == thread_;
  }

  std::thread::id thread_ = std::this_thread::get_id();
  SpinLock lock_;
  RunQueue queue_;
};

}  // namespace detail

// Runs `body`, which takes a Scope& or nothing, on the calling thread, and returns its value. It
// may yield and start children. If they all have to wait, this cancels them and throws WouldWait. A
// wait that cancellation does not end at once is a fatal error, since it refers to the caller's
// objects.
template <class Body, class T = detail::BodyResult<Body>>
T run_without_waiting(Body&& body) {
  detail::CallerDispatcher dispatcher;
  const Deferred<T> root = detail::start_root(Context(dispatcher), body);
  dispatcher.run_ready_jobs();
  if (root.is_completed()) return root.async_job().template result<true>();
  root.cancel();
  dispatcher.run_ready_jobs();
  if (!root.is_completed())
    abi::fatal("the body of run_without_waiting is in a wait that cannot be cancelled");
  try {
    static_cast<void>(root.async_job().template result<true>());  // throws a failure of the cleanup
  } catch (const Cancelled&) {
    // This is the cancellation from above.
  }
  throw WouldWait();
}

}  // namespace fermata
