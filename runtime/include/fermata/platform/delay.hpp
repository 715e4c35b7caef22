// Waiting for a time without blocking the thread.
#pragma once

#include <fermata/platform/background_timers.hpp>
#include <fermata/platform/polled_timers.hpp>
#include <fermata/structured/select.hpp>

#include <chrono>

namespace fermata {

namespace detail {

inline Timers& timers_of(const Coroutine& coroutine) {
  Dispatcher* const dispatcher = coroutine.environment().dispatcher;
  Timers* const timers = dispatcher != nullptr ? dispatcher->timers() : nullptr;
  if (timers != nullptr) return *timers;
  Poller* const loop = Poller::of(coroutine);
  if (loop != nullptr) return PolledTimers::of(*loop);
#if FERMATA_HAS_JAVASCRIPT_LOOP
  return JavaScriptLoop::get();
#else
  return BackgroundTimers::get();
#endif
}

// A timer that ends a wait.
struct WakeTimer final : Timer {
  void expire(DeferredWakeList& wake_list) noexcept override { end_wait(wake_list); }
  void abandon(DeferredWakeList& wake_list) noexcept override {
    if (end_wait(wake_list)) wake_token.coroutine().set_broken();
  }

  bool end_wait(DeferredWakeList& wake_list) noexcept {
    if (!wake_token.claim(wake_list)) return false;
    JobState::set_wait_kind(wake_token.coroutine(), WaitKind::none);
    return true;
  }

  WakeToken wake_token;
};

class DelayWait final : public Wait {
 public:
  static abi::Step<void> begin(abi::Call call, nanoseconds duration) {
    Coroutine& coroutine = active_coroutine(call);
    if (duration == nanoseconds::zero()) return {};
    auto& wait = construct_above_leaf<DelayWait>(call);
    const auto admit = [&] {
      if (!wait.timer_.wake_token.begin(call, wait)) return false;
      JobState::set_wait_kind(coroutine, WaitKind::timer);
      return true;
    };
    wait.timers_ = &timers_of(coroutine);
    if (!wait.timers_->add_if(wait.timer_, duration, admit)) throw_cancelled();
    return suspended_step<void>;
  }

  void cancel(Coroutine& coroutine) noexcept override {
    timers_->remove(timer_);
    JobState::set_wait_kind(coroutine, WaitKind::none);
    Wait::cancel(coroutine);
  }
  [[nodiscard]] const char* description() const noexcept override { return "delay"; }

 private:
  Timers* timers_ = nullptr;
  WakeTimer timer_;
};

template <class Handler>
class TimeoutClause final : public ClauseWithHandler<Handler> {
 public:
  TimeoutClause(nanoseconds duration, Handler&& handler)
      : TimeoutClause::ClauseWithHandler(std::move(handler)), duration_(duration) {}

  void prepare(Coroutine& coroutine) override { timers_ = &timers_of(coroutine); }
  bool try_complete(DeferredWakeList& /*wake_list*/) override {
    return duration_ == nanoseconds::zero();
  }

  void register_wait(Coroutine& coroutine, Wait& wait,
                     DeferredWakeList& /*wake_list*/) noexcept override {
    timer_.wake_token.issue(coroutine, wait);
    timers_->add(timer_, duration_);
  }

  bool withdraw() noexcept override {
    timers_->remove(timer_);
    return timer_.wake_token.has_won();
  }

  template <class R>
  abi::Step<R> run(abi::Call call) {
    return this->template call_handler<R>(call);
  }

 private:
  nanoseconds duration_;
  Timers* timers_ = nullptr;
  WakeTimer timer_;
};

}  // namespace detail

// Waits for at least `duration`. Does not suspend if that is zero or negative. Cancellable.
template <class Rep, class Period>
FERMATA_SUSPEND_DECLARATION void delay(std::chrono::duration<Rep, Period> duration);

template <class Rep, class Period>
abi::Step<void> delay_fermata(abi::Call call, std::chrono::duration<Rep, Period> duration) {
  return detail::DelayWait::begin(call, detail::to_nanoseconds(duration));
}

// A clause of `select` that calls `handler()` after `duration`, or at once if that is not positive.
template <class Rep, class Period, class Handler>
detail::TimeoutClause<Handler> on_timeout(std::chrono::duration<Rep, Period> duration,
                                          Handler handler) {
  static_assert(detail::is_callable<Handler&>, "on_timeout expects a handler that takes nothing");
  return {detail::to_nanoseconds(duration), std::move(handler)};
}

}  // namespace fermata
