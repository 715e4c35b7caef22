// Cases inside blocks, loops and branches, with declarations between them.
#include <string>
#include "probe.hpp"
using namespace probe;

struct Code { operator long() const { return 2; } };
[[suspend]] Code code() { hop(); return {}; }
[[suspend]] int nested(int a, int b) {
  for (int turn = 0; turn < 2; ++turn) {
    switch (value(a)) {
      struct Point { int x, y; };
      Point point;
      char buffer[4];
      case 0:
        point.x = value(1);
        switch (b) {
          case 0: hop(); continue;
          case 1: hop(); break;
          default: return value(-1);
        }
        note(point.x);
        [[fallthrough]];
      case 1:
        buffer[0] = 'a';
        if (truth(b == 1)) {
          case 2: buffer[0] = 'b'; hop();
        } else {
          default: buffer[0] = 'c'; hop();
        }
        note(buffer[0]);
        break;
      case 3: { std::string text = "text"; hop(); note(text); } break;
      case 4:
        static int seen;
        seen = value(4);
        note(seen);
    }
    note("turn");
  }
  return 0;
}
[[suspend]] void scenario() {
  for (int a = 0; a < 6; ++a) note(nested(a, a == 0 ? 1 : 0));
  note(nested(0, 0));
  note(nested(0, 2));
  switch (code()) { case 2: note("converted"); }
  switch (Code local = code()) { case 2: hop(); note(static_cast<long>(local)); }
}
