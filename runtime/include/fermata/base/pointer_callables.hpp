// Makes a function object of a pointer to a member, or of the pointer to a lowered function that
// the tool writes in place of the name of a suspend function.
#pragma once

#include <fermata/abi/invoke.hpp>
#include <fermata/abi/lambda.hpp>
#include <fermata/abi/parameters.hpp>

namespace fermata::detail {

// The object that a member of Class is called on, given it or a pointer to it.
template <class Class, class Self>
decltype(auto) get_object(Self&& self) {
  if constexpr (std::is_base_of_v<Class, std::decay_t<Self>>) {
    return std::forward<Self>(self);
  } else if constexpr (std::is_convertible_v<Self, const Class&>) {
    return self.get();  // a std::reference_wrapper
  } else {
    return *self;
  }
}

// `Step<T>` if Pointer is a lowered function or member function that takes Args.
template <class Target, class... Args>
auto call_lowered(Target* pointer, Args&&... arguments)
    -> std::invoke_result_t<Target*, abi::Call, Args...>;
template <class Member, class Class, class Self, class... Args>
auto call_lowered(Member Class::* pointer, Self&& self, Args&&... arguments)
    -> std::invoke_result_t<Member Class::*, Self, abi::Call, Args...>;

template <class Void, class F, class... Args>
inline constexpr bool is_lowered_pointer = false;
template <class F, class... Args>
inline constexpr bool
    is_lowered_pointer<std::void_t<decltype(abi::detail::is_step(
                           detail::call_lowered(std::declval<F>(), std::declval<Args>()...)))>,
                       F, Args...> = true;

template <class R, class F, class... Args>
using IsWrappable = std::disjunction<std::bool_constant<is_lowered_pointer<void, F, Args...>>,
                                     std::is_invocable_r<R, F&, Args...>>;

template <class Pointer, class... P>
auto wrap_lowered_function(Pointer pointer, abi::Types<P...> /*parameters*/) {
  return abi::Lambda{{}, [pointer](abi::Call call, P... arguments) {
                       return pointer(call, std::forward<P>(arguments)...);
                     }};
}

template <class Self, class Member, class Class, class... P>
auto wrap_lowered_member(Member Class::* pointer, abi::Types<P...> /*parameters*/) {
  return abi::Lambda{{}, [pointer](abi::Call call, Self&& self, P... arguments) {
                       return (get_object<Class>(std::forward<Self>(self)).*pointer)(
                           call, std::forward<P>(arguments)...);
                     }};
}

template <class Member, class Class>
auto wrap_plain_member(Member Class::* pointer) {
  return [pointer](auto&& self, auto&&... arguments) -> decltype(auto) {
    auto&& object = get_object<Class>(std::forward<decltype(self)>(self));
    if constexpr (std::is_function_v<Member>) {
      return (std::forward<decltype(object)>(object).*
              pointer)(std::forward<decltype(arguments)>(arguments)...);
    } else {
      return (object.*pointer);
    }
  };
}

template <class... Args, class F>
decltype(auto) make_callable(F&& function) {
  using Pointer = std::decay_t<F>;
  if constexpr (!is_lowered_pointer<void, Pointer, Args...>) {
    if constexpr (std::is_member_pointer_v<Pointer>) {
      return detail::wrap_plain_member(function);
    } else {
      return std::forward<F>(function);
    }
  } else if constexpr (std::is_pointer_v<Pointer>) {
    return detail::wrap_lowered_function(function, abi::CallParameters<Pointer>{});
  } else {
    return detail::wrap_lowered_member<abi::Nth<0, Args...>>(
        function, decltype(abi::parameters(function, 0)){});
  }
}

}  // namespace fermata::detail
