// A job's node in the job tree, and the cancellation of a subtree.
//
// Any thread may call anything here. A parent's lock is taken before its child's, and no operation
// uses native stack in proportion to the depth of the tree.
#pragma once

#include <fermata/structured/wait.hpp>

namespace fermata::detail {

class JobOutcome;
class JobState;

// What is fixed when a job is made.
enum JobTraits : std::uint8_t {
  ordinary_job = 0,
  scoped_job = 1,             // its caller waits for it, and gets its failure
  shielded_job = 2,           // its parent's cancellation does not reach it
  runs_if_cancelled = 4,      // its body starts even if it is cancelled by then
  leaves_child_failures = 8,  // each child must report its own failure
  survives_children = 16,     // a child's failure does not cancel it
  lazy_job = 32,              // it was launched with Start::lazy
  supervisor_job = leaves_child_failures | survives_children,
};

// Every JobNode is a JobState.
class JobNode : public Coroutine, public ListNode<JobNode> {
 public:
  [[nodiscard]] bool has(JobTraits trait) const noexcept { return (traits_ & trait) != 0; }
  bool is_cancelled() noexcept { return wait_state().is_cancelled(); }
  SpinLock& lock() noexcept { return lock_; }

  // Makes this new job a child, which `parent` will wait for. If the parent has finished, this is
  // false, and the job is cancelled.
  FERMATA_INLINE bool attach_to(JobNode& parent) noexcept {
    const SpinLockGuard locked(parent.lock_);
    const bool open = parent.unfinished_ != 0;
    if (FERMATA_UNLIKELY(!open || parent.is_cancelled()) && !has(shielded_job)) {
      wait_state().cancel();
      flags_ |= cancelled_by_parent;
    }
    if (!open) return false;
    parent_ = &parent;
    if (FERMATA_UNLIKELY(parent.get_inherited_state() != nullptr)) inherit_from(parent);
    ++parent.unfinished_;
    parent.children_.push(*this);
    return true;
  }

  // The whole subtree is marked before any of it is woken: children first, in launch order.
  void cancel(DeferredWakeList& wake_list) noexcept {
    const auto enter = [this](JobNode& job) {
      if (job.unfinished_ == 0 || job.is_cancelled()) return false;
      if (&job != this && job.has(shielded_job)) return false;
      if (&job != this) job.flags_ |= cancelled_by_parent;
      job.wait_state().cancel();
      return true;
    };
    walk<JobNode>(enter, [&wake_list](JobNode& job) {
      Wait* const wait = job.wait_state().wait();
      if (wait != nullptr && wait->takes_over(job)) wake_list.add(job);
    });
  }

  void cancel() noexcept {
    DeferredWakeList wake_list;
    cancel(wake_list);
  }

  void cancel_children() noexcept {
    DeferredWakeList wake_list;
    const SpinLockGuard locked(lock_);
    for (JobNode* child = children_.first(); child != nullptr; child = children_.after(*child)) {
      if (!child->has(shielded_job)) child->cancel(wake_list);
    }
  }

  // Visits the subtree, with the locks held from here to the visited job. Where `enter` is true,
  // the job's children follow, and then `leave`.
  template <class Job = JobState, class Enter, class Leave>
  void walk(Enter enter, Leave leave) noexcept {
    for (JobNode* job = this;;) {
      job->lock_.lock();
      const bool entered = enter(static_cast<Job&>(*job));
      JobNode* following = entered ? job->children_.first() : nullptr;
      for (bool leaves = entered; following == nullptr; leaves = true) {
        if (leaves) leave(static_cast<Job&>(*job));
        job->lock_.unlock();
        if (job == this) return;
        following = job->parent_->children_.after(*job);
        job = job->parent_;
      }
      job = following;
    }
  }

  // These need the lock.
  [[nodiscard]] bool is_in_body() const noexcept { return (flags_ & body_has_ended) == 0; }
  void note_cancelled_continuation() noexcept { flags_ |= continuation_was_cancelled; }
  [[nodiscard]] bool has_cancelled_continuation() const noexcept {
    return (flags_ & continuation_was_cancelled) != 0;
  }

 protected:
  // Guarded by the lock.
  enum Flags : std::uint8_t {
    body_has_ended = 1,
    body_has_returned = 2,
    cancelled_by_parent = 4,
    child_was_cancelled = 8,
    failure_is_taken = 16,
    continuation_was_cancelled = 32,
    failure_is_superseded = 64,
  };

  JobNode(std::size_t capacity, const Operations& table, Environment&& environment, unsigned traits,
          Run run_function) noexcept
      : Coroutine(capacity, table, std::move(environment), run_function),
        traits_(static_cast<std::uint8_t>(traits)) {}
  ~JobNode() = default;

 private:
  friend JobOutcome;
  friend JobState;

  FERMATA_NOINLINE void inherit_from(const JobNode& parent) noexcept {
    const InheritedState* state = parent.get_inherited_state();
    if (has(shielded_job)) {
      state = state->interceptor != nullptr ? &state->interceptor->state_without_deadline : nullptr;
    }
    set_inherited_state(state);
  }

  JobNode* parent_ = nullptr;
  List<JobNode> children_;
  std::uint32_t unfinished_ = 1;  // the body and each child
  SpinLock lock_;
  const std::uint8_t traits_;
  std::uint8_t flags_ = 0;
};

}  // namespace fermata::detail
