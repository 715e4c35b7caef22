// By-value arguments of plain functions, constructors and operators keep their moment and number.
// order: open
#include <string>
#include <utility>
#include "probe.hpp"
using namespace probe;

int plain(Tracked a, int n, const Tracked& b) { return a.number() + n + b.number(); }
int fixed(Pinned a, int n) { return a.number() + n; }
int fixed_last(int n, Pinned a) { return a.number() + n; }
const Tracked& identity(const Tracked& item, const Tracked& = Tracked("default")) { return item; }
struct Built { Built(Tracked a, const Tracked& b, int n) : kept(std::move(a)) { note(b.name(), n); } Tracked kept; };
struct Point { int x, y; };
int chosen(const Point& point, int = 0) { return point.x; }
template <class T> int chosen(T&&, int = 0) { return -100; }
[[suspend]] Pinned pinned(int n) { return Pinned("pinned", value(n)); }
[[suspend]] int waits(const Pinned& a, Tracked&& b) { hop(); return a.number() + b.number(); }

[[suspend]] void scenario() {
  Tracked named("named", 1);
  const Tracked other("other", 3);
  int n = plain(named, value(2), other);
  n += fixed_last(value(1), Pinned("last", value(2)));
  n += fixed(Pinned("first", value(3)), 1);
  Pinned cast = static_cast<Pinned>(pinned(1)), braced{pinned(2)}, called = Pinned(Pinned{pinned(3)});
  n += Pinned(pinned(4)).number();
  pinned(5);
  n += chosen({value(1), 2}) + chosen({1, 2}, value(3));
  n += waits(pinned(4), make("c"));
  n += identity(make("d", 5)).number() + value(1);
  n += Built(named, other, value(6)).kept.number();
  note(n);
}
