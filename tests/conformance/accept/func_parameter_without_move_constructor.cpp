// A parameter that the caller builds keeps its declared type in signatures and instantiations.
// inject: no
#include "probe.hpp"
using namespace probe;

struct Copyable {
  Copyable(int id) : id(id) { note("construct ", id); }
  Copyable(const Copyable& other) : id(other.id + 100) { note("copy ", other.id); }
  ~Copyable() { note("destroy ", id); }
  int id;
};
[[suspend]] auto echo(Copyable item) -> decltype(item) { hop(); return item; }
[[suspend]] auto echo_const(const Copyable item) -> decltype(item) { hop(); return item; }
[[suspend]] decltype(auto) echo_deduced(Copyable item) { hop(); return item; }
[[suspend]] decltype(auto) echo_at_once(Copyable item) { return item; }
template <class T> [[suspend]] auto echo_any(T item) -> decltype(item) { hop(); return item; }
[[suspend]] bool is_null(Copyable item, decltype(item)* other) { hop(); return other == nullptr; }
template <class T> [[suspend]] int get_size(T item, int extra) { hop(); return sizeof item + extra; }
template int get_size<long>(const long item, int);
template int get_size(Copyable, int);
[[suspend]] Copyable create() { hop(); return Copyable(5); }

[[suspend]] void scenario() {
  Copyable original(1);
  { Copyable result = echo(original); note(result.id); }
  { Copyable result = echo_const(original); note(result.id); }
  { Copyable result = echo_deduced(original); note(result.id); }
  { const Copyable& result = echo_at_once(original); note(result.id); }
  { Copyable result = echo_any(original); note(result.id); }
  const auto echo_generic = [](auto item) -> decltype(item) { hop(); return item; };
  { Copyable result = echo_generic(original); note(result.id); }
  const bool was_null = is_null(original, nullptr);
  note(was_null);
  note(get_size(1L, 1));
  const int size = get_size(original, 2);
  note(size);
  (void)create();
}
