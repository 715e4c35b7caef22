// Only the compiler can build a parameter or an allocated object in place.
#include "probe.hpp"
using namespace probe;

[[suspend]] Pinned pinned();
void plain(Pinned);
struct Pair { Pinned first; const int& second; };
[[suspend]] void scenario() {
  plain(pinned());  // error
  delete new Pinned(pinned());  // error
  Pair pair{Pinned("first"), value(1)};  // error
}
