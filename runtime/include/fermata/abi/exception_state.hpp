// The thread's account of its exceptions, as a coroutine must see it.
//
// A coroutine may be resumed from a catch handler, or from a destructor during unwinding. Its
// `throw;` and its scope guards must not see that exception.
#pragma once

#include <fermata/abi/config.hpp>

#include <cstdint>
#include <exception>

#if FERMATA_HAS_JAVASCRIPT_EXCEPTIONS
#include <emscripten/em_asm.h>
#endif

namespace fermata::abi {

#if FERMATA_HAS_EXCEPTIONS && defined(__GXX_ABI_VERSION) && !FERMATA_HAS_JAVASCRIPT_EXCEPTIONS

// The start of the Itanium C++ ABI's __cxa_eh_globals, in libstdc++ and libc++abi alike.
struct ExceptionState {
  void* caught;
  unsigned uncaught;
};

// <cxxabi.h> would put a global `abi` into the user's program, and a second declaration under the
// function's own name would clash with that header's.
ExceptionState* cxa_get_globals() noexcept FERMATA_C_SYMBOL("__cxa_get_globals");

FERMATA_INLINE inline ExceptionState& exception_state() noexcept {
#if defined(__unix__) || defined(__APPLE__)
  // The call goes through the shared library's TLS lookup, which costs as much as a resume.
  static thread_local ExceptionState* cached = nullptr;
  if (FERMATA_UNLIKELY(cached == nullptr)) cached = cxa_get_globals();
  return *cached;
#else
  return *cxa_get_globals();
#endif
}

FERMATA_INLINE inline bool thread_has_exceptions() noexcept {
  const ExceptionState& state = exception_state();
  return (reinterpret_cast<std::uintptr_t>(state.caught) | state.uncaught) != 0;
}

template <class Action>
void with_exceptions_hidden(Action action) noexcept {
  ExceptionState& state = exception_state();
  void* const caught = state.caught;
  const unsigned uncaught = state.uncaught;
  state.caught = nullptr;
  state.uncaught = 0;
  action();
  state.caught = caught;
  state.uncaught = uncaught;
}

inline constexpr bool can_feign_unwinding = true;

// Has `std::uncaught_exceptions()` count one more.
template <class Action>
void feigning_unwinding(Action action) noexcept {
  ExceptionState& state = exception_state();
  ++state.uncaught;
  action();
  --state.uncaught;
}

#else

FERMATA_INLINE inline bool thread_has_exceptions() noexcept {
#if FERMATA_HAS_EXCEPTIONS
  return std::uncaught_exceptions() != 0 || std::current_exception();
#else
  return false;
#endif
}

#if FERMATA_HAS_JAVASCRIPT_EXCEPTIONS

// The variables are those behind std::current_exception and std::uncaught_exceptions.
template <class Action>
void with_exceptions_hidden(Action action) noexcept {
  // clang-format off
  const int uncaught_count = EM_ASM_INT({
    (exceptionCaught.hidden = exceptionCaught.hidden || []).push(exceptionCaught.splice(0));
    var count = uncaughtExceptionCount;
    uncaughtExceptionCount = 0;
    return count;
  });
  action();
  EM_ASM({
    exceptionCaught.push.apply(exceptionCaught, exceptionCaught.hidden.pop());
    uncaughtExceptionCount = $0;
  }, uncaught_count);
  // clang-format on
}

#else

template <class Action>
void with_exceptions_hidden(Action action) noexcept {
  action();
}

#endif

inline constexpr bool can_feign_unwinding = false;

template <class Action>
void feigning_unwinding(Action action) noexcept {
  action();
}

#endif

#if FERMATA_HAS_JAVASCRIPT_EXCEPTIONS
// There, std::uncaught_exceptions does not count what std::rethrow_exception throws.
[[noreturn]] FERMATA_COLD inline void rethrow_exception(std::exception_ptr exception) {
  try {
    std::rethrow_exception(static_cast<std::exception_ptr&&>(exception));
  } catch (...) {
    throw;
  }
}
#else
using std::rethrow_exception;
#endif

}  // namespace fermata::abi
