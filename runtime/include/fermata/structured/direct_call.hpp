// Initializes a handler's parameter with `source.take()` itself, so that `source` sees a move that
// throws, and can keep its value.
#pragma once

#include <fermata/abi/invoke.hpp>
#include <fermata/abi/parameters.hpp>

namespace fermata::detail {

// The same test as for a single signature, for a generic suspend lambda.
template <class Handler, class Value, class Qualified, class = void>
inline constexpr bool has_by_value_instantiation = false;
template <class Handler, class Value, class Qualified>
inline constexpr bool has_by_value_instantiation<
    Handler, Value, Qualified,
    std::void_t<decltype(static_cast<Qualified decltype(Handler::operator_call_fermata)::*>(
        &decltype(Handler::operator_call_fermata)::operator()))>> = true;

// False for a suspend handler that may take a reference, which would outlast the temporary.
template <class Handler, class Value>
constexpr bool can_call_directly() {
  if constexpr (abi::is_suspend_callable<Handler&, Value>) {
    using Step = abi::Step<std::invoke_result_t<Handler&, Value>>;
    return std::is_same_v<abi::CallParameters<Handler>, abi::Types<Value>> ||
           has_by_value_instantiation<Handler, Value, Step(abi::Call, Value) const> ||
           has_by_value_instantiation<Handler, Value, Step(abi::Call, Value)>;
  } else {
    return true;
  }
}

// A callable with no arguments. It is used only until its call first suspends.
template <class Handler, class Source, class Value = decltype(std::declval<Source&>().take())>
struct DirectCall {
  using Result = std::invoke_result_t<Handler&, Value>;

  Result operator()() const { return abi::never<Result>(); }

  FERMATA_CALLS_PLAIN abi::Step<Result> operator_call_fermata(abi::Call call) const {
    if constexpr (abi::detail::HasNamedCall<Handler&, Value>::value) {
      return handler.operator_call_fermata({call, abi::tail}, source.take());
    } else if constexpr (abi::detail::HasOverloadedCall<Handler&, Value>::value) {
      return handler({call, abi::tail}, source.take());
    } else {
      return abi::complete(call, [this]() -> Result { return handler(source.take()); });
    }
  }

  Handler& handler;
  Source& source;
};

}  // namespace fermata::detail
