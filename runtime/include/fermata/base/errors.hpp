// The exceptions of the base layer.
#pragma once

#include <fermata/abi/fatal.hpp>

#include <exception>

namespace fermata {

// Thrown by a resume of a call that has already been resumed, or has ended in another way.
class AlreadyResumed : public std::exception {
 public:
  static constexpr const char* message = "the continuation has already been resumed";
  [[nodiscard]] const char* what() const noexcept override { return message; }
};

// Thrown by a suspended call when the last copy of its continuation is dropped unresumed.
class BrokenContinuation : public std::exception {
 public:
  static constexpr const char* message = "the continuation was dropped without being resumed";
  [[nodiscard]] const char* what() const noexcept override { return message; }
};

namespace detail {

template <class Error>
[[noreturn]] FERMATA_COLD void raise() {
#if FERMATA_HAS_EXCEPTIONS
  throw Error();
#else
  abi::fatal(Error::message);
#endif
}

// A null exception would pass for a success whose value was never built.
inline void require_exception([[maybe_unused]] const std::exception_ptr& exception) noexcept {
#if FERMATA_HAS_EXCEPTIONS
  if (!exception) abi::fatal("a failure needs an exception, but the exception_ptr is null");
#else
  abi::fatal("a failure cannot be passed on, because exceptions are disabled");
#endif
}

}  // namespace detail

}  // namespace fermata
