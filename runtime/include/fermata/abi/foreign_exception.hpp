// Exceptions of other languages, which no std::exception_ptr can hold.
#pragma once

#include <fermata/abi/exception_state.hpp>
#include <fermata/abi/fatal.hpp>

#include <exception>

#if FERMATA_HAS_EXCEPTIONS

#ifdef __GLIBCXX__
#include <bits/cxxabi_forced.h>
#endif

namespace fermata {

// Replaces an exception that is not a C++ exception, where the runtime must store it. Like that
// exception, it is not a std::exception.
class ForeignException {};

namespace abi {

// As std::current_exception() in a handler, but never null. `throw;` still works afterwards.
inline std::exception_ptr get_handled_exception() noexcept {
  std::exception_ptr exception = std::current_exception();
  return exception ? exception : std::make_exception_ptr(ForeignException());
}

// The same for a handler that does not rethrow, and so cannot let a cancelled thread end.
FERMATA_COLD inline std::exception_ptr capture_exception() noexcept {
  if (std::exception_ptr exception = std::current_exception()) return exception;
#ifdef __GLIBCXX__
  const unsigned uncaught_count = exception_state().uncaught;
  try {
    throw;
  } catch (const __cxxabiv1::__forced_unwind&) {
    fatal("pthread_cancel or pthread_exit ended a thread that is running a coroutine");
  } catch (...) {
    exception_state().uncaught = uncaught_count;  // libstdc++ counts the rethrow but not the catch
  }
#endif
  return get_handled_exception();
}

}  // namespace abi

}  // namespace fermata

#endif
