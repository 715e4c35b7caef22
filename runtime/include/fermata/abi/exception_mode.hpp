// Keeps objects built with and without exceptions apart. Even if they never call each other, they
// would share the runtime's inline functions, whose code and layouts depend on exceptions.
#pragma once

#include <fermata/abi/fatal.hpp>

#ifdef __ELF__

// A linker rejects a symbol that is thread-local in only some objects. It is thread-local in the
// unusual configurations: a host without exceptions, and firmware with them.
#if FERMATA_HAS_EXCEPTIONS == FERMATA_HAS_OS
#define FERMATA_MODE_STORAGE
#else
#define FERMATA_MODE_STORAGE __thread
#endif

// NOLINTBEGIN(misc-definitions-in-headers): they are weak
extern "C" {
extern FERMATA_MODE_STORAGE char fermata_cannot_mix_objects_with_and_without_exceptions;
__attribute__((
    weak)) FERMATA_MODE_STORAGE char fermata_cannot_mix_objects_with_and_without_exceptions = 0;

#if FERMATA_HAS_ELF_MODULES
extern bool fermata_has_exceptions;
__attribute__((weak)) bool fermata_has_exceptions = FERMATA_HAS_EXCEPTIONS;
#endif
}
// NOLINTEND(misc-definitions-in-headers)

#undef FERMATA_MODE_STORAGE

#if FERMATA_MAY_BE_SHARED_LIBRARY
namespace fermata::abi {

// If the loader has bound this library's variable to another module, so it has the inline
// functions.
__attribute__((constructor)) static void check_exception_mode() {
  if (fermata_has_exceptions != FERMATA_HAS_EXCEPTIONS) {
    fatal(
        "modules built with and without exceptions share the runtime's symbols; build both alike, "
        "or build the shared library with -fvisibility=hidden");
  }
}

}  // namespace fermata::abi
#endif

#endif
