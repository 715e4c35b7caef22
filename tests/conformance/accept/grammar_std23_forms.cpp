// std: c++2b
// order: open
// The C++23 syntax that GCC 12 knows.
#include <expected>
#include <string>
#include "probe.hpp"
using namespace probe;

struct Grid { int operator[](int row, int column) const { return row * 10 + column; } };
[[suspend]] std::expected<Tracked, int> open(bool ok) {
  if (!truth(ok)) return std::unexpected(value(4));
  return make("opened");
}
[[suspend]] Tracked pass_on(Tracked&& item) { hop(); return item; }

[[suspend]] void scenario() {
  note(Grid{}[value(1), value(2)]);
  note(auto(make("decayed")).name(), auto{value(3)});
  for (auto i = 0uz; i < 2uz; ++i) note(value(static_cast<int>(i)));
  if consteval { note("never"); } else { hop(); }
  if !consteval { note(value(1)); }
  note(open(true)->name(), open(false).error());
  note(pass_on(Tracked("passed")).name());
  auto bare = [n = 0] mutable -> int { return value(++n); };
  note(bare(), [] [[nodiscard]] () { return value(2); }());
  if (using Small = short; truth(sizeof(Small) == 2)) {
    Tracked local("local");
    if (truth(true)) goto end;
    hop();
  end:
  }
}
