// Each header that a program or generated code includes begins with this file and ends with
// epilogue.hpp, which reverts it. Neither has an include guard.

// GCC 8 and 9 ignore the uses in a discarded branch of `if constexpr`. Before release 12, GCC does
// not apply the pragmas of generated code to the functions that it inlines there.
#if defined(__GNUC__) && __GNUC__ < 12 && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-but-set-parameter"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

// EM_ASM names its arguments $0 and $1.
#ifdef __EMSCRIPTEN__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdollar-in-identifier-extension"
#pragma clang diagnostic ignored "-Wgnu-zero-variadic-macro-arguments"
#endif

// Qt, X11 and windows.h define these ordinary identifiers as macros.
#pragma push_macro("emit")
#undef emit
#pragma push_macro("signals")
#undef signals
#pragma push_macro("slots")
#undef slots
#pragma push_macro("foreach")
#undef foreach
#pragma push_macro("forever")
#undef forever
#pragma push_macro("None")
#undef None
#pragma push_macro("Status")
#undef Status
#pragma push_macro("Bool")
#undef Bool
#pragma push_macro("Success")
#undef Success
#pragma push_macro("Always")
#undef Always
#pragma push_macro("True")
#undef True
#pragma push_macro("False")
#undef False
#pragma push_macro("min")
#undef min
#pragma push_macro("max")
#undef max
#pragma push_macro("Yield")
#undef Yield
