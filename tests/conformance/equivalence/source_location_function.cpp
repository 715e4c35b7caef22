// std::source_location names the declared function, however the call reaches it.
// std: c++20
#include <source_location>
#include "probe.hpp"
using namespace probe;
using Location = std::source_location;

void log(int number, Location location = Location::current()) { note(number, location.function_name(), location.line()); }
struct Format {
  Format(const char* text, Location location = Location::current()) : text(text), location(location) {}
  const char* text;
  Location location;
};
void print(Format format, int number) { note(format.text, format.location.function_name(), number); }
[[suspend]] void trace(const Format& format) { hop(); note(format.location.function_name()); }
struct Span {
  Span(Location location = Location::current()) { note(location.function_name()); }
};

[[suspend]] int load(int key) {
  constexpr Location constant = Location::current();
  Span span;
  log(value(key));
  print("converted", value(1));
  trace("kept");
  note(constant.function_name(), constant.line(), __func__, __builtin_FUNCTION());
  return key;
}
[[suspend]] void scenario() { note(load(1)); }
