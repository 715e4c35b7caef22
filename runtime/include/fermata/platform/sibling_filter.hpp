// Keeps a blocked thread from nesting once for each of many similar jobs.
//
// A thread that must run other jobs cannot know which one it needs. A job with the same type of
// body as one that is blocked on this thread is likely to block too, so it is postponed: the others
// run first. That decides only the order, and every postponed job runs in the end.
#pragma once

#include <fermata/structured/dispatcher_scope.hpp>
#include <fermata/structured/job_state.hpp>

#include <vector>

namespace fermata::detail {

class SiblingFilter final : public JobFilter {
 public:
  // The jobs of `own_loop` are never postponed.
  explicit SiblingFilter(const Dispatcher* own_loop = nullptr) noexcept
      : outer_(static_cast<SiblingFilter*>(std::exchange(*innermost, this))), own_loop_(own_loop) {
    if (outer_ != nullptr) outer_->release_postponed();
  }
  SiblingFilter(const SiblingFilter&) = delete;
  SiblingFilter& operator=(const SiblingFilter&) = delete;
  ~SiblingFilter() {
    *innermost = outer_;
    release_postponed();
  }

  // While it is enabled, it applies to the jobs that the blocking call itself runs.
  void set_enabled(bool is_enabled) noexcept { is_enabled_ = is_enabled; }

  [[nodiscard]] std::size_t get_postponed_count() const noexcept { return postponed_.size(); }

  void release_postponed() noexcept override {
    for (JobState* const job : std::exchange(postponed_, {})) job->dispatch_as_own(*job);
  }

  // Runs the job that became ready last, which is the likeliest to answer a wait. False if there
  // is none.
  bool run_last_postponed() noexcept {
    if (postponed_.empty()) return false;
    JobState& job = *postponed_.back();
    postponed_.pop_back();
    if (!job.environment().dispatcher->try_run_inline(job)) job.dispatch_as_own(job);
    return true;
  }

 private:
  // Null for null. The jobs of coroutine_scope and the like count as their caller.
  static const void* get_body_type(const JobState* job) noexcept {
    while (job != nullptr && job->has(scoped_job) && job->parent() != nullptr) job = job->parent();
    return job != nullptr ? &job->operations() : nullptr;
  }

  bool try_postpone(JobState& job, const JobState& blocked_job) noexcept override {
    const Dispatcher* const dispatcher = job.environment().dispatcher;
    if (!is_enabled_ || &blocked_job != blocked_job_) return false;
    if (dispatcher == nullptr || dispatcher == own_loop_) return false;
    const void* const body_type = get_body_type(&job);
    const SiblingFilter* filter = this;
    while (filter != nullptr && filter->blocked_body_type_ != body_type) filter = filter->outer_;
    if (filter != nullptr) postponed_.push_back(&job);
    return filter != nullptr;
  }

  SiblingFilter* const outer_;
  const Dispatcher* const own_loop_;
  const JobState* const blocked_job_ = *JobState::running;
  const void* const blocked_body_type_ = get_body_type(blocked_job_);
  std::vector<JobState*> postponed_;
  bool is_enabled_ = false;
};

}  // namespace fermata::detail
