// Constants stay constants: as template arguments, bounds and cases, and through their address.
#include <array>
#include <string_view>
#include "probe.hpp"
using namespace probe;

struct Config { int size; constexpr int twice() const { return size * 2; } };
template <int N> int fixed() { return N; }
template <const int* P> int pointed() { return *P; }
const int* kept = nullptr;
[[suspend]] int recursive(int depth) {
  const int local = 5;
  const int* before = kept;
  kept = &local;
  if (depth > 0) recursive(depth - 1);
  hop();
  return local + (before != nullptr);
}
[[suspend]] void scenario() {
  constexpr Config config{2};
  constexpr std::string_view text = "text";
  constexpr int table[] = {1, 2, 3};
  constexpr auto square = [](int n) { return n * n; };
  static constexpr int lasting = 9;
  const int derived = config.twice() + table[1], late = value(1), after = 3;
  const auto& alias = lasting;
  enum { count = derived };
  const Config* address = &config;
  hop();
  std::array<int, square(after)> numbers{};
  hop();
  static_assert(text.size() == 4 && count == 6);
  note(fixed<derived>(), fixed<config.size>(), pointed<&lasting>(), numbers.size(), table[value(2)], late, alias, address == &config);
  note([&] { return fixed<after>() + value(config.size); }(), [] { return derived; }(), std::string(text));
  kept = nullptr;
  note(recursive(1));
}
