// std: c++20
// order: open
// C++20 syntax around suspension points.
#include <compare>
#include <concepts>
#include <ranges>
#include <span>
#include <string>
#include <vector>
#include "probe.hpp"
using namespace probe;

struct Options { int width = 1; Tracked name{"default"}; int height = width + 1; };
struct Point { int x, y; auto operator<=>(const Point&) const = default; };
template <class T> concept Waitable = requires(T t) { { t.wait() } -> std::same_as<int>; };
struct Gate { [[suspend]] int wait() { return value(1); } };
[[suspend]] int await(Waitable auto&& thing) { return thing.wait(); }
[[suspend]] int await(std::integral auto n) { return value(n); }
template <class T> requires std::floating_point<T> [[suspend]] int await(T) { return value(-1); }
template <class T> struct Box {
  [[suspend]] int get() requires std::integral<T> { return value(1); }
  [[suspend]] int get() requires (!std::integral<T>) { return value(2); }
};
[[suspend]] std::integral auto constrained() { return value(3); }
consteval int square(int n) { return n * n; }
template <class... T> [[suspend]] int moved(T... items) {
  return [... kept = std::move(items)] { return (value(kept.number()) + ...); }();
}
template <auto F> [[suspend]] int through() { return F(2); }

[[suspend]] void scenario() {
  Options options{.width = value(2), .name = make("given")};
  Options partial{.height = value(7)};
  Point parens(value(1), value(2));
  int array[](value(1), value(2));
  note(options.height, partial.name.name(), parens < Point{value(1), value(3)}, array[1]);
  note((value(1) <=> value(2)) < 0, Point{value(1), 2} != parens);
  note(await(Gate{}), await(4), await(1.5), Box<int>().get(), Box<float>().get(), constrained());
  std::integral auto count = value(square(2));
  static constinit int lasting = 1;
  for (std::vector<int> numbers{1, 2, 3, 4}; int n : numbers | std::views::filter([](int m) { return m % 2 == 0; })) {
    if (truth(n > 2)) [[likely]] { note(n); } else [[unlikely]] { hop(); }
  }
  auto [x, y] = Point{value(5), value(6)};
  note([x, &y] { return value(x) + y; }(), count, lasting, moved(Tracked("a", 1), Tracked("b", 2)));
  switch (value(1)) { [[likely]] case 1: hop(); break; [[unlikely]] default: break; }
  using Stateless = decltype([](int n) { return n + 1; });
  note(Stateless{}(value(1)), through<[](int n) { return n * 2; }>());
  auto waits = [](int n) { return value(n); };
  decltype(waits) another;
  another = waits;
  note(another(3), []<class T>(std::span<T> items) { return value(items[0]); }(std::span<int>(array)));
  char8_t letter = static_cast<char8_t>(value(97));
  hop();
  note(static_cast<int>(letter));
}
