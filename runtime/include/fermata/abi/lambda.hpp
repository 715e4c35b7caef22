// A suspend lambda: the lowered closure, wrapped so that it also shows its declared signature.
#pragma once

#include <fermata/abi/call.hpp>
#include <fermata/abi/expression.hpp>
#include <fermata/abi/heap.hpp>

namespace fermata::abi {

namespace detail {

// A lambda in a template may be plain in some instantiations. Those are called through the
// declared signature, and the tool has proved that they do not suspend.
template <class Lowered, class T = Declared<std::invoke_result_t<Lowered&, Call>>>
T run_without_suspending(Lowered lowered) {
  InlineStack<256> memory;
  alignas(Stored<T>) unsigned char result[sizeof(Stored<T>)];
  const Step<T> step = lowered(Call(memory.stack.root(result), tail));
  if (step.is_suspended())
    fatal("a suspend lambda was called from code that fermata did not lower");
  if constexpr (std::is_reference_v<T>) {
    return static_cast<T>(*step.get_value());
  } else if constexpr (std::is_void_v<T>) {
    return;
  } else if constexpr (in_register<T>) {
    return step.get_value();
  } else {
    using Object = Stored<T>;
    struct Built {
      Object& object;
      ~Built() { object.~Object(); }
    } const built{*std::launder(reinterpret_cast<Object*>(result))};
    return static_cast<Object&&>(built.object);
  }
}

// A closure whose lowered parameters are references has no plain calls, only unevaluated ones.
template <class Closure, class... A>
decltype(auto) call_plain(Closure& closure, A&&... arguments) {
  if constexpr (std::is_invocable_v<Closure&, Call, A...>) {
    return detail::run_without_suspending(
        [&](Call call) -> std::invoke_result_t<Closure&, Call, A...> {
          return closure(call, static_cast<A&&>(arguments)...);
        });
  } else {
    return never<Declared<std::invoke_result_t<Closure&, Call, std::decay_t<A>...>>>();
  }
}

}  // namespace detail

// These live in a namespace with no functions, which argument-dependent lookup could find.
namespace closures {

// Each wrapper has the size and layout of the closure that the source has. Its template arguments
// must not name the result type, whose ABI tags Clang would add to a function that returns it.
template <class Closure>
struct Lambda;

// For a lambda that is a base class: `using Base::operator();` must also declare the lowered form.
template <class Closure>
struct BaseLambda;

template <class Wrapper, class Signature>
struct CallOperators;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERMATA_DEFINE_PLAIN_CALL(qualifier, Wrapper, closure)                         \
  T operator()(P... arguments) qualifier noexcept(NoThrow) {                           \
    return detail::call_plain(static_cast<qualifier Wrapper<Closure>*>(this)->closure, \
                              static_cast<P&&>(arguments)...);                         \
  }
#define FERMATA_DEFINE_LAMBDA(qualifier)                                                       \
  template <class Closure, class T, class AnyCall, class... P, bool NoThrow>                   \
  struct CallOperators<Lambda<Closure>,                                                        \
                       Step<T> (Closure::*)(AnyCall, P...) qualifier noexcept(NoThrow)> {      \
    FERMATA_DEFINE_PLAIN_CALL(qualifier, Lambda, operator_call_fermata)                        \
  };                                                                                           \
  template <class Closure, class T, class AnyCall, class... P, bool NoThrow>                   \
  struct CallOperators<BaseLambda<Closure>,                                                    \
                       Step<T> (Closure::*)(AnyCall, P...) qualifier noexcept(NoThrow)> {      \
    FERMATA_DEFINE_PLAIN_CALL(qualifier, BaseLambda, fermata_closure)                          \
    FERMATA_INLINE Step<T> operator()(Call call, P... arguments) qualifier noexcept(NoThrow) { \
      return static_cast<qualifier BaseLambda<Closure>*>(this)->fermata_closure(               \
          call, static_cast<P&&>(arguments)...);                                               \
    }                                                                                          \
  };
FERMATA_DEFINE_LAMBDA(const)
FERMATA_DEFINE_LAMBDA()
#undef FERMATA_DEFINE_LAMBDA
#undef FERMATA_DEFINE_PLAIN_CALL

template <class Closure>
struct Lambda : CallOperators<Lambda<Closure>, decltype(&Closure::operator())> {
  Closure operator_call_fermata;
};
template <class Closure>
struct BaseLambda : CallOperators<BaseLambda<Closure>, decltype(&Closure::operator())> {
  Closure fermata_closure;
};

// Generated code writes `Lambda{{}, closure}`. GCC 8 to 10 crash if the `{}` is deduced as a class.
template <class Closure>
Lambda(int, Closure) -> Lambda<Closure>;
template <class Closure>
BaseLambda(int, Closure) -> BaseLambda<Closure>;

template <class Signature, class Parameters>
struct WithParameters {};

// Keeps the type of a lambda and takes no space.
template <class Signature, class Parameters = void>
struct SignatureTag {
  using FermataParameters = Parameters;
  constexpr SignatureTag(const Signature& /*signature*/) {}
  constexpr SignatureTag(WithParameters<Signature, Parameters> /*signature*/) {}
  SignatureTag() = default;
};

// For a lambda with no single signature: a generic one, or one with default arguments. Asking
// whether a closure with a deduced result can be called instantiates its body, which overload
// resolution would not have done; so that is asked of `Signature`, the same lambda with no body.
// A closure that states its result may call itself, so the result must be stated here too.
#define FERMATA_DEFINE_GENERIC_LAMBDA(Name, qualifier)                                       \
  template <class Signature, class Closure, class Parameters = void>                         \
  struct Name : SignatureTag<Signature, Parameters> {                                        \
    Closure operator_call_fermata;                                                           \
    template <class... A, class Self = qualifier Signature,                                  \
              bool NoThrow = noexcept(std::declval<Self&>()(std::declval<A>()...))>          \
    decltype(auto) operator()(A&&... arguments) qualifier noexcept(NoThrow) {                \
      return detail::call_plain(operator_call_fermata, static_cast<A&&>(arguments)...);      \
    }                                                                                        \
  };                                                                                         \
  template <class Closure, class Parameters>                                                 \
  struct Name<Empty, Closure, Parameters> : SignatureTag<Empty, Parameters> {                \
    Closure operator_call_fermata;                                                           \
    template <class... A, class Self = qualifier Closure>                                    \
    Declared<std::invoke_result_t<Self&, Call, A...>> operator()(A&&... arguments) qualifier \
        noexcept(std::is_nothrow_invocable_v<Self&, Call, A...>) {                           \
      return detail::call_plain(operator_call_fermata, static_cast<A&&>(arguments)...);      \
    }                                                                                        \
  };                                                                                         \
  template <class Signature, class Closure>                                                  \
  Name(Signature, Closure) -> Name<Signature, Closure>;                                      \
  template <class Signature, class Closure, class Parameters>                                \
  Name(WithParameters<Signature, Parameters>, Closure) -> Name<Signature, Closure, Parameters>;
FERMATA_DEFINE_GENERIC_LAMBDA(GenericLambda, const)
FERMATA_DEFINE_GENERIC_LAMBDA(MutableGenericLambda, )
#undef FERMATA_DEFINE_GENERIC_LAMBDA
// NOLINTEND(bugprone-macro-parentheses)

// A generic lambda with no captures, beside its lowered copy. Plain code calls the original.
template <class Original, class Closure>
struct CopiedLambda : Original {
  Closure operator_call_fermata;
};
template <class Original, class Closure>
CopiedLambda(Original, Closure) -> CopiedLambda<Original, Closure>;

// Forwarding loses braces and null constants, and changes which lambda wins where a class inherits
// several. There `MakeTwin` makes a lambda with exactly the declared parameters. Its only
// capture is a Sibling, which leads to the lowered closure.
template <class MakeTwin, class Closure>
struct ExactLambda;

template <class MakeTwin, class Closure>
struct Sibling {
  // `invoke(closure, call)` calls the lowered closure.
  template <class Invoke>
  Declared<std::invoke_result_t<Invoke&, Closure&, Call>> run(Invoke invoke) const {
    using Whole = ExactLambda<MakeTwin, Closure>;
    auto& twin = *reinterpret_cast<typename Whole::Twin*>(const_cast<Sibling*>(this));
    Closure& closure = static_cast<Whole&>(twin);
    return detail::run_without_suspending([&](Call call) { return invoke(closure, call); });
  }
};

template <class MakeTwin, class Closure>
struct ExactLambda : std::invoke_result_t<MakeTwin, Sibling<MakeTwin, Closure>>, Closure {
  using Twin = std::invoke_result_t<MakeTwin, Sibling<MakeTwin, Closure>>;

