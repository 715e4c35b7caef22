// The exact signature of a generic lambda needs a wrapper that is built by a move.
#include "probe.hpp"
using namespace probe;

[[suspend]] void scenario() {
  auto read = [pinned = Pinned("capture")](auto, Tracked item) { return value(item.number()); };  // error
  note(read(1, {Tracked("braced")}));
}
