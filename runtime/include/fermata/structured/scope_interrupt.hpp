// Lets ManualLoop::with_timeout and StaticStack::cancel, which know no jobs, cancel a scope that
// their coroutine has called.
#pragma once

#include <fermata/base/poller.hpp>
#include <fermata/structured/job_state.hpp>

#include <memory>

namespace fermata::detail {

// The caller's wait for the scope, and a deadline of the scope's jobs. Whoever ends the wait
// releases its reference to the scope's job.
class ScopeInterrupt final : Wait, Deadline {
 public:
  ScopeInterrupt(Poller& loop, Coroutine& caller) noexcept : loop_(loop), caller_(caller) {}

  // Throws if `caller` is cancelled. Null if nothing can interrupt it.
  FERMATA_NOINLINE static std::unique_ptr<ScopeInterrupt> check_and_create(Coroutine& caller) {
    check_cancellation(caller);
    Poller* const loop = Poller::of(caller);
    if (loop == nullptr || (caller.is_job() && !loop->has_timeout(caller))) return nullptr;
    return std::make_unique<ScopeInterrupt>(*loop, caller);
  }

  // Between the job's attachment to its parent and its start.
  void begin(JobState& job) noexcept {
    owner = &job;
    if (const InheritedState* const outer = job.get_inherited_state()) state_ = *outer;
    next = std::exchange(state_.deadline, static_cast<Deadline*>(this));
    job.set_inherited_state(&state_);
    job.retain();
    if (!caller_.wait_state().begin(*this)) job.release();
  }

  // Before the job completes.
  void end() noexcept {
    if (caller_.wait_state().claim(*this)) owner->release();
  }

 private:
  // The cancellation of the caller's job reaches the scope as its child.
  bool takes_over(Coroutine& caller) noexcept override {
    caller.wait_state().forget_cancelled_wait();
    owner->release();
    return false;
  }

  void cancel(Coroutine& /*caller*/) noexcept override {
    cancel_body();
    owner->release();
  }
  [[nodiscard]] const char* description() const noexcept override { return "a scope"; }

  [[nodiscard]] bool has_passed() const noexcept override {
    return loop_.is_polled_by_current_thread() && loop_.is_interrupt_due(caller_);
  }
  void cancel_body() noexcept override { static_cast<JobState*>(owner)->cancel(); }

  Poller& loop_;
  Coroutine& caller_;
  InheritedState state_;
};

}  // namespace fermata::detail
