// Each call has its own constants, which constant expressions can still read.
#include <array>
#include <type_traits>
#include "probe.hpp"
using namespace probe;

[[suspend]] void recurse(const int* outer, int depth) {
  const int marker = 5;
  constexpr std::array<int, 2> table{3, 4};
  const int* const address = &marker;
  hop();
  std::array<char, table[1] + marker> buffer{};
  auto read = [&table, marker] { return table.at(0) + marker; };
  note(outer == address, *address, buffer.size(), read());
  if (depth > 0) recurse(address, depth - 1);
}

template <class Flag>
[[suspend]] void select(Flag flag, std::array<int, 3> numbers) {
  hop();
  if constexpr (flag) note(std::integral_constant<std::size_t, numbers.size()>::value);
  note(numbers[0]);
}

[[suspend]] void scenario() {
  recurse(nullptr, 1);
  select(std::true_type(), {1, 2, 3});
}
