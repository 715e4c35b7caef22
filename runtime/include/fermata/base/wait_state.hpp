// One atomic word that says whether a coroutine is cancelled, and settles who ends its wait.
//
//   wait  cancelled
//   -     no          running, or in a call that cannot be cancelled
//   set   no          waiting: the first to claim or cancel must wake it
//   set   yes         the canceller has won, and has yet to wake it
//   -     yes         no further wait can begin
//
// A third bit, `has_deadline`, sends cancellation checks to the clock. It is never cleared while
// the coroutine is not cancelled.
#pragma once

#include <fermata/base/atomic.hpp>

#include <cstdint>

namespace fermata::detail {

class Wait;

class WaitState {
 public:
  using Bits = std::uintptr_t;
  static constexpr Bits cancelled = 1;
  static constexpr Bits has_deadline = 2;

  [[nodiscard]] bool is_cancelled() const noexcept { return (bits_.load() & cancelled) != 0; }

  // Zero if a cancellation check has nothing to do. It orders no memory access.
  [[nodiscard]] FERMATA_INLINE Bits peek_flags() const noexcept { return bits_.peek() & flags; }

  [[nodiscard]] Wait* wait() const noexcept {
    return reinterpret_cast<Wait*>(bits_.load() & ~flags);  // NOLINT(performance-no-int-to-ptr)
  }

  // For the coroutine itself. False if it is cancelled.
  bool begin(Wait& wait) noexcept { return change(0, reinterpret_cast<Bits>(&wait)); }

  // True for at most one caller, and only if no canceller came first.
  bool claim(Wait& wait) noexcept { return change(reinterpret_cast<Bits>(&wait), 0); }

  // For one caller only. If `wait()` is set afterwards, that caller has won it.
  void cancel() noexcept { bits_.fetch_or(cancelled); }
  void forget_cancelled_wait() noexcept { bits_.store(cancelled); }

  // For the coroutine itself, or before it starts.
  void enable_deadline_checks() noexcept {
    if ((bits_.peek() & has_deadline) == 0) bits_.fetch_or(has_deadline);
  }

  // The same while no other thread knows of the coroutine.
  void enable_deadline_checks_unshared() noexcept { bits_.store(bits_.load() | has_deadline); }

 private:
  static constexpr Bits flags = cancelled | has_deadline;

  bool change(Bits from, Bits to) noexcept {
    const Bits kept = bits_.peek() & has_deadline;
    Bits expected = from | kept;
    return bits_.compare_exchange(expected, to | kept);
  }

  Atomic<Bits> bits_{0};
};

}  // namespace fermata::detail
