// A lambda that copies *this leaves the function around it with the original object.
#include "probe.hpp"
using namespace probe;

struct Counter {
  int n = 0;
  [[suspend]] int waits() {
    n += value(1);
    auto snapshot = [*this] { return n; };
    n += value(2);
    return snapshot();
  }
  [[suspend]] int at_once() {
    auto snapshot = [*this] { return value(n); };
    static_cast<void>(snapshot);
    return ++n;
  }
};
[[suspend]] void scenario() {
  Counter counter;
  note(counter.waits());
  note(counter.at_once());
  note(counter.n);
}
