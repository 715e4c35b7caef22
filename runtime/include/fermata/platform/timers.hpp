// The timers of a dispatcher that keeps time. Any thread may use them.
#pragma once

#include <fermata/base/scale_count.hpp>
#include <fermata/platform/timer_heap.hpp>

namespace fermata {
class EventLoop;
}  // namespace fermata

namespace fermata::detail {

using std::chrono::nanoseconds;

// Rounds up, and saturates where a cast would overflow. Zero for what is not positive.
template <class Rep, class Period>
nanoseconds to_nanoseconds(std::chrono::duration<Rep, Period> duration) {
  constexpr std::uint64_t limit = nanoseconds::max().count();
  return nanoseconds(
      scale_count<Period::num, Period::den, std::nano::den, limit>(duration.count()));
}

class Timers {
 public:
  // Stands for no deadline. A timer's own is at most one less.
  static constexpr nanoseconds never = nanoseconds::max();

  Timers(const Timers&) = delete;
  Timers& operator=(const Timers&) = delete;

  [[nodiscard]] virtual nanoseconds now() const noexcept = 0;

  // Any thread may call it. False if the calling thread cannot read the clock.
  [[nodiscard]] virtual bool has_reached(nanoseconds time) const noexcept { return now() >= time; }

  // The EventLoop that these timers belong to, if any. It serves I/O as well.
  virtual EventLoop* get_event_loop() noexcept { return nullptr; }

  [[nodiscard]] nanoseconds deadline_after(nanoseconds duration) const noexcept {
    constexpr nanoseconds latest = never - nanoseconds(1);
    const nanoseconds start = now();
    return duration < latest - start ? start + duration : latest;
  }

  // Adds the timer if `admit()`, which is called under the lock, is true.
  template <class Admit>
  bool add_if(Timer& timer, nanoseconds duration, Admit admit) noexcept {
    const nanoseconds deadline = deadline_after(duration);
    {
      const SpinLockGuard locked(lock_);
      if (!admit()) return false;
      heap_.push(timer, deadline);
      if (heap_.earliest() != &timer) return true;
      note_next_deadline();
    }
    deadline_came_closer();
    return true;
  }
  void add(Timer& timer, nanoseconds duration) noexcept {
    add_if(timer, duration, [] { return true; });
  }

  // Afterwards the timer has expired or never will, and no other thread touches it.
  void remove(Timer& timer) noexcept {
    const SpinLockGuard locked(lock_);
    heap_.remove(timer);
    note_next_deadline();
  }

  [[nodiscard]] nanoseconds next_deadline() const noexcept {
    return nanoseconds(next_deadline_.load());
  }

  void expire_until(nanoseconds time) noexcept { pop_until(time, &Timer::expire); }
  void abandon_all() noexcept { pop_until(never, &Timer::abandon); }

 protected:
  // False if no timer was due.
  bool expire_due_timers() noexcept {
    if (next_deadline() == never) return false;
    const nanoseconds time = now();
    if (next_deadline() > time) return false;
    expire_until(time);
    return true;
  }

  // Forgets the timers, none of which then expires.
  void discard_all() noexcept {
    const SpinLockGuard locked(lock_);
    while (Timer* const timer = heap_.earliest()) heap_.remove(*timer);
    note_next_deadline();
  }

  SpinLock& get_timer_lock() noexcept { return lock_; }

  Timers() = default;
  ~Timers() = default;

  // Whoever sleeps until the next deadline must look again.
  virtual void deadline_came_closer() noexcept = 0;

 private:
  // One at a time, so that a million timers do not keep the lock from other threads.
  void pop_until(nanoseconds time, void (Timer::*action)(DeferredWakeList&) noexcept) noexcept {
    while (true) {
      DeferredWakeList wake_list;
      const SpinLockGuard locked(lock_);
      Timer* const timer = heap_.earliest();
      if (timer == nullptr || heap_.next_deadline() > time) return;
      heap_.remove(*timer);
      note_next_deadline();
      (timer->*action)(wake_list);
    }
  }

  void note_next_deadline() noexcept {
    next_deadline_.store((heap_.earliest() != nullptr ? heap_.next_deadline() : never).count());
  }

  SpinLock lock_;
  TimerHeap heap_;
  Atomic<nanoseconds::rep> next_deadline_{never.count()};
};

}  // namespace fermata::detail
