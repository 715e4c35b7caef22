// One call reaches a plain and a suspending instantiation. The plain one neither moves its
// parameter nor destroys it early.
#include "probe.hpp"
using namespace probe;

struct Remote {
  Tracked name{"remote"};
  [[suspend]] int get() { return value(1); }
};
struct Local {
  Pinned name{"local"};
  int get() { return 3; }
};
template <class Source>
int read(Source source) { return source.get(); }
template <class Source>
[[suspend]] void print() { note(read(Source{})); }

[[suspend]] void scenario() {
  print<Remote>();
  print<Local>();
}
