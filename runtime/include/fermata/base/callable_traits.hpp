// What the runtime asks about the user's callables before it calls them.
#pragma once

#include <type_traits>
#include <utility>

namespace fermata::detail {

template <class F, class... Arguments>
auto test_call(int) -> decltype(static_cast<void>(std::declval<F>()(std::declval<Arguments>()...)),
                                std::true_type());
template <class F, class... Arguments>
std::false_type test_call(long);

// As std::is_invocable, but false for a pointer to a member.
template <class F, class... Arguments>
struct IsCallable : decltype(test_call<F, Arguments...>(0)) {};

template <class F, class... Arguments>
inline constexpr bool is_callable = IsCallable<F, Arguments...>::value;

// The result of the call, or void if it is invalid. A signature that uses this stays valid, so the
// only error is the function's static_assert.
template <class F, class... Arguments>
struct InvocationResult
    : std::conditional_t<is_callable<F, Arguments...>, std::invoke_result<F, Arguments...>,
                         std::enable_if<true>> {};

template <class F, class... Arguments>
using ResultOrVoid = typename InvocationResult<F, Arguments...>::type;

template <class F, class... Arguments>
inline constexpr bool is_predicate = std::is_constructible_v<bool, ResultOrVoid<F, Arguments...>>;

}  // namespace fermata::detail
