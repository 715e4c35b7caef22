// Suspend functions that look at the caller's own job.
#pragma once

#include <fermata/structured/job.hpp>
#include <fermata/structured/wait_frame.hpp>

namespace fermata {

namespace detail {

struct AfterYield {
  static bool resumed(Coroutine& coroutine, abi::Call /*caller*/) noexcept {
    if (FERMATA_UNLIKELY(coroutine.wait_state().peek_flags() != 0)) fail_if_cancelled(coroutine);
    return true;
  }

  FERMATA_NOINLINE static void fail_if_cancelled(Coroutine& coroutine) noexcept {
    if (poll_cancellation(coroutine)) coroutine.error = cancellation();
  }
};

FERMATA_INLINE inline abi::Step<void> suspend_for_yield(abi::Call call) {
  const WaitFrame<AfterYield> frame(call);
  Coroutine::suspending_at(frame.callee()).handshake().request_dispatch();
  *yield_reason = YieldReason::other;
  return suspended_step<void>;
}

// A tail call, so that the usual path saves no registers.
FERMATA_NOINLINE inline abi::Step<void> check_and_yield(abi::Call call) {
  active_coroutine(call);
  return suspend_for_yield(call);
}

struct EndlessWait final : Wait {
  [[nodiscard]] const char* description() const noexcept override { return "await_cancellation"; }
};
inline EndlessWait endless_wait;

}  // namespace detail

// Empty in a coroutine that start_coroutine made. Never suspends.
FERMATA_SUSPEND_DECLARATION Job current_job();

inline abi::Step<Job> current_job_fermata(abi::Call call) {
  return abi::complete(call,
                       [&] { return Job(detail::JobState::of(detail::Coroutine::of(call))); });
}

// False once the caller is cancelled. Never suspends.
FERMATA_SUSPEND_DECLARATION bool is_active();

inline abi::Step<bool> is_active_fermata(abi::Call call) {
  return {!detail::poll_cancellation(detail::Coroutine::of(call)), 0};
}

// Throws Cancelled once the caller is cancelled. Never suspends.
FERMATA_SUSPEND_DECLARATION void ensure_active();

inline abi::Step<void> ensure_active_fermata(abi::Call call) {
  detail::active_coroutine(call);
  return {};
}

// Goes to the back of the dispatcher's queue; with no dispatcher, returns at once. Throws
// Cancelled if the caller is cancelled before it resumes.
FERMATA_SUSPEND_DECLARATION void yield();

inline abi::Step<void> yield_fermata(abi::Call call) {
  const bool needs_check = detail::Coroutine::of(call).wait_state().peek_flags() != 0;
  if (FERMATA_UNLIKELY(needs_check)) return detail::check_and_yield(call);
  return detail::suspend_for_yield(call);
}

// Waits until the caller is cancelled, and throws Cancelled.
FERMATA_SUSPEND_DECLARATION void await_cancellation();

inline abi::Step<void> await_cancellation_fermata(abi::Call call) {
  if (!detail::WakeToken().begin(call, detail::endless_wait)) detail::throw_cancelled();
  return detail::suspended_step<void>;
}

}  // namespace fermata
