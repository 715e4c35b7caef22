// How a job has ended: its failure, whether it holds a value, and who waits for that.
#pragma once

#include <fermata/structured/failures.hpp>
#include <fermata/structured/job_node.hpp>

namespace fermata::detail {

class CompletionListener : public ListNode<CompletionListener> {
 public:
  // Called under the job's lock, once the listener is off its list.
  virtual void job_completed(JobState& job, DeferredWakeList& wake_list) noexcept = 0;

 protected:
  ~CompletionListener() = default;
};

class JobOutcome : public JobNode {
 public:
  [[nodiscard]] bool is_completed() const noexcept { return phase_.load() >= Phase::has_value; }

  // Needs the lock.
  void add_listener(CompletionListener& listener) noexcept { listeners_.push(listener); }

  // Null if there is none so far. Whoever takes the failure must pass it on. Needs the lock.
  const std::exception_ptr& take_failure() noexcept {
    if (failure_) flags_ |= failure_is_taken;
    return failure_;
  }

  // For a job whose awaiter has received another exception instead. Needs the lock.
  void supersede_failure() noexcept { flags_ |= failure_is_superseded; }

  // For a job whose failure is a result like any other. Needs the lock.
  void mark_failure_handled() noexcept { flags_ |= failure_is_taken; }

  // Calls the listener at once if the job has completed.
  template <class Job = JobState>
  void notify_at_completion(CompletionListener& listener, DeferredWakeList& wake_list) noexcept {
    const SpinLockGuard locked(lock_);
    if (is_completed()) return listener.job_completed(static_cast<Job&>(*this), wake_list);
    add_listener(listener);
  }

  // False if the job has taken the listener off the list. Afterwards it does not touch the
  // listener.
  bool remove_listener(CompletionListener& listener) noexcept {
    const SpinLockGuard locked(lock_);
    if (!listener.is_listed()) return false;
    listeners_.remove(listener);
    return true;
  }

  // For a completed job.
  [[nodiscard]] bool succeeded() const noexcept { return phase_.load() != Phase::has_no_value; }
  [[nodiscard]] bool holds_value() const noexcept { return phase_.load() == Phase::has_value; }
  bool claim_value() noexcept {
    std::uint8_t expected = Phase::has_value;
    return phase_.compare_exchange(expected, Phase::value_taken);
  }
  void release_value_claim() noexcept { phase_.store(Phase::has_value); }

  // What a finished job that did not succeed throws.
  [[nodiscard]] const std::exception_ptr& exception() const noexcept {
    return failure_ ? failure_ : cancellation();
  }

 protected:
  // `in_timer_wait` and `in_event_wait` stand for `incomplete` during those waits.
  enum Phase : std::uint8_t {
    incomplete,
    in_timer_wait,
    in_event_wait,
    has_value,
    value_taken,
    has_no_value
  };

  using JobNode::JobNode;
  ~JobOutcome() = default;

  // The failure travels up at once, so that the other jobs need not wait for this one's children.
  FERMATA_COLD void fail(const std::exception_ptr& failure) noexcept {
    DeferredWakeList wake_list;
    for (JobOutcome* job = this;; job = static_cast<JobOutcome*>(job->parent_)) {
      JobNode* const above = job->has(scoped_job) ? nullptr : job->parent_;
      const bool goes_up = above != nullptr && !above->has(leaves_child_failures);
      const std::exception_ptr earlier = job->record(failure, goes_up);
      if (earlier) {
        if (earlier != failure) report_later_failure(context(), failure);
        return;
      }
      job->cancel(wake_list);
      if (goes_up) continue;
      if (above != nullptr && !above->has(survives_children)) above->cancel(wake_list);
      return;
    }
  }

  template <class Job = JobState>
  void complete(Phase phase) noexcept {
    DeferredWakeList wake_list;
    const SpinLockGuard locked(lock_);
    unfinished_ = 0;  // a job with no Scope has not counted down
    flags_ |= body_has_ended;
    phase_.store(phase);
    while (CompletionListener* const listener = listeners_.pop())
      listener->job_completed(static_cast<Job&>(*this), wake_list);
  }

  // For a finished job that nobody can await.
  [[nodiscard]] bool has_unhandled_failure() const noexcept {
    return failure_ && (flags_ & failure_is_taken) == 0;
  }
  [[nodiscard]] bool is_failure_superseded() const noexcept {
    return (flags_ & failure_is_superseded) != 0;
  }

 private:
  friend JobState;

  // Gives the failure that came first instead, if there is one.
  std::exception_ptr record(const std::exception_ptr& failure, bool parent_takes_it) noexcept {
    const SpinLockGuard locked(lock_);
    if (failure_) return failure_;
    failure_ = failure;
    if (parent_takes_it) flags_ |= failure_is_taken;
    return nullptr;
  }

  Atomic<std::uint8_t> phase_{Phase::incomplete};  // first, to use the padding of the base
  List<CompletionListener> listeners_;
  std::exception_ptr failure_;
};

}  // namespace fermata::detail
