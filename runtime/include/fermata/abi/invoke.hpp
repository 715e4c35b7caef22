// Calls that suspend in some instantiations only.
#pragma once

#include <fermata/abi/call.hpp>

namespace fermata::abi {

namespace detail {

// A plain function may accept the continuation too, through an ellipsis or a greedy constructor.
template <class T>
std::true_type is_step(Step<T>);

template <class Lowered>
auto has_lowered_form(int)
    -> decltype(detail::is_step(std::declval<Lowered&>()(std::declval<Call>())));
template <class Lowered>
std::false_type has_lowered_form(long);

template <class Lowered>
struct HasLoweredForm : decltype(has_lowered_form<Lowered>(0)) {};

// The lowered function of a call operator has its own name, except in a lambda that is a base
// class.
template <class F, class... A>
auto has_named_call(int, F&& function, A&&... arguments)
    -> decltype(detail::is_step(static_cast<F&&>(function).operator_call_fermata(
        {Position{}, tail}, static_cast<A&&>(arguments)...)));
template <class F, class... A>
std::false_type has_named_call(long, F&& function, A&&... arguments);

template <class F, class... A>
auto has_overloaded_call(int, F&& function, A&&... arguments)
    -> decltype(detail::is_step(static_cast<F&&>(function)({Position{}, tail},
                                                           static_cast<A&&>(arguments)...)));
template <class F, class... A>
std::false_type has_overloaded_call(long, F&& function, A&&... arguments);

template <class F, class... A>
struct HasNamedCall
    : decltype(detail::has_named_call(0, std::declval<F>(), std::declval<A>()...)){};
template <class F, class... A>
struct HasOverloadedCall
    : decltype(detail::has_overloaded_call(0, std::declval<F>(), std::declval<A>()...)){};

}  // namespace detail

// These make a class depend on `Dependency`, so that a missing member is a substitution failure.
template <class Dependency, class T>
FERMATA_INLINE inline T&& defer(const Dependency& /*dependency*/, T&& object) {
  return static_cast<T&&>(object);
}
template <class Dependency, class T>
struct Deferred : Identity<T> {};

// Makes the first lowered call that is well-formed, or else the plain call, which comes last. All
// are generic lambdas, so that only the chosen one is instantiated.
template <bool KnownPlain = false, class Plain>
FERMATA_INLINE inline auto either(Call call, Plain&& plain) {
  return complete(call, [&]() FERMATA_INLINE -> decltype(auto) { return plain(call); });
}
template <bool KnownPlain = false, class Lowered, class Next, class... Rest>
FERMATA_INLINE inline auto either(Call call, Lowered&& lowered, Next&& next, Rest&&... rest) {
  if constexpr (FERMATA_IN_LAMBDA_SCOPE(std::conjunction_v<std::bool_constant<!KnownPlain>,
                                                           detail::HasLoweredForm<Lowered>>)) {
    return lowered(call);
  } else {
    return abi::either<KnownPlain>(call, next, rest...);
  }
}

template <class F, class... A>
inline constexpr bool is_suspend_callable =
    std::disjunction_v<detail::HasNamedCall<F, A...>, detail::HasOverloadedCall<F, A...>>;

// How hand-lowered code calls a function object of the user's, suspend or plain. The object and
// whatever its reference parameters bind to must stay alive until the call has ended.
template <class F, class... A>
FERMATA_CALLS_PLAIN FERMATA_INLINE inline Step<std::invoke_result_t<F, A...>> invoke(
    Call call, F&& function, A&&... arguments) {
  if constexpr (detail::HasNamedCall<F, A...>::value) {
    return static_cast<F&&>(function).operator_call_fermata({call, tail},
                                                            static_cast<A&&>(arguments)...);
  } else if constexpr (detail::HasOverloadedCall<F, A...>::value) {
    return static_cast<F&&>(function)({call, tail}, static_cast<A&&>(arguments)...);
  } else {
    return complete(call, [&]() FERMATA_INLINE -> decltype(auto) {
      return static_cast<F&&>(function)(static_cast<A&&>(arguments)...);
    });
  }
}

}  // namespace fermata::abi
