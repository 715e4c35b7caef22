// References to scalars, temporaries, subobjects and converted values live across suspension.
// min-gcc: 9
#include <string>
#include <utility>
#include "probe.hpp"
using namespace probe;

struct Outer { Tracked inner; int array[2]; };
struct Derived : Tracked { Derived() : Tracked("derived") {} };
struct Converts { operator Tracked() const { return Tracked("converted"); } operator int&() const { static int n = 4; return n; } };
struct View { const Tracked& item; int&& number; };
[[suspend]] Outer outer() { return {make("inner"), {value(1), value(2)}}; }
[[suspend]] int&& expiring(int& n) { hop(); return std::move(n); }
template <class T> [[suspend]] int forward(T&& item) { auto&& same = std::forward<T>(item); T copy = std::forward<T>(item); hop(); return same + copy; }

[[suspend]] void scenario() {
  int n = 1;
  const long& widened = n;
  int&& literal = 5;
  const double& late = value(2);
  const Tracked& member = outer().inner;
  int&& element = outer().array[1];
  const Tracked& sliced = Derived();
  const Tracked& converted = Converts();
  int& through = Converts();
  const std::string& text = "text";
  auto&& cast = static_cast<const Tracked&>(make("cast"));
  int&& same = expiring(n);
  const int (&list)[2] = {value(3), 4};
  const auto& comma = (hop(), Tracked("comma"));
  View view{make("viewed"), 6};
  n = value(9);
  ++literal;
  note(widened, literal, late, member.name(), element, sliced.name(), converted.name(), through, text);
  note(cast.name(), same, list[0], comma.name(), view.item.name(), view.number);
  note(forward(n));
  note(forward(2));
}
