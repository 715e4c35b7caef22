// Errors that cannot be reported by an exception.
#pragma once

#include <fermata/abi/process_state.hpp>

#ifdef _WIN32
#include <cstdio>
#endif

namespace fermata {

// Called where the runtime can neither continue nor throw. The program traps if it returns.
using FatalHook = void (*)(const char* message);

namespace abi {

inline constexpr SharedVariable<FatalHook, ProcessSlot::fatal_hook> fatal_hook{};

#if FERMATA_HAS_OS && !defined(_WIN32)
// <cstdio> would declare `remove`, `EOF` and others in a program that has not included it.
int print_to_descriptor(int descriptor, const char* format, ...) FERMATA_C_SYMBOL("dprintf");
#endif

[[noreturn]] FERMATA_COLD inline void fatal(const char* message) noexcept {
  if (*fatal_hook != nullptr) (*fatal_hook)(message);
#ifdef _WIN32
  std::fprintf(stderr, "fermata: fatal error: %s\n", message);
#elif FERMATA_HAS_OS
  constexpr int standard_error = 2;
  print_to_descriptor(standard_error, "fermata: fatal error: %s\n", message);
#endif
  FERMATA_TRAP();
}

}  // namespace abi

// Returns the hook that was set before.
inline FatalHook set_fatal_hook(FatalHook hook) noexcept {
  const FatalHook previous = *abi::fatal_hook;
  *abi::fatal_hook = hook;
  return previous;
}

}  // namespace fermata
