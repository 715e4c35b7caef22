// A default argument keeps its lookup, and its temporaries live to the end of the full expression.
#include <chrono>
#include <string>
#include "probe.hpp"
using namespace probe;

namespace units {
struct Length { int millimetres; };
}
namespace arithmetic {
units::Length operator+(units::Length left, long right) { return {left.millimetres + int(right)}; }
}
namespace net {
using namespace arithmetic;
using namespace std::string_literals;
const Tracked& identity(const Tracked& item) { return item; }
struct View { const Tracked& item; };
[[suspend]] void measure(const units::Length& length = units::Length{1} + 2) { hop(); note(length.millimetres); }
[[suspend]] void greet(const std::string& text = "a text beyond the small buffer"s) { hop(); note(text); }
[[suspend]] void inspect(const char* name = identity(Tracked("nested")).name()) { hop(); note(name); }
}  // namespace net
units::Length operator+(units::Length, int) { return {-1}; }

[[suspend]] void scenario() {
  net::measure();
  net::greet();
  net::inspect();
}
