// throw as an operand, with operands that suspend, and every form of handler.
#include <stdexcept>
#include <string>
#include "probe.hpp"
using namespace probe;

[[suspend]] int checked(int n) { return truth(n >= 0) ? value(n) : throw std::range_error(std::to_string(value(n))); }
[[suspend]] const Tracked& keep(const Tracked& item, bool ok) { return truth(!ok) ? throw value(1) : item; }
[[suspend]] void rethrow() { hop(); throw; }
struct Guarded {
  [[suspend]] int run(Tracked argument) try {
    Pinned local("local");
    throw make("thrown", argument.number());
  } catch (Tracked& caught) {
    hop();
    return caught.number() + argument.number();
  }
};
void function() {}

[[suspend]] void scenario() {
  try { note(checked(1)); note(checked(-1)); } catch (const std::exception& error) { hop(); note(error.what()); }
  Tracked item("item");
  try { note(&keep(item, true) == &item); keep(item, false); } catch (int n) { note(value(n), n); }
  try { truth(true) && (throw "text", true); } catch (const char* text) { hop(); note(text); }
  try { throw function; } catch (void (*thrown)()) { hop(); note(thrown == function); }
  try { throw nullptr; } catch (int* thrown) { hop(); note(thrown == nullptr); }
  try { try { throw 2.5; } catch (...) { rethrow(); } } catch (double& real) { real += value(1); hop(); note(real); }
  const int sum = Guarded().run(Tracked("argument", 2));
  note(sum);
}
