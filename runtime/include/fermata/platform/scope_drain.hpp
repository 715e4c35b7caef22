// The destructor of an OwnedScope. It runs the scope's own jobs, and the timers and I/O that they
// wait for. Other jobs run inside it only while all of its own wait for one: any job may hold the
// channel or the lock that they need.
#pragma once

#include <fermata/platform/run_blocking.hpp>
#include <fermata/platform/scope_queue.hpp>
#include <fermata/platform/sibling_filter.hpp>

#include <algorithm>
#include <vector>

namespace fermata::detail {

class ScopeDrain final : ReservedWork {
 public:
  ScopeDrain(JobState& root, ScopeQueue& queue) noexcept : root_(root), queue_(queue) {}

  // False if jobs remain, which is possible only if one has called std::exit.
  bool cancel_and_run() noexcept {
    queue_.set_drain_signal(&signal_);
    root_.cancel();
    if (!root_.is_completed()) run_until_completed();
    queue_.set_drain_signal(nullptr);
    return root_.is_completed();
  }

 private:
  // Jobs of the scope that wait in one way on one dispatcher, which this thread may poll.
  struct WaitGroup {
    Dispatcher* dispatcher;
    WaitKind kind;
    std::size_t job_count;
  };

  static constexpr std::size_t min_batch_size = 64;

  // Its native frames are small, so it may nest deeper than run_blocking.
  static constexpr unsigned max_depth = 4 * max_blocking_depth;
  static constexpr unsigned max_sibling_depth = max_depth / 2;

  // Another thread may be about to end the wait, which would spare a level of nesting.
  static constexpr unsigned blocked_polls_before_sibling = 6;

  void run_until_completed() noexcept {
    const bool is_exiting = is_exiting_from_job();
    const bool is_inside_own_job = is_called_by_own_job();
    if (is_inside_own_job && !is_exiting) {
      abi::fatal("an OwnedScope was destroyed by one of its own jobs, which it must outlive");
    }
    const CompletionSignal completion(root_, [this] { signal_.notify(); });
    const BlockingScope blocking(get_dispatcher_to_help(*root_.environment().dispatcher), this);
    SiblingFilter filter;
    StallTimer exit_timer;
    PollInterval poll_interval;
    for (bool may_be_blocked = false;;) {
      bool has_progressed = run_batch();
      if (root_.is_completed()) return;
      exit_timer.record_poll();
      survey_jobs();
      if (is_exiting && (exit_timer.has_expired() || (is_inside_own_job && leaf_count_ == 1))) {
        return;
      }
      if (poll_dispatchers()) has_progressed = true;
      // A survey is no snapshot, so it takes two in a row to find the jobs blocked.
      const bool was_blocked = std::exchange(may_be_blocked, is_blocked_ && !has_progressed);
      if (!may_be_blocked) {
        filter.release_postponed();
        blocked_poll_count_ = 0;
      } else if (was_blocked && !is_exiting) {
        has_progressed = run_other_jobs(blocking, filter);
      }
      if (has_progressed || signal_.wait_for(poll_interval.back_off())) poll_interval.reset();
    }
  }

  // False if there was none to run.
  bool run_other_jobs(const BlockingScope& blocking, SiblingFilter& filter) noexcept {
    if (BlockingScope::get_depth() >= max_depth) {
      abi::fatal(
          "~OwnedScope exceeded its nesting limit while its jobs waited for other jobs; call "
          "cancel_and_join() before destroying the scope");
    }
    const std::size_t postponed_count = filter.get_postponed_count();
    filter.set_enabled(true);
    const bool has_helped = blocking.run_other_work();
    filter.set_enabled(false);
    if (filter.get_postponed_count() != postponed_count) blocked_poll_count_ = 0;
    // A job that is always ready, such as one that yields in a loop, must not starve the siblings.
    if (++blocked_poll_count_ < blocked_polls_before_sibling) return has_helped;
    return (BlockingScope::get_depth() < max_sibling_depth && filter.run_last_postponed()) ||
           has_helped;
  }

