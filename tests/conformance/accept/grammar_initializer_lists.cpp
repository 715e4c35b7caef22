// std::initializer_list named, nested, returned from and expanded into.
// order: open
#include <algorithm>
#include <initializer_list>
#include <map>
#include <string>
#include <vector>
#include "probe.hpp"
using namespace probe;

[[suspend]] int total(const std::initializer_list<std::string>& words) {
  int sum = 0;
  for (const auto& word : words) sum += value(static_cast<int>(word.size()));
  return sum;
}
[[suspend]] int nested(std::initializer_list<std::initializer_list<int>> rows) {
  hop();
  return *rows.begin()[1].begin();
}
template <class... T>
[[suspend]] void each(T... items) {
  (void)std::initializer_list<int>{(note(value(items)), 0)...};
  using Expand = int[];
  (void)Expand{0, (note(value(items)), 0)...};
  for (auto item : std::initializer_list<int>{items...}) note(value(item));
}
template <class T>
[[suspend]] T largest(T a, T b) { return std::max(std::initializer_list<T>{a, T(value(3)), b}); }

[[suspend]] void scenario() {
  note(total(std::initializer_list<std::string>{"a", "bc"}));
  note(total({std::string(value(2), 'x'), "y"}), total({}));
  note(nested({{1, 2}, {value(3), 4}}));
  auto kept = std::initializer_list<Tracked>{make("a"), Tracked("b")};
  for (const Tracked& item : std::initializer_list<Tracked>{Tracked("c"), make("d")}) note(item.name(), value(1));
  each();
  each(1, 2);
  note(largest(1, 2), largest(1.5, 4.5), std::min({value(2), value(1)}), kept.begin()->name());
  std::vector<std::vector<int>> rows{{value(1)}, {2, value(3)}};
  rows.push_back({value(4), value(5)});
  std::map<std::string, std::vector<Tracked>> groups;
  groups.insert({"key", {make("e")}});
  note(rows[2][1], groups["key"][0].name());
}
