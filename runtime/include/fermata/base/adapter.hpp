// Calls a callable through a signature that is not its own.
//
// Converted arguments and results are temporaries of the call. Where the callee may suspend while
// it refers to them, they need a frame.
#pragma once

#include <fermata/abi/enter.hpp>
#include <fermata/abi/invoke.hpp>
#include <fermata/abi/parameters.hpp>
#include <fermata/base/in_place.hpp>

namespace fermata::detail {

// What must exist during the call, for an Argument that is passed to a Parameter. A reference
// means that nothing must: the callee takes a copy, or refers to an object of the caller's.
template <class Argument, class Parameter, class Referred = std::remove_reference_t<Parameter>>
using HeldFor = std::conditional_t<
    !std::is_reference_v<Parameter>, Argument&&,
    std::conditional_t<std::is_convertible_v<std::remove_reference_t<Argument>*, Referred*>,
                       Argument, std::remove_cv_t<Referred>>>;

// A callable with no single signature may refer to any of its arguments.
template <class F, class Arguments, class Parameters, class = void>
struct HeldForAll {
  using type = Arguments;
};
template <class F, class... A, class... P>
struct HeldForAll<F, abi::Types<A...>, abi::Types<P...>,
                  std::enable_if_t<sizeof...(A) == sizeof...(P)>> {
  using type = abi::Types<HeldFor<A, P>...>;
};

// Only a lowered callable is asked for its parameters: the tool refuses that of a suspend lambda.
template <class F, class... A>
auto held_arguments() {
  if constexpr (abi::is_suspend_callable<F&, A...>) {
    return typename HeldForAll<F, abi::Types<A...>, abi::CallParameters<F>>::type{};
  } else {
    return abi::Types<A&&...>{};
  }
}

template <class F, class... A>
using HeldArguments = decltype(detail::held_arguments<F, A...>());

// Whether the callee may refer to an rvalue `Argument` of the caller's, in place of a held copy.
template <class Held, class Argument>
inline constexpr bool is_borrowable = std::is_same_v<Held, Argument> && is_passed_in_place<Held>;

template <class R, class F, class HeldList>
class Adapter;

template <class R, class F, class... Held>
class Adapter<R, F, abi::Types<Held...>> {
 public:
  template <class... A>
  FERMATA_INLINE static abi::Step<R> call(abi::Call call, F& function, A&&... arguments) {
    if constexpr (same_result && (std::is_reference_v<Held> && ...)) {
      return abi::invoke(call, function, std::forward<A>(arguments)...);
    } else {
      if constexpr ((is_borrowable<Held, A> || ...)) {
        if (((!is_borrowable<Held, A> ||
              is_in_caller_frame(call, __builtin_addressof(arguments))) &&
             ...)) {
          using Borrowed = abi::Types<std::conditional_t<is_borrowable<Held, A>, Held&&, Held>...>;
          return Adapter<R, F, Borrowed>::call(call, function, std::forward<A>(arguments)...);
        }
      }
      return call_in_frame(call, function, Box<Held>{convert<Held>(std::forward<A>(arguments))}...);
    }
  }

 private:
  using Returned = std::invoke_result_t<F&, Held...>;
  static constexpr bool same_result = std::is_same_v<Returned, R>;
  using Frame = abi::Frame<abi::word_size, 1, !same_result>;

  static_assert(!std::is_reference_v<R> ||
                    (std::is_reference_v<Returned> &&
                     std::is_convertible_v<std::add_pointer_t<Returned>, std::add_pointer_t<R>>),
                "the result of this Function would refer to a temporary");

  template <class T>
  struct Box {
    T held;
  };

  template <class To, class From>
  static To convert(From&& from) {
    return std::forward<From>(from);
  }

  static abi::Step<R> call_in_frame(abi::Call call, F& function, Box<Held>... boxes) {
    const auto body = [target = __builtin_addressof(function)](Frame& frame, Box<Held>&... kept) {
      if constexpr (same_result) {
        abi::Return<R> result(frame);
        return suspends(frame, result, *target, kept...);
      } else {
        abi::Local<Returned> result(frame);
        if (suspends(result, result, *target, kept...)) return true;
        return abi::finish_with(frame, [&]() -> R { return static_cast<R>(result.take()); });
      }
    };
    return abi::enter<R>(call, body, abi::keep(boxes)...);
  }

  // The frame's only suspension point.
  template <class Scope, class Slot>
  static bool suspends(Scope& scope, Slot& result, F& function, Box<Held>&... kept) {
    if (scope.activation().label == 0) {
      const abi::Call call(scope, 1, result);
      return abi::invoke(call, function, std::forward<Held>(kept.held)...).suspends(result) &&
             scope.suspend(1);
    }
    if (scope.is_dropped()) return true;
    scope.resume();
    scope.receive(result);
    return false;
  }
};

}  // namespace fermata::detail