  [[nodiscard]] bool is_called_by_own_job() const noexcept {
    const JobState* job = *JobState::running;
    while (job != nullptr && job != &root_) job = job->parent();
    return job != nullptr || queue_.is_running_on_current_thread();
  }

  bool try_run_one() noexcept override {
    return queue_.try_run_one([this](Dispatcher& dispatcher, Runnable& runnable) {
      JobState* const job = JobState::from_runnable(runnable);
      if (job != nullptr && job->has_started()) adopt(dispatcher);
      return is_adopted(dispatcher) || (job != nullptr && job->will_skip_body());
    });
  }

  // For a dispatcher that has yet to run a coroutine, but has a job that has started. That job has
  // run outside the dispatcher already, so this thread may continue it.
  void adopt(const Dispatcher& dispatcher) {
    if (!is_adopted(dispatcher)) adopted_dispatchers_.push_back(&dispatcher);
  }

  [[nodiscard]] bool is_adopted(const Dispatcher& dispatcher) const noexcept {
    return std::count(adopted_dispatchers_.begin(), adopted_dispatchers_.end(), &dispatcher) != 0;
  }

  // Long enough to pay for the survey that follows it.
  bool run_batch() noexcept {
    const std::size_t batch_size = std::max(min_batch_size, leaf_count_);
    std::size_t run_count = 0;
    while (run_count < batch_size && try_run_one()) ++run_count;
    return run_count != 0;
  }

  void survey_jobs() noexcept {
    wait_groups_.clear();
    leaf_count_ = 0;
    std::size_t blocked_count = 0;
    const auto enter = [&](JobState& job) {
      const WaitKind kind = job.get_wait_kind();
      if (kind != WaitKind::children) ++leaf_count_;
      if (kind == WaitKind::other_job) ++blocked_count;
      if (!job.is_completed()) add_to_wait_group(job, kind);
      return true;
    };
    root_.walk(enter, [](JobState& /*job*/) {});
    is_blocked_ = blocked_count != 0 && blocked_count == leaf_count_;
  }

  void add_to_wait_group(JobState& job, WaitKind kind) {
    Dispatcher& dispatcher = *job.environment().dispatcher;
    for (WaitGroup& group : wait_groups_) {
      if (group.dispatcher != &dispatcher || group.kind != kind) continue;
      ++group.job_count;
      return;
    }
    const ThreadAccess access = infer_thread_access(dispatcher);
    if (access == ThreadAccess::none) return;
    if (access == ThreadAccess::unknown) {
      if (kind == WaitKind::timer || kind == WaitKind::event) adopt(dispatcher);
      const bool keeps_timers = dispatcher.timers() != nullptr || dispatcher.poller() != nullptr;
      if (!keeps_timers || !is_adopted(dispatcher)) return;
    }
    wait_groups_.push_back({&dispatcher, kind, 1});
  }

  // Stops at the first event, which may have destroyed a dispatcher. The groups take turns.
  bool poll_dispatchers() noexcept {
    for (std::size_t remaining = wait_groups_.size(); remaining != 0; --remaining) {
      const WaitGroup& group = wait_groups_[poll_count_++ % wait_groups_.size()];
      if (group.dispatcher->poll_events(group.kind, group.job_count)) return true;
    }
    return false;
  }

  JobState& root_;
  ScopeQueue& queue_;
  WakeSignal signal_;
  std::size_t poll_count_ = 0;
  std::size_t blocked_poll_count_ = 0;  // consecutive polls that found the jobs blocked
  std::vector<const Dispatcher*> adopted_dispatchers_;

  // The result of survey_jobs.
  std::vector<WaitGroup> wait_groups_;
  std::size_t leaf_count_ = 0;  // jobs that do not wait for their children
  bool is_blocked_ = false;     // each of those waits for a channel, a lock or a job
};

}  // namespace fermata::detail
