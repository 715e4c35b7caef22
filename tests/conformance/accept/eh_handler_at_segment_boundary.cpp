// A try block grows the stack and its handler suspends, at each offset of a stack segment.
// inject: no
#include <array>
#include "probe.hpp"
using namespace probe;

[[suspend]] void fail_in_large_frame() {
  std::array<int, 1000> numbers{};
  if (numbers.back() == 0) throw 1;
  numbers.back() = value(1);
}

template <int Size>
[[suspend]] int catch_failure() {
  std::array<char, Size> padding{};
  padding.back() = static_cast<char>(value(2));
  try {
    fail_in_large_frame();
  } catch (int number) {
    return value(number) + value(padding.back());
  }
  return 0;
}

[[suspend]] int descend(int depth) {
  return depth == 0 ? catch_failure<8>() + catch_failure<264>() : descend(depth - 1) + 1;
}

[[suspend]] void scenario() {
  for (int depth = 0; depth < 80; ++depth) note(descend(depth));
}
