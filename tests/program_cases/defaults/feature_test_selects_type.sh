# Expected: a type that __has_builtin selects is not lowered for Clang and then compiled by GCC.
cat >main.cpp <<'CPP'
#if __has_builtin(__builtin_bitreverse32)
using Counter = int;
inline int count_bits(unsigned) { return 1; }
#else
using Counter = long long;
inline int count_bits(unsigned) { return 2; }
#endif
[[suspend]] Counter read_counter();
[[suspend]] int read_bits() { return count_bits(1) + read_counter(); }
CPP
lower_and_compile() {
  "$FERMATA" main.cpp -o lowered.cpp --compiler "$1" -- -std=c++17
  "$1" -std=c++17 $RUNTIME_CFLAGS -fsyntax-only lowered.cpp 2>errors.txt
}
lower_and_compile clang++-22
if lower_and_compile g++; then exit 1; fi
grep -q "selects another declaration of 'Counter'" errors.txt
if grep -q count_bits errors.txt; then exit 1; fi
