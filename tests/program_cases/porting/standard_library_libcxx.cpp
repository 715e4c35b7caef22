// Expected: libc++ takes suspend callables and iterators, also in its ranges algorithms.
// compiler: clang++-22
// flags: -std=c++20 -O0 -stdlib=libc++
#include "standard_library.inc"
