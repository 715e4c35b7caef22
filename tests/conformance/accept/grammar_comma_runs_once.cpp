// The left of a comma runs once, wherever the comma stands and however its value is kept.
#include <string>
#include "probe.hpp"
using namespace probe;

int count = 0;
int bump() { return ++count; }
[[suspend]] int tick() { hop(); return ++count; }
[[suspend]] std::string word() { hop(); ++count; return "a word too long for the small buffer"; }
struct Pair { int first, second; };

[[suspend]] void scenario() {
  count = 0;
  const int zero = count;
  const Pair a{((tick(), 1) || zero), tick()};
  note(a.first, a.second, count);
  const Pair b{((bump(), tick()) && !zero), tick()};
  note(b.first, b.second, count);
  const Pair c{(((word(), zero) || zero) || zero) < 1, tick()};
  note(c.first, c.second, count);
  const Pair d{((zero ? tick() : tick() + 1, bump(), 2) + 1) && !zero, tick()};
  note(d.first, d.second, count);
  const Pair e{((tick(), zero) ? 1 : 2) || zero, tick()};
  note(e.first, e.second, count);
}
