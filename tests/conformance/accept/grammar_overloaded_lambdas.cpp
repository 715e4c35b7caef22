// A class that inherits call operators picks among suspend and plain lambdas as C++ would.
#include <string>
#include <type_traits>
#include "probe.hpp"
using namespace probe;

template <class... F> struct Overloaded : F... { using F::operator()...; };
template <class... F> Overloaded(F...) -> Overloaded<F...>;
template <class F, class T>
[[suspend]] int visit(F& visitor, T item) { return visitor(item) + 100; }

[[suspend]] void scenario() {
  auto visitor = Overloaded{
      [](int n) { return value(n); },
      [](double) { note("plain double"); return 2; },
      [](const std::string& text) { hop(); return static_cast<int>(text.size()); },
      [](auto* pointer) { hop(); return static_cast<int>(sizeof *pointer); },
      [](auto other) { hop(); note("fallback"); return static_cast<int>(sizeof other); }};
  short small = 1;
  note(visitor(1));
  note(visitor(2.5));
  note(visitor(std::string("abc")));
  note(visitor(&small));
  note(visitor('c'));
  note(visit(visitor, 1));
  note(visit(visitor, 2.5));
  note(visit(visitor, &small));
  note(visit(visitor, small));
}
