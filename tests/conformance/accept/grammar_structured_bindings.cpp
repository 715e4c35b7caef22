// Bindings to arrays, members, bit-fields and tuples, by value and by reference.
// order: open
#include <map>
#include <string>
#include <tuple>
#include <type_traits>
#include "probe.hpp"
using namespace probe;

struct Flags { unsigned low : 3; unsigned high : 5; };
struct Two { Tracked first; mutable int second; };
[[suspend]] Two two() { return {make("first"), value(2)}; }
[[suspend]] std::tuple<int&, Tracked> mixed(int& n) { return {n, make("element")}; }
template <class T> [[suspend]] int sum(T item) {
  auto& [a, b] = item;
  hop();
  const auto [c, d] = item;
  return value(a + b) + c + d;
}

[[suspend]] void scenario() {
  int numbers[2] = {1, 2};
  auto [a, b] = numbers;
  auto [e, f]{numbers};
  auto& [c, d]{numbers};
  const auto& [first, second] = two();
  auto&& [low, high](Flags{static_cast<unsigned>(value(1)), 2});
  auto [reference, element] = mixed(a);
  static_assert(std::is_same_v<decltype(reference), int&> && std::is_same_v<decltype(first), const Tracked>);
  c = value(5);
  second += value(1);
  high = static_cast<unsigned>(value(9));
  reference = value(7);
  std::map<int, std::string> table;
  if (auto [where, added] = table.emplace(value(1), "one"); truth(added)) note(where->second);
  std::tie(b, std::ignore) = std::pair(value(8), value(9));
  note(a, b, e, f, numbers[0], d, first.name(), second, +low, +high, element.name());
  note(sum(std::pair(1, 2)), sum(Flags{3, 4}), sum(std::tuple(5, 6)));
}
