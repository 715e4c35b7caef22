// A dependent call converts its arguments to types that the template has never heard of.
// order: open
#include <string>
#include <string_view>
#include "probe.hpp"
using namespace probe;

template <class F, class... A>
[[suspend]] int call(F function, A... arguments) { return function(arguments...) + 1; }
template <class Sink>
[[suspend]] void feed(Sink& sink) {
  sink.take("literal");
  sink.take(value(3));
  sink.both({value(1), value(2)});
  
}

struct Late {
  Late(int n) : trace("late", n) {}
  Late(const char* text) : trace(text) {}
  Late(int a, int b) : trace("pair", a + b) {}
  Tracked trace;
};
struct Other {
  Other(int n) : trace("other", n) {}
  Other(const char* text) : trace(text, 1) {}
  Other(int a, int b) : trace("other pair", a * b) {}
  Tracked trace;
};
template <class Item>
struct Sink {
  [[suspend]] void take(const Item& item) { hop(); note(item.trace.name(), item.trace.number()); }
  [[suspend]] void both(Item&& item) { hop(); note(item.trace.number()); }
  
};

[[suspend]] void scenario() {
  note(call([](const Late& late) { hop(); return late.trace.number(); }, 4));
  note(call([](const Other& other) { hop(); return other.trace.number(); }, 5));
  note(call([](const std::string& text, const long& n) { hop(); return static_cast<int>(text.size() + n); }, "abc", 2));
  note(call([](std::string_view text) { hop(); return static_cast<int>(text.size()); }, "abcd"));
  note(call([](const Other& other) { return other.trace.number(); }, 6));
  note(call([](auto&& same) { hop(); return same; }, 7));
  note(call(+[](const Late& late) { return late.trace.number(); }, "pointer"));
  Sink<Late> first;
  feed(first);
  Sink<Other> second;
  feed(second);
}
