// A job's life cycle: its start, its runs and its completion.
//
//   state       unfinished_       cancelled   phase_
//   new         1                 no          incomplete; the job's wait is `lazy_start`
//   active      1 + children      no          incomplete
//   completing  children          no          incomplete
//   cancelling  either            yes         incomplete
//   completed   0                 either      has_value, value_taken or has_no_value
#pragma once

#include <fermata/structured/dispatcher_scope.hpp>
#include <fermata/structured/job_outcome.hpp>
#include <fermata/structured/yield_reason.hpp>

namespace fermata::detail {

class JobState : public JobOutcome {
 public:
  enum class Outcome : unsigned char {
    unfinished,  // the body or a child has not ended
    threw,
    child_failed,  // the body returned, but a child failed or was cancelled with the job
    succeeded,
  };

  struct Operations : Coroutine::Operations {
    // Destroys the body and calls `complete`. Gives the caller to wake, if there is one.
    Coroutine* (*conclude)(JobState&, Outcome) noexcept;
    bool has_scope;     // if not, it has no children once its body has ended, and gets none
    bool keeps_object;  // a value with a destructor
  };

  // Of the first segment, until a job of the same type has needed more.
  static constexpr std::size_t first_capacity = 120;

  // The job that this thread is running or completing, if a dispatcher started it.
  static constexpr abi::SharedVariable<JobState*, abi::ThreadSlot::running_job> running{};

  // Null for a coroutine that is not a job.
  static JobState* of(Coroutine& coroutine) noexcept {
    return coroutine.is_job() ? static_cast<JobState*>(&coroutine) : nullptr;
  }

  [[nodiscard]] JobState* parent() const noexcept { return static_cast<JobState*>(parent_); }
  bool awaits_start() noexcept {
    const Wait* const wait = wait_state().wait();
    return wait != nullptr && wait == lazy_start.peek();
  }
  bool is_active() noexcept { return !is_completed() && !poll_cancelled() && !awaits_start(); }

  // As is_cancelled(), but sees a deadline that has passed. No lock may be held.
  bool poll_cancelled() noexcept {
    if (wait_state().peek_flags() == WaitState::has_deadline) expire_passed_deadline();
    return is_cancelled();
  }

  // The job that `runnable` is, or null.
  static JobState* from_runnable(Runnable& runnable) noexcept {
    return runnable.has_run_function(run_as_job) ? static_cast<JobState*>(&runnable) : nullptr;
  }

  // These two are for a job that is queued.
  [[nodiscard]] bool has_started() const noexcept { return leaf().top != nullptr; }
  bool will_skip_body() noexcept {
    return !has_started() && is_cancelled() && !has(runs_if_cancelled);
  }

  // Brackets a wait of kind `timer` or `event`; `none` ends it. Does nothing for other coroutines.
  FERMATA_INLINE static void set_wait_kind(Coroutine& coroutine, WaitKind kind) noexcept {
    if (JobState* const job = of(coroutine)) {
      const Phase waiting = kind == WaitKind::timer ? in_timer_wait : in_event_wait;
      job->phase_.store(kind == WaitKind::none ? incomplete : waiting);
    }
  }

  // Needs the lock.
  [[nodiscard]] const JobState* last_child() const noexcept {
    return static_cast<const JobState*>(children_.last());
  }

  // Needs the lock. A job on another thread may change it at any moment.
  WaitKind get_wait_kind() noexcept {
    if (!is_in_body()) return WaitKind::children;
    if (awaits_start()) return WaitKind::other_job;
    if (!handshake().is_parked()) return WaitKind::none;
    const std::uint8_t phase = phase_.load();
    if (phase == in_timer_wait) return WaitKind::timer;
    if (phase == in_event_wait || !handshake().is_parked_without_continuation()) {
      return WaitKind::event;
    }
    for (JobNode* child = children_.first(); child != nullptr; child = children_.after(*child)) {
      if (child->has(scoped_job)) return WaitKind::children;
    }
    return wait_state().wait() != nullptr ? WaitKind::other_job : WaitKind::event;
  }