  ExactLambda(MakeTwin make, Closure&& closure)
      : Twin(make(Sibling<MakeTwin, Closure>{})), Closure(static_cast<Closure&&>(closure)) {}

  using Twin::operator();
  using Closure::operator();
};

}  // namespace closures

// Lets a template that cannot name a generic lambda's parameters convert its arguments to them.
template <class... P, class Signature>
constexpr closures::WithParameters<Signature, Types<P...>> declare_parameters(
    Signature /*signature*/) {
  return {};
}

// The parameter of a lambda that only encloses a lowered one, and so gives it a unique mangled
// name.
template <unsigned long long Identity>
struct LambdaScope {};

// Takes the number that the source's lambda has among those with its signature. Before ABI version
// 18, GCC counts all lambdas of a scope, so the enclosing lambda has taken it.
#if defined(__GNUC__) && !defined(__clang__) && __GXX_ABI_VERSION < 1018
#define FERMATA_RESERVE_LAMBDA_NUMBER(...)
#else
#define FERMATA_RESERVE_LAMBDA_NUMBER(...) static_cast<void>(__VA_ARGS__),
#endif

// Clang and GCC 8 take a lambda's attributes only before `noexcept`, and later GCCs after it.
#if defined(__clang__) || __GNUC__ < 9
#define FERMATA_BEFORE_NOEXCEPT(...) __VA_ARGS__
#define FERMATA_AFTER_NOEXCEPT(...)
#else
#define FERMATA_BEFORE_NOEXCEPT(...)
#define FERMATA_AFTER_NOEXCEPT(...) __VA_ARGS__
#endif

// GCC takes no pragma in a member initializer or a default argument.
#ifdef __clang__
#define FERMATA_BEGIN_QUIET_CLANG FERMATA_BEGIN_QUIET
#define FERMATA_END_QUIET_CLANG FERMATA_END_QUIET
#else
#define FERMATA_BEGIN_QUIET_CLANG
#define FERMATA_END_QUIET_CLANG
#endif

using closures::BaseLambda;
using closures::CopiedLambda;
using closures::ExactLambda;
using closures::GenericLambda;
using closures::Lambda;
using closures::MutableGenericLambda;

}  // namespace fermata::abi
