// Packs expand in calls, lists, folds, captures and types, next to suspension points.
// order: open
#include <array>
#include <string>
#include <tuple>
#include <utility>
#include <vector>
#include "probe.hpp"
using namespace probe;

template <class... T> int count(T&&...) { return sizeof...(T); }
template <class T> [[suspend]] T echo(T item) { hop(); return item; }
template <class... T> [[suspend]] auto gather(T... items) { return std::tuple<T...>{echo(items)...}; }
template <class... F> [[suspend]] void run_all(F&&... functions) { (std::forward<F>(functions)(), ...); }
template <class... F> [[suspend]] bool until(F... functions) { return (... || functions()); }
template <class... T> [[suspend]] std::string join(const T&... items) { return (std::string() + ... + echo(std::string(items))); }
template <class... T> [[suspend]] int nested(T... items) { return count(count(value(items), items...)...) + ((value(items) * (items + ...)) + ...); }
template <class... T> [[suspend]] int sizes() { std::array<int, sizeof...(T)> all{value(sizeof(T))...}; return (echo(T{1}) + ... + all[0]); }
template <int... N> [[suspend]] void constants() { ((truth(N > 1) ? note(N) : hop()), ...); }
template <class F, class Tuple, std::size_t... I>
[[suspend]] decltype(auto) apply_at(F&& f, Tuple&& tuple, std::index_sequence<I...>) { return f(std::get<I>(std::forward<Tuple>(tuple))...); }
template <class... T> [[suspend]] void each_lambda(T&... items) { ([&] { items += value(1); }(), ...); }
template <class... T> [[suspend]] void assign(T&... items) { ((items = value(5)), ...); (items = ... = value(6)); }
template <class... T> [[suspend]] int captured(T... items) {
  int changing = 1;
  const auto closure = [before = changing, &link = changing, sum = (changing += (value(items) + ... + 0)),
                        kept = Tracked("kept", count(make("part", items)...))](int n) {
    return value(n) + before * 100 + link + sum + kept.number();
  };
  return closure(1) + closure(2);
}
template <class... Base> struct All : Base... { [[suspend]] int sum() { return (Base::get() + ...); } };
struct One { [[suspend]] int get() { return value(1); } };
struct Two { int get() { return 2; } };
template <class First, class... Rest> [[suspend]] int recurse(First first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) return value(first); else return value(first) + recurse(rest...);
}

[[suspend]] void scenario() {
  note(std::get<1>(gather(1, std::string("two"), 3.5)), std::tuple_size_v<decltype(gather())>);
  run_all();
  run_all([] { hop(); }, [] { note("plain"); }, [] { return make("dropped"); });
  note(until([] { return truth(false); }, [] { return true; }, [] { return truth(true); }), until());
  note(join("a", std::string("b")), join());
  note(nested(1, 2), nested(3), sizes<char, int>());
  constants<1, 2, 3>();
  note(captured(), captured(1, 2));
  note(apply_at([](int a, const std::string& b) { return b + std::to_string(value(a)); }, std::tuple(1, "b"), std::make_index_sequence<2>()));
  int a = 0;
  long b = 1;
  each_lambda(a, b);
  note(a, b);
  assign(a, b);
  note(a, b, All<One, Two>().sum(), recurse(1, 2, 3));
}
