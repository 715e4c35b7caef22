// Names that hide one another, and declarations that mention what they hide.
// order: open
#include <string>
#include "probe.hpp"
using namespace probe;

#pragma GCC diagnostic ignored "-Wshadow"
int n = 100;
struct item { int size = 1; };
struct stat_like { int a; };
int stat_like(int a) { return a; }
struct Counter {
  int count = 5;
  [[suspend]] int next(int count) { hop(); { int before = count; int count = value(before) + this->count; hop(); return count; } }
};
[[suspend]] int parameter(int value_, std::string text) {
  hop();
  for (int value_ = 0; value_ < 2; ++value_) { std::string text = "inner"; hop(); note(text, value_); }
  return value_ + static_cast<int>(text.size());
}
[[suspend]] int recursive(int recursive) { return value(recursive) + 1; }
[[suspend]] void scenario() {
  int outer = n + value(1);
  int n = ::n + outer;
  { int outer = value(n), n = outer + 1; hop(); note(outer, n); }
  item item;
  struct stat_like status = {value(2)};
  void* self = &self;
  const std::size_t own = sizeof own + value(0);
  hop();
  { using n = long; n wide = value(3); hop(); note(wide); }
  { enum { outer = 7 }; hop(); note(outer); }
  auto lambda = [n = n + value(1), outer](int item) { int status = value(item); return n + outer + status; };
  int hop = value(4);
  ::probe::hop();
  note(outer, n, item.size, status.a, self == &self, own, hop, lambda(1), Counter().next(2), parameter(1, "ab"), recursive(2));
n:
  if (truth(n++ < 202)) goto n;
}
