// std::exit in a job runs the destructors of static dispatchers and scopes while that job, and
// whatever waits for it, cannot end. They then leave their state to the operating system.
#pragma once

#include <fermata/structured/dispatcher_scope.hpp>
#include <fermata/structured/job_state.hpp>

#include <chrono>

namespace fermata::detail {

// Expires when a blocked thread should assume that its wait will not end by itself. It also counts
// the thread's polls, so that time during which the process was not scheduled is not enough.
class StallTimer {
 public:
  void record_poll() noexcept { ++poll_count_; }

  [[nodiscard]] bool has_expired() const noexcept {
    return poll_count_ >= min_poll_count && Clock::now() >= deadline_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::size_t min_poll_count = 50;

  Clock::time_point deadline_ = Clock::now() + std::chrono::milliseconds(500);
  std::size_t poll_count_ = 0;
};

inline bool is_exiting_from_job() noexcept {
  return is_thread_exiting() && (DispatcherScope::is_any_active() || *JobState::running != nullptr);
}

// The interface of BackgroundTimers, which is built on what uses this file.
class TimerThread {
 public:
  virtual void stop() noexcept = 0;

 protected:
  ~TimerThread() = default;
};

inline constexpr abi::SharedSingleton<TimerThread, abi::ProcessSlot::background_timers>
    timer_thread{};

// For a dispatcher's destructor. If true, no background timer resumes a coroutine from now on.
inline bool begin_exit_from_job() noexcept {
  if (!is_exiting_from_job()) return false;
  if (TimerThread* const thread = timer_thread.peek()) thread->stop();
  return true;
}

// Keeps `memory` reachable, so that a leak checker does not report it.
inline void keep_until_exit(const void* memory) noexcept {
  struct Node {
    const void* memory;
    const Node* next;
  };
  static Atomic<const Node*> first{nullptr};
  if (Node* const node = new (std::nothrow) Node{memory, nullptr})
    node->next = first.exchange(node);
}

}  // namespace fermata::detail
