// Scopes that cancel themselves after a time.
#pragma once

#include <fermata/base/in_place.hpp>
#include <fermata/platform/delay.hpp>
#include <fermata/structured/scope_coroutine.hpp>

#include <functional>
#include <optional>

namespace fermata {

// An ordinary failure, unlike the Cancelled that the body sees.
class TimedOut : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "the operation timed out"; }
};

namespace detail {

template <class T>
using OptionalOf = std::optional<std::conditional_t<
    std::is_reference_v<T>, std::reference_wrapper<std::remove_reference_t<T>>, OrUnit<T>>>;

// Cancels a job when its timer fires, or when a cancellation check in the job finds it overdue.
class TimeoutTimer final : public Timer, public Deadline {
 public:
  explicit TimeoutTimer(JobState& job) noexcept {
    owner = &job;
    job.wait_state().enable_deadline_checks_unshared();
  }

  // Between the job's attachment to its parent and its start.
  void start(Timers& timers, nanoseconds duration) noexcept {
    timers_ = &timers;
    clock = &timers;
    timers.add(*this, duration);
    if (const InheritedState* const outer = owner->get_inherited_state()) state_ = *outer;
    // Of two deadlines on one clock, only the earlier needs polling.
    next = state_.deadline;
    if (next != nullptr && next->clock == clock) {
      if (static_cast<TimeoutTimer*>(next)->get_deadline() <= get_deadline()) return;
      next = next->next;
    }
    state_.deadline = this;
    owner->set_inherited_state(&state_);
  }

  void stop() noexcept { timers_->remove(*this); }
  [[nodiscard]] bool has_expired() const noexcept { return has_expired_.load(); }

 private:
  void expire(DeferredWakeList& wake_list) noexcept override {
    has_expired_.store(true);
    static_cast<JobState*>(owner)->cancel(wake_list);
  }

  [[nodiscard]] bool has_passed() const noexcept override {
    return timers_->has_reached(get_deadline());
  }
  void cancel_body() noexcept override {
    DeferredWakeList wake_list;
    expire(wake_list);
  }

  Timers* timers_ = nullptr;
  InheritedState state_;
  Atomic<bool> has_expired_{false};
};

template <class T, bool GivesOptional>
class TimedJob : public ScopeJob<T> {
 public:
  using Result = std::conditional_t<GivesOptional, OptionalOf<T>, T>;

  template <class Body>
  static abi::Step<Result> call(abi::Call call, nanoseconds duration, Body& body) {
    Timers& timers = timers_of(active_coroutine(call));
    if (duration == nanoseconds::zero()) {
      if constexpr (GivesOptional) return abi::complete(call, [] { return Result(); });
      throw TimedOut();
    }
    TimedJob& job = make_scope_coroutine<TimedJob, Body&>(call, {}, ordinary_job, body);
    if constexpr (GivesOptional && !abi::in_register<T>) {
      OptionalLayout<T>::begin(call.result_address());
    }
    job.timer_.start(timers, duration);
    return job.template run_for_caller<Result>();
  }

 protected:
  using TimedJob::ScopeJob::ScopeJob;

  Coroutine* finished(bool succeeded) noexcept {
    timer_.stop();
    Coroutine& waiting = this->caller();
    // A cancelled caller must keep unwinding, not fail.
    if (!succeeded && timer_.has_expired() && this->exception() == cancellation() &&
        !waiting.wait_state().is_cancelled()) {
      if constexpr (GivesOptional) {
        waiting.set_value<Result>([] { return Result(); });
      } else {
        waiting.error = std::make_exception_ptr(TimedOut());
      }
      return this->complete_for_caller(false);
    }
    if constexpr (GivesOptional) {
      if (succeeded) engage_result();
    }
    return ScopeJob<T>::finished(succeeded);
  }

 private:
  void engage_result() noexcept {
    void* const result = this->get_result_address();
    if constexpr (std::is_void_v<T>) {
      ::new (result) Result(Unit());
    } else if constexpr (abi::in_register<T>) {
      auto stored = abi::load<abi::Stored<T>>(&this->value);
      ::new (result) Result(std::in_place, view_stored<T>(stored));
    } else {
      OptionalLayout<T>::mark_engaged(result);
    }
  }

  TimeoutTimer timer_{*this};
};

}  // namespace detail

// As coroutine_scope, but cancels the body after `duration` and then throws TimedOut. A body that
// returns all the same keeps its value. If the duration is not positive, the body does not run.
template <class Rep, class Period, class Body, class T = detail::BodyResult<Body>>
FERMATA_SUSPEND_TEMPLATE T with_timeout(std::chrono::duration<Rep, Period> /*duration*/,
                                        Body&& /*body*/) {
  return detail::never_run<T, Body>();
}
template <class Rep, class Period, class Body, class T = detail::BodyResult<Body>>
abi::Step<T> with_timeout_fermata(abi::Call call, std::chrono::duration<Rep, Period> duration,
                                  Body&& body) {
  return detail::TimedJob<T, false>::call(call, detail::to_nanoseconds(duration), body);
}

// The same, but gives an empty optional instead. That holds a Unit for void, and a
// std::reference_wrapper for a reference.
template <class Rep, class Period, class Body, class T = detail::BodyResult<Body>>
FERMATA_SUSPEND_TEMPLATE detail::OptionalOf<T> with_timeout_or_null(
    std::chrono::duration<Rep, Period> /*duration*/, Body&& /*body*/) {
  return detail::never_run<detail::OptionalOf<T>, Body>();
}
template <class Rep, class Period, class Body, class T = detail::BodyResult<Body>>
abi::Step<detail::OptionalOf<T>> with_timeout_or_null_fermata(
    abi::Call call, std::chrono::duration<Rep, Period> duration, Body&& body) {
  return detail::TimedJob<T, true>::call(call, detail::to_nanoseconds(duration), body);
}

}  // namespace fermata
