// A job that a suspend function calls and waits for: what coroutine_scope and its kin are made of.
#pragma once

#include <fermata/structured/scope.hpp>
#include <fermata/structured/scope_interrupt.hpp>

namespace fermata::detail {

// Its caller is woken only by its end. Cancelling the caller cancels this job instead.
class ScopeCoroutine : public JobState {
 public:
  static constexpr bool keeps_value = true;

  // Starts the job and ends the call, whose result is an R. The job may be gone afterwards.
  template <class R>
  abi::Step<R> run_for_caller() {
    Coroutine& caller = caller_;
    if (begin() || caller.handshake().is_resumed()) return take_early_result<R>(caller);
    return suspended_step<R>;
  }

  [[nodiscard]] Coroutine& caller() const noexcept { return caller_; }

  // `interrupt` is moved from, and may be null.
  FERMATA_NOINLINE void attach_to_caller(std::unique_ptr<ScopeInterrupt>& interrupt) noexcept {
    if (JobState* const calling_job = of(caller_)) attach_to(*calling_job);
    if (FERMATA_LIKELY(interrupt == nullptr)) return;
    interrupt_ = std::move(interrupt);
    interrupt_->begin(*this);
  }

 protected:
  ScopeCoroutine(std::size_t capacity, const Operations& table, Environment&& environment,
                 unsigned traits, Coroutine& caller) noexcept
      : JobState(capacity, table, std::move(environment), traits | scoped_job), caller_(caller) {}
  ~ScopeCoroutine() = default;

  Coroutine* complete_for_caller(bool succeeded) noexcept {
    if (FERMATA_UNLIKELY(interrupt_ != nullptr)) interrupt_->end();
    complete(succeeded ? Phase::value_taken : Phase::has_no_value);
    return &caller_;
  }

 private:
  // Calls that have not suspended yet nest on the native stack. Beyond a limit they all suspend,
  // and the outermost one starts the next.
  struct Nesting {
    unsigned depth = 0;
    ScopeCoroutine* postponed = nullptr;
  };

  // True if the call has ended already, and with no handshake.
  bool begin() noexcept {
    if (environment().dispatcher != caller_.environment().dispatcher) {
      go_on(Route::dispatcher);
      return false;
    }
    handler = caller_.handler;  // as in any call, `throw;` rethrows what the caller is handling
    const JobState* const calling_job = parent();
    Nesting* const outer = calling_job != nullptr && calling_job->has(scoped_job)
                               ? static_cast<const ScopeCoroutine*>(calling_job)->nesting_
                               : nullptr;
    constexpr unsigned max_depth = 64;
    if (outer != nullptr && outer->depth == max_depth) {
      outer->postponed = this;
      return false;
    }
    Nesting own;
    if (enter(outer != nullptr ? *outer : own)) return body_ended_at_once();
    leave_frames(false);
    while (ScopeCoroutine* const job = std::exchange(own.postponed, nullptr)) {
      job->leave_frames(job->enter(own));
    }
    return false;
  }

  // True if the body has ended.
  FERMATA_INLINE bool enter(Nesting& nesting) noexcept {
    nesting_ = &nesting;
    ++nesting.depth;
    const bool ended = operations().call_body(*this);
    --nesting.depth;
    nesting_ = nullptr;
    return ended;
  }

  Coroutine& caller_;
  Nesting* nesting_ = nullptr;  // until the body first suspends
  std::unique_ptr<ScopeInterrupt> interrupt_;
};

// Gives the caller the body's value, or the job's exception. A class is built in the caller's slot.
template <class T>
class ScopeJob : public ScopeCoroutine {
 public:
  using Value = T;

  void destroy_value() noexcept {
    if constexpr (!abi::in_register<T>) std::launder(static_cast<T*>(get_result_address()))->~T();
  }

 protected:
  using ScopeCoroutine::ScopeCoroutine;

  abi::Call root_call() noexcept {
    return {root(abi::in_register<T> ? nullptr : get_result_address()), abi::tail};
  }

  [[nodiscard]] void* get_result_address() const noexcept {
    return abi::Call(caller().leaf(), abi::tail).result_address();
  }

  Coroutine* finished(bool succeeded) noexcept {
    if (!succeeded) {
      caller().error = exception();
    } else if constexpr (abi::in_register<T> && !std::is_void_v<T>) {
      abi::store(&caller().value, abi::load<abi::Stored<T>>(&value));
    }
    return complete_for_caller(succeeded);
  }
};

// Makes a job for the call at `call`, with the caller's context plus `added`. `Body` is a reference
// where the argument lasts as long as the call.
template <class Header, class Body, class Argument, class... HeaderArguments>
FERMATA_INLINE inline Header& make_scope_coroutine(abi::Call call, Environment&& added,
                                                   unsigned traits, Argument&& body,
                                                   HeaderArguments&&... arguments) {
  Coroutine& caller = Coroutine::suspending_at(call);
  std::unique_ptr<ScopeInterrupt> interrupt;
  if ((traits & shielded_job) == 0 && FERMATA_UNLIKELY(caller.wait_state().peek_flags() != 0)) {
    interrupt = ScopeInterrupt::check_and_create(caller);
  }
  Header& job = JobAllocation<Header, Body>::make(
      std::forward<Argument>(body), joined(caller.environment(), std::move(added)), traits, caller,
      std::forward<HeaderArguments>(arguments)...);
  job.attach_to_caller(interrupt);
  return job;
}

template <class Body, class T = BodyResult<Body>>
FERMATA_INLINE inline abi::Step<T> call_scope(abi::Call call, Environment&& added, unsigned traits,
                                              Body& body) {
  return make_scope_coroutine<ScopeJob<T>, Body&>(call, std::move(added), traits, body)
      .template run_for_caller<T>();
}

}  // namespace fermata::detail
