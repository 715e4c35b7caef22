// Slows the virtual clock to real time while a job of the test works on another dispatcher. A
// timeout around that work would otherwise expire at once.
#pragma once

#include <fermata/structured/job_state.hpp>
#include <fermata/testing/scheduler.hpp>

#include <algorithm>
#include <chrono>

namespace fermata::detail {

class ClockPacer {
 public:
  // The clock waits for at most `max_wait` of real time for one stretch of such work.
  ClockPacer(TestScheduler& scheduler, JobState& root, nanoseconds max_wait) noexcept
      : scheduler_(scheduler), root_(root), max_wait_(max_wait) {}

  // As TestScheduler::step, but it may sleep briefly instead.
  bool step() {
    if (scheduler_.run_one()) return true;
    const nanoseconds deadline = scheduler_.get_next_deadline();
    if (deadline == Timers::never) return false;
    bool is_in_progress = false;
    // One walk may miss a job that changes its state meanwhile.
    for (int walk = 0; walk < 2 && !is_in_progress; ++walk) {
      is_in_progress = scheduler_.has_used_other_dispatcher() && has_job_in_progress();
    }
    if (!is_in_progress) {
      is_pacing_ = false;
      return root_.is_completed() || scheduler_.step(Timers::never);
    }
    if (!std::exchange(is_pacing_, true)) {
      real_start_ = Clock::now();
      virtual_start_ = scheduler_.now();
    }
    const nanoseconds remaining =
        std::min(deadline - virtual_start_, max_wait_) - (Clock::now() - real_start_);
    if (remaining <= nanoseconds::zero()) return scheduler_.step(Timers::never);
    scheduler_.sleep(std::min<nanoseconds>(remaining, std::chrono::milliseconds(1)));
    return true;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Whether a job runs, waits for real time, or is being completed or resumed by another thread.
  bool has_job_in_progress() noexcept {
    bool is_found = false;
    const auto enter = [&](JobState& job) {
      const WaitKind kind = job.get_wait_kind();
      is_found = is_found || kind == WaitKind::none ||
                 (kind == WaitKind::timer && !scheduler_.owns(job.environment().dispatcher)) ||
                 (kind == WaitKind::children && job.last_child() == nullptr) ||
                 (kind == WaitKind::event && job.handshake().is_parked_without_continuation());
      return !is_found;
    };
    root_.walk(enter, [](JobState& /*job*/) {});
    return is_found;
  }

  TestScheduler& scheduler_;
  JobState& root_;
  const nanoseconds max_wait_;
  bool is_pacing_ = false;
  Clock::time_point real_start_;
  nanoseconds virtual_start_{};
};

}  // namespace fermata::detail
