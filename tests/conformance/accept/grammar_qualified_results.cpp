// Results and parameters may be const or volatile, though expressions drop that.
#include <string>
#include "probe.hpp"
using namespace probe;

#pragma GCC diagnostic ignored "-Wignored-qualifiers"
enum class Level { low, high };
[[suspend]] const int waits() { return value(1) + 1; }
[[suspend]] const int forwards() { return waits(); }
[[suspend]] const int at_once() { return 3; }
[[suspend]] int unqualified() { return waits(); }
[[suspend]] const void nothing(bool early) { if (early) return; hop(); }
[[suspend]] char* const pointer(char* const at, volatile int offset) { hop(); return at + offset; }
[[suspend]] const Level level() { hop(); return Level::high; }
[[suspend]] const auto deduced() { hop(); return std::string("text"); }
[[suspend]] const Tracked object() { const Tracked local = make("local"); hop(); return local; }
[[suspend]] volatile int& shared(volatile int& cell) { hop(); return cell; }
template <class T> [[suspend]] const T generic(T item) { hop(); return item; }

[[suspend]] void scenario() {
  note(waits());
  note(forwards());
  note(at_once());
  note(unqualified());
  nothing(true);
  nothing(false);
  char text[] = "abc";
  note(pointer(text, 1));
  note(level());
  note(deduced());
  Tracked copy("copy");
  copy = object();
  volatile int cell = 1;
  shared(cell) = value(4);
  note(int{cell});
  note(generic(5));
  note([]() -> const long { return value(6); }());
}
