// A destructor may throw: at the end of a scope, of a full expression, and after a result is built.
#include <exception>
#include "probe.hpp"
using namespace probe;

struct Bomb {
  bool armed;
  ~Bomb() noexcept(false) { note("bomb ", std::uncaught_exceptions()); if (armed && std::uncaught_exceptions() == 0) throw 7; }
  int get() const { return 1; }
};
[[suspend]] int scope() { Pinned outer("outer"); { Bomb bomb{true}; Pinned inner("inner"); hop(); } return value(1); }
[[suspend]] int temporary() { Pinned outer("outer"); int n = Bomb{true}.get() + make("later").number(); return value(n); }
[[suspend]] int retried() {
  for (int i = 0;; ++i) {
    try { Bomb bomb{i == 0}; return value(i); } catch (int) { hop(); }
  }
}
[[suspend]] void in_loop() { for (int i = 0; i < 2; ++i) { Bomb bomb{i == 1}; if (truth(true)) continue; } }
[[suspend]] void in_handler() { try { throw 1.5; } catch (double) { Bomb bomb{true}; hop(); } }

[[suspend]] void scenario() {
  try { scope(); } catch (int n) { note(n); }
  try { temporary(); } catch (int n) { note(n); }
  note(retried());
  try { in_loop(); } catch (int n) { note(n); }
  try { in_handler(); } catch (int n) { note(n, std::current_exception() != nullptr); }
  note(std::current_exception() == nullptr);
}
