// A pack next to a suspension point is unrolled, which needs a name for each element.
// std: c++20
#include "probe.hpp"
using namespace probe;

template <class... A> [[suspend]] auto bind_all(A... items) {
  return [... kept = value(items)] { return (0 + ... + kept); };  // error
}
template <class> struct Box { static constexpr int size = 1; };
template <template <class> class... Templates> [[suspend]] void measure() {
  note(value(Templates<int>::size)...);  // error
}
struct References { const Tracked& first; const Tracked& second = first; };
template <class... A> [[suspend]] void extend(A... items) {
  References references{make("item", items)...};  // error
  hop();
}
template <class F, class... A> struct Bundle { Bundle(F, A...); };
template <class... A> [[suspend]] void bundle(A... items) {
  Bundle bundle([] {}, value(items)...);  // error
  hop();
}

[[suspend]] void scenario() {
  bind_all(1);
  measure<Box>();
  extend(1);
  extend(1, 2);
  bundle(1);
  bundle(1, 2);
}
