// Extensions and corners that have a plain way out.
#include "probe.hpp"
using namespace probe;

struct Bits { int a : 4, b : 4; };
struct Pooled { static void* operator new[](decltype(sizeof 0)); int n; };
void release(int*);
[[suspend]] void scenario() {
  Bits bits{};
  note(value(0) ?: value(1));  // error
  (true ? (hop(), bits.a) : bits.b) = 1;  // error
  delete[] new Pooled[1]{{value(1)}};  // error
  thread_local int per_thread = bits.a;  // error
  int guarded __attribute__((cleanup(release))) = 0;  // error
  for (;;) while (({ if (truth(true)) break; true; })) hop();  // error
}
