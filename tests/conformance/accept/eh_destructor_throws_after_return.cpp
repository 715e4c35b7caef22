// A result is destroyed if a local's destructor throws after the return statement has constructed it.
// inject: no
// min-gcc: 12
#include "probe.hpp"
using namespace probe;

struct Thrower {
  ~Thrower() noexcept(false) { throw 5; }
};

[[suspend]] Tracked create_twice() {
  try {
    Thrower thrower;
    hop();
    return Tracked("first");
  } catch (int) {
    note("caught");
  }
  hop();
  return Tracked("second");
}

[[suspend]] void scenario() { note(create_twice().name()); }