  // As release(), for the reference of a Job.
  FERMATA_INLINE void release_handle() noexcept {
    if (FERMATA_UNLIKELY(has(lazy_job) || abi::thread_has_exceptions()))
      return release_handle_slowly();
    release();
  }

  // As `run()`, but the job is never postponed.
  FERMATA_INLINE void run_job() noexcept {
    JobState* const outer = std::exchange(*running, this);
    go_on(Route::in_place);
    *running = outer;
  }

  // Leaves a new job to `start` or `cancel`. False if it is cancelled already.
  bool postpone_start() noexcept {
    return wait_state().begin(lazy_start.get(LazyStart::get_local));
  }

  bool start() noexcept {
    if (!awaits_start() || !wait_state().claim(*lazy_start.peek())) return false;
    go_on(Route::dispatcher);
    return true;
  }

 protected:
  JobState(std::size_t capacity, const Operations& table, Environment&& environment,
           unsigned traits) noexcept
      : JobOutcome(capacity, table, std::move(environment), traits, run_as_job) {}
  ~JobState() = default;

  // Also completes each ancestor that was waiting only for this job.
  static Coroutine* body_ended(Coroutine& coroutine) noexcept {
    auto& self = static_cast<JobState&>(coroutine);
    Outcome outcome = self.end_body();
    if (outcome == Outcome::unfinished) return nullptr;
    *yield_reason = YieldReason::completes;
    const Dispatcher* const dispatcher = self.environment().dispatcher;
    JobState* const outer = *running;
    JobState* job = &self;
    Coroutine* caller = nullptr;
    while (true) {
      JobState* const parent = job->parent();
      outcome = job->finish(outcome, caller);
      if (outcome == Outcome::unfinished) break;
      job = parent;
    }
    const bool was_running = outer == &self;
    *running = was_running ? nullptr : outer;

    if (caller == nullptr) return nullptr;
    if (job != &self || caller->environment().dispatcher != dispatcher) {
      caller->wake(Route::dispatcher);
      return nullptr;
    }
    if (!caller->handshake().publish(Route::in_place)) return nullptr;
    if (was_running) *running = of(*caller);
    return caller;
  }

  // The same for a called job whose caller is still in the call, on this thread. True if the
  // caller has been given the outcome.
  FERMATA_INLINE bool body_ended_at_once() noexcept {
    const Outcome outcome = end_body();
    if (outcome == Outcome::unfinished) return false;
    JobState* const outer = *running;
    Coroutine* caller = nullptr;
    finish(outcome, caller);
    *running = outer;
    return true;
  }

  // True, with the error set, if the job was cancelled before it started.
  bool skips_body() noexcept {
    if (FERMATA_LIKELY(wait_state().peek_flags() == 0) || has(runs_if_cancelled)) return false;
    // The caller of a called job has just checked the deadline.
    if (!(has(scoped_job) ? is_cancelled() : poll_cancellation(*this))) return false;
    error = cancellation();
    return true;
  }

 private:
  struct LazyStart final : Wait {
    static Wait& get_local() noexcept {
      static LazyStart wait;
      return wait;
    }
    void cancel(Coroutine& coroutine) noexcept override { coroutine.go_on(Route::dispatcher); }
    [[nodiscard]] const char* description() const noexcept override { return "a call of start()"; }
  };
  static constexpr abi::SharedSingleton<Wait, abi::ProcessSlot::lazy_start> lazy_start{};

  static void run_as_job(Runnable& runnable) noexcept {
    auto& job = static_cast<JobState&>(runnable);
    if (FERMATA_LIKELY(*running == nullptr) || !job.try_postpone()) job.run_job();
  }

  FERMATA_NOINLINE bool try_postpone() noexcept {
    JobFilter* const filter = *JobFilter::innermost;
    return filter != nullptr && filter->try_postpone(*this, **running);
  }

  [[nodiscard]] const Operations& table() const noexcept {
    return static_cast<const Operations&>(operations());
  }

