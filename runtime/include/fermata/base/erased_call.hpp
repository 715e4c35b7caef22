// The lowered call operator of Function, CopyableFunction and FunctionPointer.
#pragma once

#include <fermata/base/in_place.hpp>

#include <utility>

namespace fermata::detail {

// `Derived` has `abi::Step<R> call_target(abi::Call, Args&&...) const`.
template <class Derived, class R, class... Args>
class ErasedCall {
 public:
  template <class Dependency = void>
  FERMATA_INLINE abi::Step<R> operator_call_fermata(abi::Call call,
                                                    PassedAs<Args, Dependency>... arguments) const {
    return static_cast<const Derived*>(this)->call_target(call, std::forward<Args>(arguments)...);
  }

  // For an lvalue where the other overload takes an rvalue reference. `volatile` ranks it second.
  template <
      class Dependency = void,
      std::enable_if_t<std::is_void_v<Dependency> && (is_passed_in_place<Args, Dependency> || ...),
                       int> = 0>
  abi::Step<R> operator_call_fermata(abi::Call call, Args... arguments) const volatile {
    return const_cast<const ErasedCall*>(this)->operator_call_fermata(
        call, std::forward<Args>(arguments)...);
  }

 private:
  friend Derived;
  ErasedCall() = default;
};

}  // namespace fermata::detail
