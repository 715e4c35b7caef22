// A named result with no move constructor is built in place, also in a template.
#include "probe.hpp"
using namespace probe;

template <class T>
struct Guard {
  T id;
  ~Guard() { note("release ", id); }
};
template <class T>
[[suspend]] auto acquire(T id) {
  Guard<T> guard{id};
  hop();
  return guard;
}
[[suspend]] void scenario() {
  auto first = acquire(1);
  auto second = acquire(2.5);
  note("in use");
}
