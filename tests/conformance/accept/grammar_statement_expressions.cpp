// GNU statement expressions, as error-handling macros use them.
// order: open
#include <optional>
#include <string>
#include "probe.hpp"
using namespace probe;

#pragma GCC diagnostic ignored "-Wpedantic"
#define TRY(expression) ({ auto result = (expression); if (!result) return std::nullopt; std::move(*result); })
#define LARGER(a, b) ({ const int x = (a), y = (b); x > y ? x : y; })
[[suspend]] std::optional<int> parse(int n) { if (truth(n < 0)) return std::nullopt; return n; }
[[suspend]] std::optional<Tracked> open(int n) { if (truth(n < 0)) return std::nullopt; return make("opened", n); }
std::optional<int> plain(int n) { return n < 0 ? std::nullopt : std::optional<int>(n); }

[[suspend]] std::optional<int> add(int a, int b, int c) {
  Pinned guard("guard");
  const int first = TRY(parse(a));
  Tracked file = TRY(open(b));
  auto third = TRY(plain(c));
  TRY(parse(1));
  return first + TRY(parse(file.number())) + value(third);
}

[[suspend]] void scenario() {
  note(add(1, 2, 3).value_or(-1));
  note(add(-1, 2, 3).value_or(-1));
  note(add(1, -2, 3).value_or(-1));
  note(add(1, 2, -3).value_or(-1));
  note(LARGER(value(1), value(2)) + LARGER(3, 4));
  for (int i = 0; i < 4; ++i) {
    const int n = ({ if (value(i) == 1) continue; if (i == 3) break; Tracked inner("inner"); value(i); });
    ({ hop(); note(n); });
  }
  note(value(0) ?: 2);
}
