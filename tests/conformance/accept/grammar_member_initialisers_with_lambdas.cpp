// Suspend lambdas stand where suspend calls cannot: in initialisers, defaults and constructors.
// order: open
#include <array>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>
#include "probe.hpp"
using namespace probe;

template <class F> struct Stage { F run; };
template <class F> Stage(F) -> Stage<F>;
struct Service {
  static inline auto shared = [](int n) { return value(n) + 1; };
  static auto make_task(int n) { return [n] { return value(n); }; }
  Service() { auto unused = [this] { hop(); return size; }; size = sizeof unused > 0; }
  int size = 0;
};
constexpr auto constant = [](int n) { return value(n) * 2; };
template <class F> [[suspend]] int with_default(F function = constant) { return function(1); }
template <class... F> [[suspend]] int all(std::tuple<F...>& tasks) { return (std::get<F>(tasks)() + ...); }
template <class F, class G> auto compose(F f, G g) { return [=](auto&&... a) { return f(g(std::forward<decltype(a)>(a)...)); }; }

[[suspend]] void scenario() {
  note(Service::shared(1), Service::make_task(2)(), Service().size, constant(3), with_default<decltype(constant)>());
  static auto lasting = [] { return value(4); };
  Stage stage{[] { return make("staged"); }};
  note(lasting(), stage.run().name());
  std::vector<decltype(Service::make_task(0))> tasks;
  for (int i = 0; i < 3; ++i) tasks.push_back(Service::make_task(i));
  for (const auto& task : tasks) note(task());
  auto tuple = std::make_tuple([] { return value(1); }, [] { return 2; }, [n = 3]() mutable { return value(++n); });
  note(all(tuple));
  auto boxed = std::make_shared<decltype(lasting)>(lasting);
  std::optional<decltype(lasting)> maybe = lasting;
  note((*boxed)(), boxed->operator()(), maybe.value()(), std::move(lasting).operator()());
  const auto twice = [](int n) { return n * 2; };
  note(compose(twice, constant)(1), compose(constant, twice)(2), compose(twice, twice)(3));
  auto plain = compose(twice, twice);
  note([&] { return plain(4); }());
}
