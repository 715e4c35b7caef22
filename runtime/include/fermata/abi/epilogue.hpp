// Reverts prologue.hpp.

#if defined(__GNUC__) && __GNUC__ < 12 && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

#ifdef __EMSCRIPTEN__
#pragma clang diagnostic pop
#endif

#pragma pop_macro("emit")
#pragma pop_macro("signals")
#pragma pop_macro("slots")
#pragma pop_macro("foreach")
#pragma pop_macro("forever")
#pragma pop_macro("None")
#pragma pop_macro("Status")
#pragma pop_macro("Bool")
#pragma pop_macro("Success")
#pragma pop_macro("Always")
#pragma pop_macro("True")
#pragma pop_macro("False")
#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("Yield")
