// Expected: libstdc++ takes suspend callables and iterators, also in its ranges algorithms.
// compiler: g++
// flags: -std=c++20 -O0
#include "standard_library.inc"
