// What a template receives in place of `f`, `&f` or `&T::f`, if that names a suspend function. The
// tool includes this where it is needed.
#pragma once

#include <fermata/abi/prologue.hpp>  // must be first

#include <fermata/abi/parameters.hpp>
#include <fermata/base/function_pointer.hpp>
#include <fermata/base/pointer_callables.hpp>

namespace fermata::abi {

// `Pointer` is to the lowered member function, except for the tool.
template <class Pointer, class Class, class R, class... Args>
struct MemberFunctionPointer {
  // NOLINTBEGIN(performance-unnecessary-value-param)
  template <class Self>
  FERMATA_SUSPEND_MEMBER_TEMPLATE R operator()(Self&& /*self*/, Args... /*arguments*/) const {
    fermata::detail::require_lowering();
    return never<R>();
  }

  template <class Self>
  Step<R> operator_call_fermata(Call call, Self&& self, Args... arguments) const {
    return (fermata::detail::get_object<Class>(std::forward<Self>(self)).*pointer)(
        call, std::forward<Args>(arguments)...);
  }
  // NOLINTEND(performance-unnecessary-value-param)

  Pointer pointer;
};

// The result of `object.*pointer`. `Object` is a reference.
template <class Object, class Pointer, class R, class... Args>
struct BoundMember {
  // NOLINTBEGIN(performance-unnecessary-value-param)
  FERMATA_SUSPEND_MEMBER_TEMPLATE R operator()(Args... /*arguments*/) const {
    fermata::detail::require_lowering();
    return never<R>();
  }

  Step<R> operator_call_fermata(Call call, Args... arguments) const {
    return (static_cast<Object>(object).*pointer)(call, std::forward<Args>(arguments)...);
  }
  // NOLINTEND(performance-unnecessary-value-param)

  Object object;
  Pointer pointer;
};

template <class Object, class Pointer, class Class, class R, class... Args>
BoundMember<Object&&, Pointer, R, Args...> bind_member(
    Object&& object, MemberFunctionPointer<Pointer, Class, R, Args...> member) {
  return {std::forward<Object>(object), member.pointer};
}

namespace detail {

template <class Pointer, class Result, class... Args>
FunctionPointer<Result(Args...)> select_wrapper(Pointer, Identity<Result>, Types<Args...>);
template <class Member, class Class, class Result, class... Args>
MemberFunctionPointer<Member Class::*, Class, Result, Args...> select_wrapper(Member Class::*,
                                                                              Identity<Result>,
                                                                              Types<Args...>);

template <class T>
Identity<T> get_declared_result(Identity<Step<T>>);
template <class T>
Identity<T> get_declared_result(Identity<T>);

template <class Pointer>
using Wrapper = decltype(detail::select_wrapper(
    Pointer(), detail::get_declared_result(decltype(abi::get_result(Pointer()))()),
    decltype(abi::parameters(Pointer(), 0))()));

}  // namespace detail

// The tool replaces the name in the argument by that of the lowered function.
template <auto Address>
#ifdef __FERMATA_TOOL__
inline constexpr detail::Wrapper<decltype(Address)> function_value{};
#else
inline constexpr detail::Wrapper<decltype(Address)> function_value{Address};
#endif

}  // namespace fermata::abi

#include <fermata/abi/epilogue.hpp>  // must be last
