// What stands behind a comma is no literal and no bare name, even once the left has run.
#include <cstddef>
#include "probe.hpp"
using namespace probe;

int pick(long) { return 1; }
int pick(const void*) { return 2; }
int kind(std::nullptr_t) { return 3; }
int kind(...) { return 4; }

[[suspend]] Tracked copied() {
  Tracked local("local");
  return hop(), local;
}
[[suspend]] void scenario() {
  int number = 5;
  number = (hop(), number);
  note(number, pick((hop(), 0)));
  note(kind((hop(), 0)));
  copied();
}
