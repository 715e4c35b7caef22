// What the user's code in a flow emits to, and the two rules that it enforces.
#pragma once

#include <fermata/base/adapter.hpp>
#include <fermata/base/callable_traits.hpp>
#include <fermata/structured/scope_coroutine.hpp>

#include <memory>
#include <stdexcept>

namespace fermata {

// Thrown by an emit or a collection that breaks a rule of flows.
class FlowViolation : public std::logic_error {
 public:
  using logic_error::logic_error;
};

namespace detail {

class EmitRules {
 public:
  // Records the calling coroutine as the one that collects.
  FERMATA_SUSPEND_DECLARATION void bind();
  abi::Step<void> bind_fermata(abi::Call call) noexcept {
    collector_ = allowed_emitter_ = &Coroutine::of(call);
    return {};
  }

 protected:
  // Cancellable.
  FERMATA_INLINE void begin_emit(abi::Call call) {
    Coroutine& emitter = Coroutine::of(call);
    if (FERMATA_UNLIKELY(&emitter != allowed_emitter_) && find_violation(emitter) != nullptr) {
      reject_emit(emitter);
    }
    if (FERMATA_UNLIKELY(is_cancellation_due(emitter))) reject_emit(emitter);
    allowed_emitter_ = nullptr;
  }

  FERMATA_INLINE void end_emit() noexcept { allowed_emitter_ = collector_; }

 private:
  // No call that both returns and writes may be in an emit: it would keep a fused loop in memory.
  [[noreturn]] FERMATA_COLD void reject_emit(Coroutine& emitter) const {
    if (const char* const message = find_violation(emitter)) throw FlowViolation(message);
    throw_due_cancellation(emitter);
  }

  FERMATA_NOINLINE FERMATA_PURE const char* find_violation(Coroutine& emitter) const noexcept {
    Coroutine* outer = &emitter;
    while (outer != collector_ && outer->is_job() && JobState::of(*outer)->has(scoped_job)) {
      outer = &static_cast<ScopeCoroutine*>(outer)->caller();
    }
    const Environment& here = emitter.environment();
    if (outer != collector_ || here.dispatcher != outer->environment().dispatcher ||
        !here.elements.is_copy_of(outer->environment().elements)) {
      return "a flow emits in the job and context of its collector; use flow_on or channel_flow";
    }
    return allowed_emitter_ == nullptr
               ? "a flow must not emit once its collector has thrown; use catch_error"
               : nullptr;
  }

  const Coroutine* collector_ = nullptr;
  const Coroutine* allowed_emitter_ =
      nullptr;  // the same, but null in an emit and once one has thrown
};

// Calls a sink with a value that lasts until that call has ended.
template <class T, class Sink>
FERMATA_INLINE inline abi::Step<void> send_to(abi::Call call, Sink& sink, T& value) {
  return Adapter<void, Sink, HeldArguments<Sink, T&&>>::call(call, sink, std::move(value));
}

// Refers to any sink of T, which may be a function.
template <class T>
class ErasedSink {
 public:
  template <class Sink>
  explicit ErasedSink(Sink* sink) noexcept
      : sink_(abi::Address(sink)), send_([](abi::Call call, void* erased, T& value) {
          return detail::send_to(call, *reinterpret_cast<Sink*>(erased), value);
        }) {
    declare_call<Sink, T>();
  }

  FERMATA_SUSPEND_TEMPLATE void operator()(T&& /*value*/) const { abi::never<void>(); }
  FERMATA_INLINE abi::Step<void> operator_call_fermata(abi::Call call, T&& value) const {
    return send_(call, sink_, value);
  }

 private:
  void* sink_;
  abi::Step<void> (*send_)(abi::Call, void*, T&);
};

template <class T, class Sink>
class Emitter : public EmitRules {
 public:
  explicit Emitter(Sink& sink) noexcept : sink_(sink) {}
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;

  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  FERMATA_SUSPEND_TEMPLATE void operator()(T /*value*/) {
    declare_call<Sink, T>();
    abi::never<void>();
  }

  FERMATA_CALLS_PLAIN FERMATA_INLINE abi::Step<void> operator_call_fermata(abi::Call call,
                                                                           PassedAs<T> value) {
    begin_emit(call);
    if constexpr (abi::is_suspend_callable<Sink&, T>) {
      const auto body = [this](abi::Frame<0>& frame, T& element)
                            FERMATA_INLINE { return run_frame(frame, element); };
      if constexpr (is_passed_in_place<T>) {
        if (T* const element = std::addressof(value); is_in_caller_frame(call, element)) {
          return abi::enter<void>(
              call, [this, element](abi::Frame<0>& frame) { return run_frame(frame, *element); });
        }
      }
      return abi::enter<void>(call, body, abi::keep<T>(value));
    } else {
      static_cast<void>(sink_(std::move(value)));
      end_emit();
      return {};
    }
  }

  // For an lvalue where the other overload takes an rvalue reference.
  template <class U = T, std::enable_if_t<is_passed_in_place<U>, int> = 0>
  abi::Step<void> operator_call_fermata(abi::Call call, const T& value) {
    return operator_call_fermata(call, T(value));
  }

 private:
  FERMATA_INLINE bool run_frame(abi::Frame<0>& frame, T& element) {
    if (frame.label != 0) {
      frame.resume();
    } else if (detail::send_to({frame, 1}, sink_, element).suspends()) {
      return frame.suspend(1);
    }
    end_emit();
    return abi::finished;
  }

  Sink& sink_;
};

}  // namespace detail

// The type of the emitter for code that is not a template. It costs an indirect call per element.
template <class T>
using Emit = detail::Emitter<T, const detail::ErasedSink<T>>;

namespace detail {

// Calls `function(arguments..., emitter)`, where the emitter passes values on to the sink.
template <class T, class Sink, class F, class... A>
FERMATA_SUSPEND void call_with_emitter(Sink& sink, F& function, A&&... arguments) {
  if constexpr (std::is_invocable_v<F&, A..., Emitter<T, Sink>&>) {
    Emitter<T, Sink> emitter(sink);
    emitter.bind();
    function(std::forward<A>(arguments)..., emitter);
  } else {
    constexpr bool is_valid = is_callable<F&, A..., Emit<T>&>;
    static_assert(is_valid,
                  "the last parameter of this callable must be the flow's emitter: auto& or "
                  "Emit<T>&");
    if constexpr (is_valid) {
      const ErasedSink<T> erased(std::addressof(sink));
      Emit<T> emitter(erased);
      emitter.bind();
      function(std::forward<A>(arguments)..., emitter);
    }
  }
}

}  // namespace detail

}  // namespace fermata
