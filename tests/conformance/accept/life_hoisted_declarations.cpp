// An object whose guard is declared before its scope is still destroyed on each exit of that scope.
// order: open
#include "probe.hpp"
using namespace probe;

constexpr int get_line(int line = __builtin_LINE()) { return line; }
const char* const shadowed = "global";

[[suspend]] void leave_loops() {
  for (int index = 0; index < 3; ++index) {
    Tracked outer("outer", index);
    switch (value(index)) {
      case 0: {
        Tracked first = make("first");
        hop();
        const Tracked native("native");
        break;
      }
      case 1: {
        Tracked second("second");
        if (truth(true)) continue;
      }
    }
    if (index == 2) {
      Tracked inner("inner");
      hop();
      const Tracked native("native");
      break;
    }
    const Tracked last("last");
  }
  note("after the loop");
  while (true) {
    Tracked body("body");
    if (truth(true)) goto done;
  }
done:
  note("done");
}

[[suspend]] void share_memory(bool condition) {
  const long saved = value(7);
  note(condition && make("left").number() == 0, truth(true));
  note(!condition && make("right").number() == 0, truth(true));
  hop();
  note(saved);
}

[[suspend]] void scenario() {
  leave_loops();
  share_memory(false);
  share_memory(true);
  note(shadowed);
  {
    Tracked shadowed("local");
    constexpr int line = get_line();
    hop();
    note(shadowed.name(), line);
  }
  note(shadowed, value(1));
}
