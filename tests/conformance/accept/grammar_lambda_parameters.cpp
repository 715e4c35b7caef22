// Lambdas take their arguments as functions do: braces, null constants, references and defaults.
// order: open
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>
#include "probe.hpp"
using namespace probe;

struct Point { int x, y; };
struct Bits { int field : 4; };
int twice(int n) { return 2 * n; }
long twice(long n) { return 3 * n; }

[[suspend]] void scenario() {
  auto typed = [](Point point, const int* at, std::initializer_list<int> list, int (*function)(int)) {
    hop();
    return point.x + (at == nullptr) + static_cast<int>(list.size()) + function(1);
  };
  note(typed({1, 2}, 0, {}, twice));
  auto mixed = [](auto first, Point point, const int* at, int (*function)(int)) {
    hop();
    return first + point.y + (at == nullptr) + function(1);
  };
  note(mixed(1, {2, 3}, 0, twice));
  auto defaulted = [](const std::string& text = "default", std::vector<int> numbers = {1, 2}) {
    hop();
    return text + std::to_string(numbers.size());
  };
  note(defaulted(), defaulted("given"), defaulted({"braced"}, {1}));
  auto converted = [](auto n, const Tracked& item, const std::string& text) { hop(); return text + item.name() + std::to_string(n); };
  note(converted(1, Tracked("item"), "a text that is too long for the small buffer"));
  Bits bits{3};
  note([](auto n) { return value(n); }(bits.field));
  note([](auto owner) { hop(); return *owner; }(std::make_unique<int>(4)));
  note([](const auto& pinned) { hop(); return pinned.name(); }(Pinned("pinned")));
  note([](auto&& list) { hop(); return sizeof list; }("array"));
}
