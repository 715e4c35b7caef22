// A dispatcher with timers that the user's main loop polls.
#pragma once

#include <fermata/base/static_stack.hpp>
#include <fermata/base/timeout_frame.hpp>

namespace fermata {

namespace detail {

// The tool sees only declared signatures. This lets it refuse a predicate that suspends.
template <class Predicate>
void require_plain([[maybe_unused]] const Predicate& predicate) {
#ifdef __FERMATA_TOOL__
  static_cast<void>(predicate());
#endif
}

}  // namespace detail

// Its clock counts `TicksPerSecond`, and wraps around after 32 bits. A duration is a number of
// ticks or a std::chrono::duration, and under half of that range. Only the loop's own coroutines
// may wait on it. An interrupt or another thread may resume their Continuations, and nothing else.
template <Ticks TicksPerSecond>
class ManualLoopAt final : public detail::Poller {
  template <class Body>
  using TimeoutFrame = detail::TimeoutFrame<std::remove_cv_t<std::invoke_result_t<Body&>>>;

 public:
  static_assert(TicksPerSecond != 0);

  constexpr explicit ManualLoopAt(Clock clock) noexcept : Poller(clock, TicksPerSecond) {}

  // Runs what is queued. Then cancels each waiting coroutine that has a StaticStack, and fails the
  // waits of the others with BrokenContinuation.
  ~ManualLoopAt() {
    close([](detail::Coroutine& coroutine) {
      detail::StaticCoroutine* const own = detail::StaticCoroutine::of(coroutine);
      return own != nullptr && own->cancel();
    });
  }

  // Queues `body`, and drops its result. If it throws, the program terminates.
  template <std::size_t N, StackCheck Check, class Body>
  void start(StaticStack<N, Check>& stack, Body&& body) {
    stack.start(this, std::forward<Body>(body), detail::DropResult());
  }

  // Waits until the clock has advanced by `duration`, and at least until the next poll.
  template <class Duration>
  FERMATA_SUSPEND_DECLARATION void delay(Duration duration);
  template <class Duration>
  FERMATA_INLINE abi::Step<void> delay_fermata(abi::Call call, Duration duration) {
    return sleep_for(call, ticks(duration));
  }

  // The same for a reading of the clock, so that a period does not drift.
  FERMATA_SUSPEND_DECLARATION void delay_until(Ticks time);
  FERMATA_INLINE abi::Step<void> delay_until_fermata(abi::Call call, Ticks time) {
    return sleep_until(call, time);
  }

  // Waits until the next poll.
  FERMATA_SUSPEND_DECLARATION void yield();
  FERMATA_INLINE abi::Step<void> yield_fermata(abi::Call call) { return sleep_for(call, 0); }

  // Waits until `predicate()` is true. It is asked at once, in each poll and by `idle_time`, so it
  // must be quick, and change nothing.
  template <class Predicate>
  FERMATA_SUSPEND_MEMBER_TEMPLATE void wait_until(Predicate predicate) {
    detail::require_plain(predicate);
    detail::require_lowering();
  }
  template <class Predicate>
  abi::Step<void> wait_until_fermata(abi::Call call, Predicate predicate) {
    static_assert(std::is_trivially_destructible_v<Predicate>,
                  "the predicate of wait_until must capture objects by reference");
    return wait_for<void>(call, [predicate](detail::Coroutine* /*taker*/) { return predicate(); });
  }

  // Gives the value of `body()`, or a Unit. If the body still waits after `duration`, its frames
  // are destroyed, innermost first, and the optional is empty. With no duration the body does not
  // run.
  template <class Duration, class Body>
  FERMATA_SUSPEND_MEMBER_TEMPLATE typename TimeoutFrame<Body>::Result with_timeout(
      Duration /*duration*/, Body&& /*body*/) {
    detail::declare_call<Body>();
    detail::require_lowering();
    return abi::never<typename TimeoutFrame<Body>::Result>();
  }
  template <class Duration, class Body>
  FERMATA_INLINE abi::Step<typename TimeoutFrame<Body>::Result> with_timeout_fermata(
      abi::Call call, Duration duration, Body&& body) {
    return TimeoutFrame<Body>::call(call, *this, ticks(duration), body);
  }

#if FERMATA_HAS_EXCEPTIONS
  // For the runtime.
  [[nodiscard]] bool is_interrupt_due(const detail::Coroutine& coroutine) const noexcept override {
    return has_expired_timeout(coroutine) ||
           detail::StaticCoroutine::is_cancel_requested(coroutine);
  }
#endif

  // Rounds up.
  template <class Duration>
  FERMATA_INLINE static Ticks ticks(Duration duration) noexcept {
    return detail::to_ticks<TicksPerSecond>(duration);
  }
};

// For a clock that counts milliseconds.
using ManualLoop = ManualLoopAt<1000>;

}  // namespace fermata