  FERMATA_NOINLINE void release_handle_slowly() noexcept {
    bool is_unstarted = false;
    {
      const SpinLockGuard locked(lock_);
      // The job may fail only after the exception has been caught, so that is too late to ask.
      if (std::uncaught_exceptions() != 0) supersede_failure();
      is_unstarted = awaits_start();
      // The lock orders the handles' releases, and keeps the job's own reference.
      if (is_unstarted && handshake().get_reference_count() != count_listeners() + 1)
        return release();
    }
    // This is the last handle, so nothing can start the job, and its parent would wait forever.
    if (is_unstarted && awaits_start()) cancel();
    release();
  }

  // Before the start they are all callbacks of on_completion, each of which holds a reference.
  [[nodiscard]] std::size_t count_listeners() const noexcept {
    std::size_t count = 0;
    for (const CompletionListener* each = listeners_.first(); each != nullptr;
         each = listeners_.after(*each))
      ++count;
    return count;
  }

  // The lock keeps this job incomplete, and so its ancestors' deadlines alive.
  FERMATA_NOINLINE void expire_passed_deadline() noexcept {
    Deadline* deadline = nullptr;
    Counted<Coroutine> owner;
    {
      const SpinLockGuard locked(lock_);
      if (!is_completed()) deadline = find_passed_deadline(*this);
      if (deadline == nullptr) return;
      owner = Counted<Coroutine>(deadline->owner);
    }
    deadline->cancel_body();
  }

  FERMATA_INLINE Outcome end_body() noexcept {
    const bool returned = !has_error();
    if (FERMATA_UNLIKELY(!returned)) end_with_error();
    if (!table().has_scope) return returned ? Outcome::succeeded : Outcome::threw;
    const bool is_called = has(scoped_job);
    const Outcome outcome =
        count_down(returned ? body_has_ended | body_has_returned : body_has_ended);
    if (outcome == Outcome::unfinished && is_called) *yield_reason = YieldReason::joins;
    return outcome;
  }

  FERMATA_NOINLINE void end_with_error() noexcept {
    const std::exception_ptr thrown = std::exchange(error, nullptr);
    if (!is_cancellation(thrown)) return fail(thrown);
    if (!is_cancelled()) cancel();
  }

  // For the end of the body or of a child, which may still be on the list.
  FERMATA_INLINE Outcome count_down(unsigned new_flags, JobState* listed = nullptr) noexcept {
    const SpinLockGuard locked(lock_);
    if (listed != nullptr) children_.remove(*listed);
    flags_ |= new_flags;
    if (--unfinished_ != 0) return Outcome::unfinished;
    if ((flags_ & body_has_returned) == 0) return Outcome::threw;
    return failure_ || (flags_ & child_was_cancelled) != 0 ? Outcome::child_failed
                                                           : Outcome::succeeded;
  }

  // Completes and retires the job, and gives the parent's outcome.
  FERMATA_INLINE Outcome finish(Outcome outcome, Coroutine*& caller) noexcept {
    *running = this;
    caller = table().conclude(*this, outcome);
    *running = parent();
    if (FERMATA_UNLIKELY(parent_ == nullptr || outcome != Outcome::succeeded ||
                         table().keeps_object || !environment().elements.empty())) {
      return retire_and_leave_parent(outcome);
    }
    const Outcome parent_outcome = parent()->count_down(0, this);
    retire();
    return parent_outcome;
  }

  // What the job holds, such as a value that nobody can await, is destroyed before the parent ends.
  FERMATA_NOINLINE Outcome retire_and_leave_parent(Outcome outcome) noexcept {
    JobState* const parent = this->parent();
    bool was_cancelled = false;
    if (outcome != Outcome::succeeded && !has(scoped_job)) {
      const SpinLockGuard locked(lock_);
      was_cancelled = (flags_ & cancelled_by_parent) != 0;
    }
    if (parent != nullptr) {
      const SpinLockGuard locked(parent->lock_);
      parent->children_.remove(*this);
    }
    retire();
    if (parent == nullptr) return Outcome::unfinished;
    return parent->count_down(was_cancelled ? child_was_cancelled : 0);
  }
};

}  // namespace fermata::detail
