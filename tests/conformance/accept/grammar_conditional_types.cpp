// ?: converts its arms to a common type and category, whichever of them suspends.
#include <string>
#include "probe.hpp"
using namespace probe;

struct Base { virtual ~Base() = default; virtual int id() const { return 1; } };
struct Derived : Base { int id() const override { return 2; } };
struct Bits { int a : 4, b : 4; };
[[suspend]] int& cell(int& n) { hop(); return n; }
[[suspend]] Derived& derived(Derived& object) { hop(); return object; }
[[suspend]] Tracked&& expiring(Tracked& item) { hop(); return std::move(item); }
[[suspend]] Pinned pinned(int n) { return truth(n > 0) ? Pinned("positive", value(n)) : n < 0 ? Pinned("negative") : pinned(1); }

[[suspend]] void run(bool first) {
  int a = 1, b = 2;
  (first ? cell(a) : b) = value(7);
  ++(truth(first) ? a : cell(b));
  note(a, b);
  note(first ? value(1) : 2.5);
  note(first ? "literal" : std::string(value(2), 'x'));
  note(first ? (hop(), "ab") : "abc");
  note((first ? &cell(a) : nullptr) == nullptr);
  note((first ? 0 : &cell(a)) == nullptr);
  Base base;
  Derived object;
  note((first ? derived(object) : base).id());
  note((first ? &derived(object) : &base)->id());
  Tracked left("left"), right("right");
  const Tracked& copy = first ? left : make("made");
  Tracked taken = first ? expiring(left) : std::move(right);
  const Tracked constant("constant");
  note((first ? constant : make("other")).name());
  Bits bits{1, 2};
  note(first ? bits.a : (hop(), bits.b));
  note(truth(first) ? bits.a : bits.b);
  note(copy.name(), taken.name(), +bits.a, +bits.b);
  Pinned result = pinned(first ? 0 : -1);
  note(result.name());
  auto function = first ? (hop(), +[] { return 1; }) : [] { return 2; };
  note(function());
}
[[suspend]] void scenario() { run(true); run(false); }
