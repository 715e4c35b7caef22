// Lowering for Clang's `int` would destroy GCC's `Tracked` before the suspension point.
#include "probe.hpp"

#ifdef __clang__
using Token = int;  // error
int make_handle();  // error
[[clang::noinline]] inline int count_bits(unsigned) { return 1; }
#else
using Token = probe::Tracked;
probe::Tracked make_handle();
[[gnu::noinline]] inline int count_bits(unsigned) { return 2; }
#endif
Token make_token();

[[suspend]] void scenario() {
  make_token(), probe::hop();
  make_handle(), probe::hop();
  probe::value(count_bits(1));
}
