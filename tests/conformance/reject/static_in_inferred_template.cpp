// One call reaches both a plain instantiation and one that suspends.
#include "probe.hpp"
using namespace probe;

template <class Callable>
int count_calls(Callable callable) {
  static int call_count = 0;  // error
  return callable() + ++call_count;
}
template <class Callable>
[[suspend]] int forward_call(Callable callable) { return count_calls(callable); }

int get_one() { return 1; }
[[suspend]] void scenario() {
  note(forward_call(&get_one));
  note(forward_call([] { return value(1); }));
}
