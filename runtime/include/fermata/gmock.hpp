// GoogleMock methods whose actions may wait.
//
// GoogleMock calls an action through plain code, which must return the method's result. So the
// action that invoke_suspending makes throws its callable and arguments instead, and the method
// catches them and makes the call.
#pragma once

#include <fermata/abi/prologue.hpp>  // must be first

#include <gmock/gmock.h>

#include <fermata/fermata.hpp>

#include <exception>
#include <memory>
#include <tuple>
#include <utility>

namespace fermata {

namespace detail {

template <class Signature>
struct DeferredCall;

template <class R, class... Args>
struct DeferredCall<R(Args...)> {
  DeferredCall(std::shared_ptr<const Function<R(Args...)>> callable, Args&&... values)
      : function(std::move(callable)), arguments(std::forward<Args>(values)...) {}
  DeferredCall(const DeferredCall&) = delete;
  DeferredCall& operator=(const DeferredCall&) = delete;
  // The code under test may catch the exception, and the test must fail all the same.
  ~DeferredCall() {
    if (!is_started) ADD_FAILURE() << wrong_macro_message;
  }

  static constexpr const char* wrong_macro_message =
      "fermata::invoke_suspending needs a method that is declared with FERMATA_MOCK_METHOD";

  std::shared_ptr<const Function<R(Args...)>> function;
  std::tuple<Args...> arguments;
  bool is_started = false;
};

template <class Signature>
struct DeferredCallException : std::exception {
  [[nodiscard]] const char* what() const noexcept override {
    return DeferredCall<Signature>::wrong_macro_message;
  }
  std::shared_ptr<DeferredCall<Signature>> call;
};

template <class R, class... Args, class References, std::size_t... Indices>
FERMATA_SUSPEND R invoke_mocker(::testing::FunctionMocker<R(Args...)>& mocker,
                                [[maybe_unused]] const References& arguments,
                                std::index_sequence<Indices...> /*indices*/) {
  std::shared_ptr<DeferredCall<R(Args...)>> call;
  try {
    return mocker.Invoke(std::forward<Args>(std::get<Indices>(arguments))...);
  } catch (const DeferredCallException<R(Args...)>& exception) {
    call = exception.call;
  }
  call->is_started = true;
  return (*call->function)(std::forward<Args>(std::get<Indices>(call->arguments))...);
}

template <class Callable>
class SuspendingAction {
 public:
  explicit SuspendingAction(Callable callable) : callable_(std::move(callable)) {}

  template <class R, class... Args>
  operator ::testing::Action<R(Args...)>() const {
    return [function = std::make_shared<const Function<R(Args...)>>(adapt<R, Args...>())](
               Args... arguments) -> R {
      DeferredCallException<R(Args...)> exception;
      exception.call =
          std::make_shared<DeferredCall<R(Args...)>>(function, std::forward<Args>(arguments)...);
      throw std::move(exception);
    };
  }

 private:
  template <class R, class... Args>
  [[nodiscard]] Function<R(Args...)> adapt() const {
    if constexpr (std::is_invocable_v<Callable&, Args...>) {
      return callable_;
    } else {
      return
          [function = Function<R()>(callable_)](Args... /*arguments*/) -> R { return function(); };
    }
  }

  Callable callable_;
};

}  // namespace detail

// An action for a FERMATA_MOCK_METHOD. It calls a copy of `callable`, which may suspend, with the
// method's arguments or with none.
template <class Callable>
detail::SuspendingAction<Callable> invoke_suspending(Callable callable) {
  return detail::SuspendingAction<Callable>(std::move(callable));
}

}  // namespace fermata

// The exception would skip the actions that follow.
template <class Callable, class Next, class... Rest>
class testing::internal::DoAllAction<fermata::detail::SuspendingAction<Callable>, Next, Rest...> {
  static_assert(sizeof(Callable) == 0,
                "fermata::invoke_suspending must be the last action of DoAll; set the arguments "
                "and return the result in its callable");
};

