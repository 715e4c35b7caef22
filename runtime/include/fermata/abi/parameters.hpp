// The parameter types of a callee that a template cannot name, for the temporaries that its
// arguments are converted to.
#pragma once

#include <fermata/abi/expression.hpp>

namespace fermata::abi {

// Of a function with one signature, or with one lowered signature.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERMATA_DECLARE_PARAMETERS(qualifiers)                        \
  template <class R, class C, class... P>                             \
  Types<P...> parameters(Step<R> (C::*)(Call, P...) qualifiers, int); \
  template <class R, class C, class... P>                             \
  Types<P...> parameters(R (C::*)(P...) qualifiers, long);            \
  template <class R, class C, class... P>                             \
  Identity<R> get_result(R (C::*)(P...) qualifiers);
FERMATA_DECLARE_PARAMETERS()
FERMATA_DECLARE_PARAMETERS(&)
FERMATA_DECLARE_PARAMETERS(&&)
FERMATA_DECLARE_PARAMETERS(const)
FERMATA_DECLARE_PARAMETERS(const&)
FERMATA_DECLARE_PARAMETERS(const&&)
#undef FERMATA_DECLARE_PARAMETERS
// NOLINTEND(bugprone-macro-parentheses)
template <class R, class... P>
Types<P...> parameters(Step<R> (*)(Call, P...), int);
template <class R, class... P>
Types<P...> parameters(R (*)(P...), long);
template <class R, class... P>
Identity<R> get_result(R (*)(P...));

namespace detail {

// The lowered function takes a reference where its caller builds a parameter in place.
template <class F>
auto call_parameters(bool) -> decltype(abi::parameters(&F::operator_call_fermata, 0));
template <class F>
auto call_parameters(int) -> decltype(abi::parameters(&F::operator(), 0));
template <class F, class = std::enable_if_t<std::is_pointer_v<F>>>
auto call_parameters(int) -> decltype(abi::parameters(F(), 0));
template <class F, class Parameters = typename F::FermataParameters,
          class = std::enable_if_t<!std::is_void_v<Parameters>>>
Parameters call_parameters(long);
template <class F>
Types<> call_parameters(...);

template <size_t Index, class Parameters, class From, class = void>
struct Argument : Identity<From> {};
template <size_t Index, class... P, class From>
struct Argument<Index, Types<P...>, From, std::enable_if_t<(Index < sizeof...(P))>> {
  using To = Nth<Index, P...>;
  using Plain = std::remove_cv_t<Unref<To>>;
  static constexpr bool related =
      std::is_convertible_v<std::add_pointer_t<From>, const volatile Plain*>;
  using type = std::conditional_t<std::is_reference_v<To> && !related, Plain, From>;
};

template <class Parameters>
struct ParametersInPlace;

// The caller builds each by-value parameter of a constructor.
template <size_t Index, class... P, class From>
struct Argument<Index, ParametersInPlace<Types<P...>>, From>
    : std::conditional_t<std::is_reference_v<Nth<Index, P...>>, Argument<Index, Types<P...>, From>,
                         std::remove_cv<Nth<Index, P...>>> {};

}  // namespace detail

// Of the suspend constructor of T that takes arguments of the types A.
template <class T, class... A>
using ConstructorParameters =
    detail::ParametersInPlace<decltype(T::constructor_parameters_fermata(std::declval<A>()...))>;

// Of a function object or pointer; none if it has several signatures.
template <class F>
using CallParameters = decltype(detail::call_parameters<Value<F>>(true));

// The type of the temporary that a parameter binds to, given a `From`; else `From` itself.
// It is `Empty` for an argument in braces.
template <size_t Index, class Parameters, class From>
using Argument = typename detail::Argument<Index, Parameters, From>::type;

}  // namespace fermata::abi
