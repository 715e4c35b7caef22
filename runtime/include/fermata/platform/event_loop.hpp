// A dispatcher with timers that runs on one thread, first in first out, and sleeps when idle.
#pragma once

#include <fermata/base/thread_token.hpp>
#include <fermata/platform/event_source.hpp>
#include <fermata/platform/javascript_loop.hpp>
#include <fermata/platform/process_exit.hpp>
#include <fermata/platform/timers.hpp>
#include <fermata/structured/dispatcher_scope.hpp>
#include <fermata/structured/job_memory.hpp>
#include <fermata/structured/run_queue.hpp>

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace fermata {

namespace detail {

class BackgroundTimers;

// Other dispatchers do not wake a blocked thread, so one that may have to help them polls.
class PollInterval {
 public:
  void reset() noexcept { interval_ = min_interval; }
  nanoseconds back_off() noexcept { return interval_ = std::min(interval_ * 2, max_interval); }

 private:
  static constexpr nanoseconds min_interval = std::chrono::microseconds(25);
  static constexpr nanoseconds max_interval = std::chrono::milliseconds(10);

  nanoseconds interval_ = min_interval;
};

}  // namespace detail

// Any thread may dispatch to the loop or stop it. Its own thread dispatches without a lock.
class EventLoop final : public Dispatcher, detail::Timers {
 public:
  EventLoop() : wakeup_() {}

  [[nodiscard]] bool is_serial() const noexcept override { return true; }

  // Runs what is still queued, and fails each pending `delay` or I/O wait with BrokenContinuation.
  ~EventLoop() {
    if (detail::begin_exit_from_job()) return;
    const Attendance attendance(*this);
    do {
      while (run_turn()) {
      }
      abandon_all();
      if (detail::EventSource* const source = source_.load()) source->abandon_waits();
    } while (run_turn() || next_deadline() != never);
    const std::lock_guard wait_for_the_last_caller(mutex_);
    wakeup_.~condition_variable();
    delete source_.load();
  }

  // Runs coroutines on the calling thread until `stop()`. One thread at a time may do so.
  void run() {
    run_for(nullptr, [] { return true; });
  }

  // Makes `run()` return after its current turn, or the next `run()` return at once.
  void stop() noexcept {
    if (is_own_thread()) return stopping_.store(true);
    const std::lock_guard lock(mutex_);
    stopping_.store(true);
    wake_thread();
  }

  void dispatch(Runnable& runnable) noexcept override {
    // Nothing may overtake what other threads have dispatched.
    if (is_own_thread() && !inbox_in_use_.load()) return ready_.push(runnable);
    post(runnable);
  }

  Timers* timers() noexcept override { return this; }
  bool wants_parallel_work() noexcept override { return false; }

  bool help() noexcept override {
    return run_as_own_thread([this] { return run_turn() || (poll_source() && run_turn()); });
  }

  ThreadAccess get_thread_access() noexcept override {
    if (is_own_thread()) return ThreadAccess::exclusive;
    return thread_.load() == nullptr ? ThreadAccess::shared : ThreadAccess::none;
  }

  // The rest is for the runtime.

  bool try_run_inline(Runnable& runnable) noexcept override {
    return run_as_own_thread([&runnable] { return detail::run_if_any(&runnable); });
  }

  bool poll_events(detail::WaitKind kind, std::size_t /*job_count*/) noexcept override {
    return expire_due_timers() ||
           (kind == detail::WaitKind::event && run_as_own_thread([this] { return poll_source(); }));
  }

  // Any thread may call it. The first call sets the source to the result of `create()`, from `new`.
  template <class Create>
  detail::EventSource& get_event_source(Create create) {
    if (detail::EventSource* const source = source_.load()) return *source;
    const std::lock_guard lock(mutex_);
    if (source_.load() == nullptr) source_.store(create());
    wakeup_.notify_one();
    return *source_.load();
  }

  // As `run()`, by a thread that waits for coroutines which `awaited` runs. While `may_help()`, it
  // also serves that dispatcher and those that it has interrupted.
  template <class MayHelp>
  void run_for(Dispatcher* awaited, MayHelp may_help) {
    const detail::BlockingScope blocking(awaited);
    const Attendance attendance(*this);
    detail::PollInterval poll_interval;
    while (!stopping_.load()) {
      const bool worked = run_some_turns();
      const bool helped = !stopping_.load() && may_help() && blocking.run_other_work();
      if (helped && !worked) poll_source();
      if (worked || helped) {
        poll_interval.reset();
      } else {
#if FERMATA_HAS_JAVASCRIPT_LOOP
        if (may_help()) detail::require_pending_timer(*this, blocking);
#endif
        sleep(blocking.may_have_to_help() ? poll_interval.back_off() : never);
      }
    }
    stopping_.store(false);
  }

 private:
  friend detail::BackgroundTimers;

  using Clock = std::chrono::steady_clock;

  class Attendance {
   public:
    explicit Attendance(EventLoop& loop) noexcept : loop_(loop), dispatcher_scope_(loop) {
      if (loop.is_own_thread() || loop.attended_.exchange(true)) {
        abi::fatal("the EventLoop is already running");
      }
      for (const void* other = nullptr;
           !loop.thread_.compare_exchange(other, detail::get_thread_token());) {
        other = nullptr;
        std::this_thread::yield();  // a blocked thread is helping for one turn
      }
    }
    Attendance(const Attendance&) = delete;
    Attendance& operator=(const Attendance&) = delete;
    ~Attendance() {
      loop_.thread_.store(nullptr);
      loop_.attended_.store(false);
    }

   private:
    EventLoop& loop_;
    detail::DispatcherScope dispatcher_scope_;
    detail::JobMemory memory_;
  };

  [[nodiscard]] bool is_own_thread() const noexcept {
    return thread_.load() == detail::get_thread_token();
  }

  // Gives `action()`, or false if another thread is running the loop.
  template <class Action>
  bool run_as_own_thread(Action action) noexcept {
    if (is_own_thread()) return action();
    const void* nobody = nullptr;
    if (!thread_.compare_exchange(nobody, detail::get_thread_token())) return false;
    const detail::DispatcherScope dispatcher_scope(*this);
    const bool result = action();
    thread_.store(nullptr);
    return result;
  }

  // In a forked child, where the loop's thread exists only if it is the calling one.
  void reset_after_fork() noexcept {
    ::new (&mutex_) std::mutex();
    ::new (&wakeup_) std::condition_variable();
    if (is_own_thread()) return;
    attended_.store(false);
    thread_.store(nullptr);
    source_.store(nullptr);  // its waits are those of the parent's jobs
    is_waiting_in_source_.store(false);
  }

  EventLoop* get_event_loop() noexcept override { return this; }

  [[nodiscard]] detail::nanoseconds now() const noexcept override {
    return Clock::now().time_since_epoch();
  }

  void deadline_came_closer() noexcept override {
    if (is_own_thread()) return;
    const std::lock_guard lock(mutex_);
    if (next_deadline() < sleeps_until_) wake_thread();
  }

  // Needs the mutex.
  void wake_thread() noexcept {
    if (!is_waiting_in_source_.load()) return wakeup_.notify_one();
    is_waiting_in_source_.store(false);
    source_.load()->interrupt();
  }

  // Notifies under the lock: once that is released, the loop may have been destroyed.
  FERMATA_NOINLINE void post(Runnable& runnable) noexcept {
    const std::lock_guard lock(mutex_);
    inbox_.push(runnable);
    inbox_in_use_.store(true);
    wake_thread();
  }

  // Runs what is ready now. False if that was nothing.
  FERMATA_INLINE bool run_turn() noexcept {
    if (FERMATA_UNLIKELY(next_deadline() != never || inbox_in_use_.load())) gather();
    if (FERMATA_UNLIKELY(source_.load() != nullptr) && !ready_.empty()) poll_source_if_due();
    std::size_t count = ready_.size();
    if (count == 0) return false;
    while (detail::run_if_any(ready_.pop()) && --count != 0) {
    }
    return true;
  }

  // False if there was nothing to run.
  FERMATA_NOINLINE bool run_some_turns() noexcept {
    constexpr unsigned turns_between_help = 64;
    unsigned turns = 0;
    while (run_turn() && ++turns != turns_between_help && !stopping_.load()) {
    }
    return turns != 0;
  }

  FERMATA_NOINLINE void gather() noexcept {
    expire_due_timers();
    if (!inbox_in_use_.load()) return;
    const std::lock_guard lock(mutex_);
    ready_.append(inbox_);
    inbox_in_use_.store(false);
    expects_post_ = true;
  }

  bool poll_source() noexcept {
    detail::EventSource* const source = source_.load();
    return source != nullptr && source->poll();
  }

  // A loop that always has ready jobs never sleeps in its source.
  FERMATA_NOINLINE void poll_source_if_due() noexcept {
    constexpr std::chrono::microseconds poll_period(100);
    const detail::nanoseconds time = now();
    if (next_poll_time_ != never) {
      if (time < next_poll_time_) return;
      poll_source();
    }
    next_poll_time_ = time + poll_period;
  }

  // `max_duration` is `never` for no limit.
  void sleep(detail::nanoseconds max_duration) {
    const auto is_posted = [this] { return inbox_in_use_.load(); };
    if (std::exchange(expects_post_, false) && detail::spin_until(is_posted)) return;
    std::unique_lock lock(mutex_);
    if (stopping_.load() || !inbox_.empty() || !ready_.empty()) return;
    const detail::nanoseconds deadline = sleeps_until_ =
        std::min(next_deadline(), max_duration != never ? now() + max_duration : never);
    if (detail::EventSource* const source = source_.load()) {
      is_waiting_in_source_.store(true);
      lock.unlock();
      source->wait_until(deadline);
      is_waiting_in_source_.store(false);
      next_poll_time_ = never;
      return;
    }
    // Some libraries overflow when they convert a distant time point.
    const detail::nanoseconds limit = std::min(deadline, now() + std::chrono::hours(24));
    wakeup_.wait_until(lock, Clock::time_point(std::chrono::ceil<Clock::duration>(limit)));
  }

  // These three are only for `thread_`.
  detail::RunQueue ready_;
  bool expects_post_ = false;                   // since another thread has posted lately
  detail::nanoseconds next_poll_time_ = never;  // `never` just after a wait in the source

  detail::Atomic<detail::EventSource*> source_{nullptr};
  detail::Atomic<bool> is_waiting_in_source_{false};
  detail::Atomic<const void*> thread_{nullptr};
  detail::Atomic<bool> attended_{false};
  detail::Atomic<bool> inbox_in_use_{false};
  detail::Atomic<bool> stopping_{false};

  std::mutex mutex_;  // guards what follows
  union {
    std::condition_variable wakeup_;  // not destroyed at exit, when a thread may still wait on it
  };
  detail::RunQueue inbox_;
  detail::nanoseconds sleeps_until_{};
};

}  // namespace fermata
