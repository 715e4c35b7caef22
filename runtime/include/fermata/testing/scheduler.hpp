// The queue and the virtual clock behind run_test.
#pragma once

#include <fermata/base/inherited_state.hpp>
#include <fermata/platform/timers.hpp>
#include <fermata/structured/run_queue.hpp>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace fermata::detail {

// Any thread may dispatch to it, but only the one that made it runs its work. The clock moves when
// nothing is ready.
class TestScheduler final : public DispatchInterceptor {
 public:
  // Work is in the foreground or in the background, which never keeps a test waiting.
  class Side final : public Dispatcher, public Timers {
   public:
    explicit Side(TestScheduler& scheduler) noexcept : scheduler_(scheduler) {}

    void dispatch(Runnable& runnable) noexcept override { scheduler_.push(runnable, *this); }
    Timers* timers() noexcept override { return this; }
    [[nodiscard]] bool is_serial() const noexcept override { return true; }
    bool wants_parallel_work() noexcept override { return false; }
    bool help() noexcept override {
      return std::this_thread::get_id() == scheduler_.thread_ && scheduler_.step(never);
    }
    ThreadAccess get_thread_access() noexcept override {
      const bool is_own_thread = std::this_thread::get_id() == scheduler_.thread_;
      return is_own_thread ? ThreadAccess::exclusive : ThreadAccess::none;
    }
    bool poll_events(WaitKind kind, std::size_t /*job_count*/) noexcept override {
      return kind == WaitKind::timer && scheduler_.advance_clock(never);
    }
    [[nodiscard]] nanoseconds now() const noexcept override { return scheduler_.now(); }

   private:
    void deadline_came_closer() noexcept override { scheduler_.wake(); }

    TestScheduler& scheduler_;
  };

  Side foreground{*this};
  Side background{*this};

  [[nodiscard]] nanoseconds now() const noexcept { return nanoseconds(now_.load()); }

  [[nodiscard]] bool owns(const Dispatcher* dispatcher) const noexcept {
    return dispatcher == &foreground || dispatcher == &background;
  }

  void dispatch(Dispatcher& dispatcher, Runnable& runnable) noexcept override {
    if (!owns(&dispatcher)) has_used_other_dispatcher_.store(true);
    dispatcher.dispatch(runnable);
  }
  [[nodiscard]] bool has_used_other_dispatcher() const noexcept {
    return has_used_other_dispatcher_.load();
  }

  [[nodiscard]] nanoseconds get_next_deadline() const noexcept {
    return std::min(foreground.next_deadline(), background.next_deadline());
  }

  // False if none is ready.
  bool run_one() noexcept { return run_if_any(pop()); }

  // Runs one coroutine, or else moves the clock to the next deadline up to `limit`. False if there
  // is neither.
  bool step(nanoseconds limit) noexcept { return run_one() || advance_clock(limit); }

  bool advance_clock(nanoseconds limit) noexcept {
    const nanoseconds next = get_next_deadline();
    if (next == Timers::never || next > limit) return false;
    set_clock(next);
    foreground.expire_until(next);
    background.expire_until(next);
    return true;
  }

  // Runs all that is due up to and at `time`, and leaves the clock there.
  void run_until(nanoseconds time) noexcept {
    while (step(time)) {
    }
    set_clock(time);
  }

  [[nodiscard]] bool has_foreground_work() noexcept {
    const std::lock_guard lock(mutex_);
    return popped_ < last_foreground_ || foreground.next_deadline() != Timers::never;
  }

  void wake() noexcept {
    const std::lock_guard lock(mutex_);
    woken_ = true;
    wakeup_.notify_one();
  }

  // Waits in real time for another thread.
  void sleep(nanoseconds longest) {
    std::unique_lock lock(mutex_);
    wakeup_.wait_for(lock, longest, [this] { return woken_ || !ready_.empty(); });
    woken_ = false;
  }

 private:
  void set_clock(nanoseconds time) noexcept { now_.store(std::max(time, now()).count()); }

  void push(Runnable& runnable, const Side& side) noexcept {
    const std::lock_guard lock(mutex_);
    ready_.push(runnable);
    if (&side == &foreground) last_foreground_ = popped_ + ready_.size();
    wakeup_.notify_one();
  }

  Runnable* pop() noexcept {
    const std::lock_guard lock(mutex_);
    if (!ready_.empty()) ++popped_;
    return ready_.pop();
  }

  const std::thread::id thread_ = std::this_thread::get_id();
  Atomic<nanoseconds::rep> now_{0};
  Atomic<bool> has_used_other_dispatcher_{false};

  std::mutex mutex_;  // guards what follows
  std::condition_variable wakeup_;
  RunQueue ready_;
  std::uint64_t popped_ = 0;
  std::uint64_t last_foreground_ = 0;  // its place among all that were ever queued
  bool woken_ = false;
};

}  // namespace fermata::detail
