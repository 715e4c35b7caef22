// An exception in a later element unwinds earlier elements and their temporaries in the usual order.
#include <array>
#include <initializer_list>
#include <vector>
#include "probe.hpp"
using namespace probe;

struct Record { Tracked first, second; };
int use(std::initializer_list<Tracked> items) { return static_cast<int>(items.size()); }

[[suspend]] void scenario() {
  Tracked items[] = {Tracked("a", make("for a").number()), Tracked("b", make("for b").number()), Tracked("c", value(1))};
  note(use({Tracked("d", make("for d").number()), Tracked("e", value(2))}));
  std::vector<Tracked> copies{Tracked("f", make("for f").number()), Tracked("g", value(3))};
  Record record{Tracked("h", make("for h").number()), Tracked("i", value(4))};
  std::array<Tracked, 2> wrapped{Tracked("j", make("for j").number()), Tracked("k", value(5))};
  Record records[] = {{Tracked("l", make("for l").number()), Tracked("m")}, {Tracked("n", make("for n").number()), Tracked("o", value(6))}};
}