// As MOCK_METHOD with four arguments, but declares a suspend function. `specifiers` may be `()`.
#define FERMATA_MOCK_METHOD(Result, name, parameters, specifiers)              \
  GMOCK_INTERNAL_ASSERT_VALID_SPEC(specifiers)                                 \
  FERMATA_DETAIL_MOCK_METHOD(GMOCK_PP_NARG0 parameters, name,                  \
                             GMOCK_INTERNAL_HAS_CONST(specifiers), specifiers, \
                             (GMOCK_INTERNAL_SIGNATURE(Result, parameters)))

// GoogleMock has no customization point for the call, so this declares the members that
// MOCK_METHOD does: the method, the two that EXPECT_CALL uses, and the mocker.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERMATA_DETAIL_MOCK_METHOD(count, name, is_const, specifiers, signature)                  \
  FERMATA_SUSPEND                                                                                 \
  typename ::testing::internal::Function<GMOCK_PP_REMOVE_PARENS(signature)>::Result name(         \
      GMOCK_PP_REPEAT(GMOCK_INTERNAL_PARAMETER, signature, count)) GMOCK_PP_IF(is_const, const, ) \
      GMOCK_INTERNAL_GET_REF_SPEC(specifiers) GMOCK_INTERNAL_GET_NOEXCEPT_SPEC(specifiers)        \
          GMOCK_PP_IF(GMOCK_INTERNAL_HAS_OVERRIDE(specifiers), override, )                        \
              GMOCK_PP_IF(GMOCK_INTERNAL_HAS_FINAL(specifiers), final, ) {                        \
    GMOCK_MOCKER_(count, is_const, name).SetOwnerAndName(this, #name);                            \
    return ::fermata::detail::invoke_mocker(                                                      \
        GMOCK_MOCKER_(count, is_const, name),                                                     \
        std::forward_as_tuple(GMOCK_PP_REPEAT(GMOCK_INTERNAL_FORWARD_ARG, signature, count)),     \
        std::make_index_sequence<count>());                                                       \
  }                                                                                               \
  ::testing::MockSpec<GMOCK_PP_REMOVE_PARENS(signature)> gmock_##name(                            \
      GMOCK_PP_REPEAT(GMOCK_INTERNAL_MATCHER_PARAMETER, signature, count))                        \
      GMOCK_PP_IF(is_const, const, ) GMOCK_INTERNAL_GET_REF_SPEC(specifiers) {                    \
    GMOCK_MOCKER_(count, is_const, name).RegisterOwner(this);                                     \
    return GMOCK_MOCKER_(count, is_const, name)                                                   \
        .With(GMOCK_PP_REPEAT(GMOCK_INTERNAL_MATCHER_ARGUMENT, , count));                         \
  }                                                                                               \
  ::testing::MockSpec<GMOCK_PP_REMOVE_PARENS(signature)> gmock_##name(                            \
      const ::testing::internal::WithoutMatchers&,                                                \
      GMOCK_PP_IF(is_const,                                                                       \
                  const, )::testing::internal::Function<GMOCK_PP_REMOVE_PARENS(signature)>*)      \
      const GMOCK_INTERNAL_GET_REF_SPEC(specifiers) {                                             \
    return ::testing::internal::ThisRefAdjuster<GMOCK_PP_IF(                                      \
        is_const, const, ) int GMOCK_INTERNAL_GET_REF_SPEC(specifiers)>::Adjust(*this)            \
        .gmock_##name(GMOCK_PP_REPEAT(GMOCK_INTERNAL_A_MATCHER_ARGUMENT, signature, count));      \
  }                                                                                               \
  mutable ::testing::FunctionMocker<GMOCK_PP_REMOVE_PARENS(signature)> GMOCK_MOCKER_(             \
      count, is_const, name)
// NOLINTEND(bugprone-macro-parentheses)

#include <fermata/abi/epilogue.hpp>  // must be last
