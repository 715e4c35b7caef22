// A dispatcher with timers that an event loop of the user's drives: GLib's, libuv's, a GUI's.
#pragma once

#include <fermata/platform/process_exit.hpp>
#include <fermata/platform/thread_history.hpp>
#include <fermata/platform/timers.hpp>
#include <fermata/structured/run_queue.hpp>

#include <algorithm>
#include <functional>
#include <mutex>
#include <optional>

namespace fermata {

// It starts no thread. The loop's thread calls poll() after each `wake()`, and when the timeout
// that the last poll() returned has expired.
class ExternalLoop : public Dispatcher, detail::Timers {
 public:
  // Any thread may call `wake`, under a lock: it must only notify the loop, and must not throw.
  explicit ExternalLoop(std::function<void()> wake) : wake_(std::move(wake)) {}

  virtual ~ExternalLoop() { close(); }

  // Fires the timers that are due, and runs the coroutines that are ready. Returns the timeout for
  // the next call, between 1 ms and 24 h, or nothing if no timer is pending. A nested loop may call
  // it inside a coroutine.
  std::optional<std::chrono::milliseconds> poll() noexcept {
    detail::ThreadHistory(*this).record_current_thread();
    ++poll_count_;
    expire_due_timers();
    {
      const std::lock_guard lock(mutex_);
      is_wake_pending_ = false;
    }
    if (!is_destroying_scope()) {
      run_batch();
    } else if (has_ready_coroutine()) {
      return std::chrono::milliseconds(1);  // they run once the destructor has returned
    }
    const detail::nanoseconds deadline = next_deadline();
    if (deadline == never) return std::nullopt;
    const detail::nanoseconds remaining_time = deadline - now();
    // A timeout of zero would keep libuv in its timer phase, and so starve its I/O.
    if (remaining_time <= detail::nanoseconds::zero()) request_poll();
    return std::chrono::ceil<std::chrono::milliseconds>(
        std::clamp(remaining_time, detail::nanoseconds(1), max_timeout));
  }

  // Calls `wake` under the lock: once that is released, this object may have been destroyed.
  void dispatch(Runnable& runnable) noexcept final {
    const std::lock_guard lock(mutex_);
    ready_.push(runnable);
    wake_once();
  }

  [[nodiscard]] bool is_serial() const noexcept final { return true; }
  bool wants_parallel_work() noexcept final { return false; }

  ThreadAccess get_thread_access() noexcept override {
    return detail::DispatcherScope::is_at(*this) ? ThreadAccess::exclusive : ThreadAccess::unknown;
  }

  // The rest of the public members are for the runtime.

  Timers* timers() noexcept final { return this; }

  bool help() noexcept final {
    const ThreadAccess access = get_thread_access();
    if (access == ThreadAccess::none) return false;
    if (access == ThreadAccess::unknown && !detail::ThreadHistory(*this).is_only_thread())
      return false;
    expire_due_timers();
    // Coroutines run from the loop's callback if possible, because Qt's deleteLater() needs that.
    const bool was_ready = has_ready_coroutine();
    const std::size_t previous_poll_count = poll_count_;
    const bool has_processed_event = run_loop_iteration(false);
    if (poll_count_ != previous_poll_count) return true;
    return (was_ready && run_batch()) || has_processed_event;
  }

  // An iteration is no progress by itself, since it may handle nothing but a repeated poll.
  bool poll_events(detail::WaitKind kind, std::size_t /*job_count*/) noexcept final {
    if (expire_due_timers()) return true;
    if (kind == detail::WaitKind::event) run_loop_iteration(true);
    return false;
  }

 protected:
  // Runs one iteration of the loop without blocking. Returns true if that handled an event. It is
  // called while run_blocking or ~OwnedScope blocks the loop's thread, whose jobs may be waiting
  // for one of the loop's callbacks.
  virtual bool process_events() noexcept { return false; }

  // Whether ~OwnedScope is the caller of process_events(). If so, no poll() on this thread runs a
  // coroutine, since several dispatchers may share the loop.
  static bool is_destroying_scope() noexcept { return *is_destroying_scope_; }

  // An adapter's destructor calls this first. It runs what is queued, and fails each pending
  // `delay` with BrokenContinuation. `wake` is never called again.
  void close() noexcept {
    {
      const std::lock_guard lock(mutex_);
      is_closed_ = true;
    }
    if (detail::begin_exit_from_job()) return;
    if (detail::DispatcherScope::is_at(*this)) {
      abi::fatal("an event loop's dispatcher was destroyed by one of its own coroutines");
    }
    do {
      while (run_batch()) {
      }
      abandon_all();
    } while (run_batch() || next_deadline() != never);
  }

 private:
  // In milliseconds, this fits the `int` that most loops take.
  static constexpr detail::nanoseconds max_timeout = std::chrono::hours(24);

  [[nodiscard]] detail::nanoseconds now() const noexcept final {
    return std::chrono::steady_clock::now().time_since_epoch();
  }

  // Also inside a poll, whose coroutine may enter a nested loop before that poll returns.
  void deadline_came_closer() noexcept final { request_poll(); }

  void request_poll() noexcept {
    const std::lock_guard lock(mutex_);
    wake_once();
  }

  // Needs the mutex.
  void wake_once() noexcept {
    if (!is_closed_ && !std::exchange(is_wake_pending_, true)) wake_();
  }

  bool has_ready_coroutine() noexcept {
    const std::lock_guard lock(mutex_);
    return !ready_.empty();
  }

  bool run_loop_iteration(bool is_for_scope_destructor) noexcept {
    const bool outer_value = std::exchange(*is_destroying_scope_, is_for_scope_destructor);
    const bool has_processed_event = process_events();
    *is_destroying_scope_ = outer_value;
    return has_processed_event;
  }

  // Runs as many coroutines as are ready now. False if that is none.
  bool run_batch() noexcept {
    const detail::DispatcherScope dispatcher_scope(*this);
    std::unique_lock lock(mutex_);
    const std::size_t ready_count = ready_.size();
    // If a coroutine enters a nested loop, that must poll for the others, and to start its timer.
    if (ready_count > (next_deadline() == never ? 1 : 0)) wake_once();
    lock.unlock();
    for (std::size_t index = 0; index < ready_count && detail::run_first(ready_, mutex_);) ++index;
    return ready_count != 0;
  }

  static constexpr abi::SharedVariable<bool, abi::ThreadSlot::loop_is_destroying_scope>
      is_destroying_scope_{};

  const std::function<void()> wake_;

  std::size_t poll_count_ = 0;  // only for the loop's thread

  std::mutex mutex_;  // guards what follows
  detail::RunQueue ready_;
  bool is_wake_pending_ = false;
  bool is_closed_ = false;
};

}  // namespace fermata
