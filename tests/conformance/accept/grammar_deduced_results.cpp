// auto and decltype(auto) results: from locals, lambdas, parameters, members and recursion.
// order: open
#include <string>
#include <type_traits>
#include <utility>
#include <vector>
#include "probe.hpp"
using namespace probe;

struct Store {
  std::vector<int> items{1, 2};
  [[suspend]] auto& first() { hop(); return items[0]; }
  [[suspend]] decltype(auto) whole() { hop(); return (items); }
  [[suspend]] decltype(auto) copy() const { hop(); return items; }
  [[suspend]] auto* self() { hop(); return this; }
  [[suspend]] auto later();
  [[suspend]] static auto nothing() { hop(); }
};
auto Store::later() { auto n = first(); return std::to_string(n); }
[[suspend]] auto declared_first(int n);
auto declared_first(int n) { std::vector<int> all(value(n)); return all; }
[[suspend]] auto adder(int n) { const int base = value(n); return [base](int m) { return value(base + m); }; }
[[suspend]] auto plain_adder(int n) { hop(); return [n](auto m) { return n + m; }; }
[[suspend]] auto text(int n) { if (n == 0) return std::string(); return text(n - 1) + std::to_string(value(n)); }
[[suspend]] auto&& forwarded(std::string&& from) { hop(); return std::move(from); }
[[suspend]] auto pair() { enum Local { a, b }; hop(); return std::pair(b, make("second")); }
[[suspend]] auto discarded() { if constexpr (sizeof(int) == 1) { return 1; } else { Tracked local = make("kept"); return local; } }
[[suspend]] auto literal() { hop(); return "literal"; }
template <int N> [[suspend]] auto grow() { if constexpr (N == 0) return value(0); else return std::pair(grow<N - 1>(), N); }

[[suspend]] void scenario() {
  Store store;
  static_assert(std::is_same_v<decltype(store.whole()), std::vector<int>&> && std::is_same_v<decltype(store.copy()), std::vector<int>>);
  store.first() = 5;
  store.whole().push_back(3);
  store.nothing();
  note(store.self()->copy().size(), store.later(), declared_first(2).size(), adder(1)(2), plain_adder(1)(2.5));
  note(text(3), forwarded("moved"), pair().second.name(), discarded().name(), literal(), grow<2>().first.second);
}
