// A lambda reads a local constant without capturing it, while the function takes its address.
#include <algorithm>
#include "probe.hpp"
using namespace probe;

template <class T> [[suspend]] void read_size() {
  constexpr auto size = sizeof(T);
  hop();
  const auto get_next = [] { return size + 1; };
  note(get_next());
  note(std::min(size, sizeof(int)));
}
[[suspend]] void scenario() { read_size<short>(); }
