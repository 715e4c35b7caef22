// Every kind of capture, in lambdas that suspend, in members and in templates.
// order: open
#include <memory>
#include <utility>
#include "probe.hpp"
using namespace probe;

struct Widget {
  Tracked part{"part", 2};
  [[suspend]] int get() const { return value(part.number()); }
  [[suspend]] int by_pointer() { return [this] { return get() + this->part.number(); }(); }
  [[suspend]] int by_copy() { return [*this]() mutable { part = make("new", 5); return get(); }(); }
  [[suspend]] int by_default(int n) { return [&, n] { return [=] { return get() + n; }(); }(); }
  auto returned(int n) const { return [this, n](int m) { return get() + n + m; }; }
};
template <class... T>
[[suspend]] int of_pack(T... items) {
  auto sum = [items...] { return (value(items) + ... + 0); };
  auto count = [&items...] { hop(); return sizeof...(items); };
  hop();
  return sum() + static_cast<int>(count());
}
auto at_namespace_scope = [](int n) { return value(n) + 1; };
template <class T> const auto variable_template = [](T n) { hop(); return n; };

[[suspend]] void scenario() {
  Widget widget;
  note(widget.by_pointer());
  note(widget.by_copy());
  note(widget.by_default(3));
  note(widget.returned(1)(2));
  note(of_pack());
  note(of_pack(1, 2));
  int numbers[] = {1, 2, 3};
  const int constant = 4;
  constexpr double ratio = 0.5;
  int changing = 1;
  int& reference = changing;
  auto copies = [numbers, reference, &alias = changing, owner = std::make_unique<int>(value(6))] {
    hop();
    return numbers[1] + reference + alias + *owner + constant;
  };
  auto implicit = [=]() mutable noexcept(false) -> double { hop(); return ++changing * ratio; };
  changing = value(10);
  note(copies());
  auto moved = std::move(copies);
  auto copied = implicit;
  note(moved(), implicit(), implicit(), copied());
  note(at_namespace_scope(1), variable_template<long>(2));
  auto curried = [](int a) { return [a](int b) { hop(); return [a, b](int c) { return value(a + b + c); }; }; };
  note(curried(1)(2)(3));
  note([](int a, int b = 2) { return value(a + b); }(1));
  note([](auto... all) { return (0 + ... + value(all)); }(1, 2, 3));
  note([]() -> auto& { hop(); static int n = 3; return n; }());
}
