// A suspension point in each clause of each statement, and bodies without braces.
#include <vector>
#include "probe.hpp"
using namespace probe;

[[suspend]] std::vector<int> numbers() { return {value(1), value(2)}; }

[[suspend]] int dangling(int n) {
  if (truth(n > 0))
    if (truth(n > 1)) return value(2);
    else return value(1);
  else
    while (truth(n < 0)) ++n;
  do hop(); while (false);
  for (hop(), n = 0; int left = 2 - value(n); ++n, hop()) note(left);
  for (Tracked a("a"), b = make("b"); Tracked turn = make("turn", n--);) continue;
  if (Tracked only = make("only", 0)) note("no"); else note(only.name(), value(0));
  if (hop(); truth(false)) ; else if (int x = value(3); x > value(4)) ; else note(x);
  switch (value(1)) case 1: note(value(8));
  switch (value(2)) default: hop();
  switch (hop(); value(3)) {}
  while (truth(false));
  for (;;) if (truth(true)) break;
  for (int x : numbers()) for (int y : {value(x), 5}) if (y == 5) break; else note(y);
  if (n < 5) Tracked alone = make("alone");
  for (int i = 0; i < 2; ++i) Tracked alone = make("looped");
  try { hop(); } catch (int) {}
  first: second: hop();
  if (++n < 1) goto first;
  if (n < 2) goto second;
  return hop(), n;
}
[[suspend]] void nothing() { return hop(); }
[[suspend]] void cast_away() { return static_cast<void>(make("gone")); }
[[suspend]] void either(bool left) { return left ? hop() : note("right"); }

[[suspend]] void scenario() {
  for (int n : {2, 1, -1}) note(dangling(n));
  nothing();
  cast_away();
  either(true);
  either(false);
}
