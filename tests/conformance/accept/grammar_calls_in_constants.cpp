// A call in the arm that a constant's initialiser does not take is no suspension point.
#include <array>
#include "probe.hpp"
using namespace probe;

[[suspend]] int only_constants() {
  const int size = false ? value(1) : 2, twice = size * 2;
  return static_cast<int>(std::array<char, twice>().size());
}
template <bool Waits> [[suspend]] int either_way() {
  const int size = Waits ? value(3) : 4;
  hop();
  return size;
}
[[suspend]] void scenario() {
  const bool skipped = false && truth(true);
  const int* address = nullptr;
  const int kept = skipped ? value(5) : 6;
  address = &kept;
  hop();
  static_assert(kept == 6);
  note(skipped, *address, only_constants());
  note(either_way<true>());
  note(either_way<false>());
}
