// __func__ and its relatives name the user's function, in templates, members and lambdas.
#include <cstring>
#include <string>
#include "probe.hpp"
using namespace probe;

const char* caller(const char* name = __builtin_FUNCTION()) { return name; }
int line(int at = __builtin_LINE()) { return at; }
[[suspend]] int waiting_line(int n, int at = __builtin_LINE()) { hop(); return at + n * 0; }
bool has(const char* text, const char* part) { return std::strstr(text, part) != nullptr; }
template <class T> [[suspend]] void generic(T) {
  hop();
  note(__func__, has(__PRETTY_FUNCTION__, "generic"), has(__PRETTY_FUNCTION__, "T = int"));
}
struct Thing {
  [[suspend]] void operator()() const { hop(); note(__func__, sizeof __func__); }
  [[suspend]] static void at_once() { note(__func__, __FUNCTION__, caller()); }
  [[suspend]] void forwards() { note(__func__); return hop(); }
};
[[suspend]] void scenario() {
  generic(1);
  Thing()();
  Thing::at_once();
  Thing().forwards();
  [] { hop(); note(__func__); }();
  static const std::string kept = __func__;
  const char* name = __func__;
  note(value(1) + line(), " ", caller(), name, kept);
  note(waiting_line(value(1)));
}
