// Finds out that a test cannot go on.
#pragma once

#include <fermata/platform/delay.hpp>
#include <fermata/structured/job_state.hpp>
#include <fermata/testing/clock_pacer.hpp>
#include <fermata/testing/scheduler.hpp>

namespace fermata::detail {

// Whether a job on another dispatcher is running, or may be woken by a real timer.
inline bool is_busy_elsewhere(JobState& root, const TestScheduler& scheduler) noexcept {
  bool busy = false;
  const auto look = [&](JobState& job) {
    if (busy || scheduler.owns(job.environment().dispatcher)) return !busy;
    const bool runs = job.is_in_body() && !job.handshake().is_parked() && !job.awaits_start();
    busy = runs || timers_of(job).next_deadline() != Timers::never;
    return !busy;
  };
  root.walk(look, [](JobState& /*job*/) {});
  return busy;
}

// Runs the scheduler until the job has completed. False if nothing that could lead to that has
// happened for `patience`, in real time.
inline bool run_unless_stuck(TestScheduler& scheduler, JobState& job, nanoseconds patience) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds between_looks(5);
  Clock::time_point last_progress = Clock::now();
  Clock::time_point last_look = last_progress;
  ClockPacer pacer(scheduler, job, patience);
  for (bool progressed = false; !job.is_completed();) {
    const bool in_foreground = scheduler.has_foreground_work();
    progressed = progressed || in_foreground;
    if (!pacer.step()) scheduler.sleep(between_looks);
    if (in_foreground) continue;
    const Clock::time_point now = Clock::now();
    if (now - last_look < between_looks) continue;
    last_look = now;
    if (std::exchange(progressed, false) || scheduler.has_foreground_work() ||
        is_busy_elsewhere(job, scheduler)) {
      last_progress = now;
    }
    if (now - last_progress > patience) return job.is_completed();
  }
  return true;
}

}  // namespace fermata::detail
