// Cold streams. Each operator wraps the previous one in its type, so a chain compiles to one loop.
#pragma once

#include <fermata/base/function.hpp>
#include <fermata/flow/combine_operators.hpp>
#include <fermata/flow/error_operators.hpp>
#include <fermata/flow/limit_operators.hpp>
#include <fermata/flow/terminal_operators.hpp>
#include <fermata/flow/timing_operators.hpp>
#include <fermata/flow/transform_operators.hpp>

namespace fermata {

namespace detail {

// Collects through a sink that takes a reference, so that no operator copies an element into a
// by-value parameter of the user's sink.
template <class T>
struct InPlaceCollector {
  template <class Source, class Sink>
  FERMATA_SUSPEND void operator()(const Source& source, Sink& sink) const {
    const ErasedSink<T> erased(std::addressof(sink));
    source(erased);
  }
};

template <class T>
inline constexpr InPlaceCollector<T> collect_in_place{};

}  // namespace detail

// Copyable. Nothing runs until it is collected, and each collection runs it anew. Every callable
// that an operator takes may be plain or suspend.
template <class T, class Source>
class BasicFlow : public detail::TransformOperators<T, Source>,
                  public detail::LimitOperators<T, Source>,
                  public detail::CombineOperators<T, Source>,
                  public detail::TimingOperators<T, Source>,
                  public detail::ErrorOperators<T, Source>,
                  public detail::TerminalOperators<T, Source> {
  static_assert(std::is_object_v<T> && !std::is_const_v<T>, "a flow's elements are objects");

 public:
  using value_type = T;

  // For the runtime.
  explicit BasicFlow(Source source) : source_(std::move(source)) {}

  template <class Sink>
  FERMATA_SUSPEND_MEMBER_TEMPLATE void collect(Sink&& /*sink*/) const {
    constexpr bool is_valid = detail::is_callable<Sink&, T>;
    static_assert(is_valid, "collect expects a callable that takes an element");
    if constexpr (is_valid && detail::is_passed_in_place<T>) {
      detail::declare_call<const detail::InPlaceCollector<T>, const Source&, Sink&>();
    } else if constexpr (is_valid) {
      detail::declare_call<const Source, Sink&>();
    }
    detail::require_lowering();
  }
  // Reserving stack for the whole chain puts its frames at offsets that the compiler knows.
  template <class Sink>
  FERMATA_INLINE abi::Step<void> collect_fermata(abi::Call call, Sink&& sink) const {
    constexpr unsigned reserved_bytes = 448;
    const abi::Position at = abi::open_frame(call, reserved_bytes);
    if (at.room < reserved_bytes) FERMATA_UNREACHABLE();
    if constexpr (detail::is_passed_in_place<T>) {
      return abi::invoke({at, abi::tail}, detail::collect_in_place<T>, source_, sink);
    } else {
      return abi::invoke({at, abi::tail}, source_, sink);
    }
  }

  // For the runtime: as `collect`, within a chain.
  template <class Sink>
  FERMATA_SUSPEND void collect_unchecked(Sink&& sink) const {
    source_(sink);
  }

 protected:
  Source source_;
};

namespace detail {

template <class T>
struct ErasedSource {
  template <class Sink>
  FERMATA_SUSPEND void operator()(Sink& sink) const {
    collect.get()(ErasedSink<T>(std::addressof(sink)));
  }

  CallableStorage<Function<void(const ErasedSink<T>&)>> collect;
};

}  // namespace detail

// Any flow of T. It costs an indirect call per element.
template <class T>
class Flow : public BasicFlow<T, detail::ErasedSource<T>> {
  using Collect = Function<void(const detail::ErasedSink<T>&)>;

 public:
  template <class Source>
  Flow(const BasicFlow<T, Source>& from)
      : Flow::BasicFlow({detail::CallableStorage<Collect>(
            Collect([from](const detail::ErasedSink<T>& sink) { from.collect(sink); }))}) {}
};

}  // namespace fermata
