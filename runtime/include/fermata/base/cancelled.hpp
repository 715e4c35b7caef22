// The exception that cancellation throws.
#pragma once

#include <fermata/base/coroutine.hpp>

#include <exception>

namespace fermata {

// Not a std::exception, so that handlers for failures let it pass. A job that ends with it counts
// as cancelled, and does not fail its parent.
class Cancelled {};

namespace detail {

// All cancellations share one object, so that passing one on or recognising it needs no throw.
// It is never destroyed, since other threads may outlast the statics.
inline const std::exception_ptr& cancellation() noexcept {
  static const union Immortal {
    Immortal() noexcept : exception(std::make_exception_ptr(Cancelled())) {}
    ~Immortal() {}  // NOLINT(modernize-use-equals-default): a union's would be deleted
    std::exception_ptr exception;
  } immortal;
  return immortal.exception;
}

inline bool is_cancellation(const std::exception_ptr& exception) noexcept {
  if (exception == cancellation()) return true;
  try {
    std::rethrow_exception(exception);
  } catch (const Cancelled&) {
    return true;
  } catch (...) {
    return false;
  }
}

[[noreturn]] FERMATA_COLD inline void throw_cancelled() { abi::rethrow_exception(cancellation()); }

// The rest is for code that the coroutine runs.

inline Deadline* find_passed_deadline(const Coroutine& coroutine) noexcept {
  const InheritedState* const state = coroutine.get_inherited_state();
  return state != nullptr ? state->find_passed_deadline() : nullptr;
}

// It is `pure` so that a loop of checks keeps its variables in registers. `flags` comes from a
// volatile load, which stops the compiler from merging two calls.
FERMATA_NOINLINE FERMATA_PURE inline bool is_cancelled_or_overdue(const Coroutine& coroutine,
                                                                  WaitState::Bits flags) noexcept {
  if ((flags & WaitState::cancelled) != 0 || find_passed_deadline(coroutine) != nullptr)
    return true;
  const Dispatcher* const dispatcher = coroutine.environment().dispatcher;
  return dispatcher != nullptr && dispatcher->is_interrupt_due(coroutine);
}

// If this is true, the caller must call apply_cancellation.
FERMATA_INLINE inline bool is_cancellation_due(Coroutine& coroutine) noexcept {
  const WaitState::Bits flags = coroutine.wait_state().peek_flags();
  return FERMATA_UNLIKELY(flags != 0) && is_cancelled_or_overdue(coroutine, flags);
}

// No lock may be held.
FERMATA_NOINLINE inline void apply_cancellation(Coroutine& coroutine) noexcept {
  if (coroutine.wait_state().is_cancelled()) return;  // also acquires what the canceller wrote
  if (Deadline* const deadline = find_passed_deadline(coroutine)) deadline->cancel_body();
}

// True if the coroutine is cancelled, which it is once a deadline has passed, or interrupted.
FERMATA_INLINE inline bool poll_cancellation(Coroutine& coroutine) noexcept {
  if (FERMATA_LIKELY(!is_cancellation_due(coroutine))) return false;
  apply_cancellation(coroutine);
  return true;
}

[[noreturn]] FERMATA_COLD inline void throw_due_cancellation(Coroutine& coroutine) {
  apply_cancellation(coroutine);
  throw_cancelled();
}

FERMATA_INLINE inline void check_cancellation(Coroutine& coroutine) {
  if (FERMATA_UNLIKELY(is_cancellation_due(coroutine))) throw_due_cancellation(coroutine);
}

// Every cancellable call begins with this.
FERMATA_INLINE inline Coroutine& active_coroutine(abi::Call call) {
  Coroutine& coroutine = Coroutine::of(call);
  check_cancellation(coroutine);
  return coroutine;
}

}  // namespace detail

}  // namespace fermata
