// A constant stays a constant when something behind it suspends.
// order: open
#include <array>
#include <cstdarg>
#include <cstddef>
#include <cstdio>
#include <string>
#include "probe.hpp"
using namespace probe;

int pointer_or(const int* at, int fallback) { return at != nullptr ? *at : fallback; }
int overloaded(int (*function)(int), int n) { return function(n); }
int identity(int n) { return n; }
double identity(double n) { return n; }
template <class T> T generic(T n) { return n; }
int variadic(int count, ...) {
  va_list list;
  va_start(list, count);
  const double real = va_arg(list, double);
  const int whole = va_arg(list, int);
  va_end(list);
  return count + static_cast<int>(real) + whole;
}
struct Small { char a; unsigned char b; int c; };
struct Limits { static const int undefined = 4; enum { unnamed = 2 }; };
struct __attribute__((packed)) Packed { char tag; int number; };
[[suspend]] int takes(const int* at, int (*function)(int), Small small) { hop(); return pointer_or(at, function(small.c)); }

[[suspend]] void scenario() {
  note(pointer_or(0, value(1)), pointer_or(NULL, value(2)), pointer_or({}, value(3)));
  note(overloaded(identity, value(4)), overloaded(&identity, value(5)), overloaded(generic, value(6)));
  note(overloaded([](auto n) { return n + 1; }, value(7)));
  const int constant = 65;
  constexpr long wide = 66;
  Small small{constant, wide + 1, value(8)};
  float real = 1.5F;
  note(variadic(2, real, static_cast<char>(value(9))), small.a, small.b);
  note(takes(0, identity, {constant, sizeof(int), value(1)}));
  note(Limits::undefined + value(1), Limits::unnamed * value(2), (truth(true) ? Limits::undefined : constant) + value(1));
  std::array<int, constant> sized{};
  char text[16];
  std::snprintf(text, sizeof text, "%d-%s", value(1), std::to_string(value(2)).c_str());
  Packed packed{'a', value(1)};
  packed.number += value(2);
  note(text, sized.size(), offsetof(Small, c) + value(0), packed.number + value(1));
  switch (value(65)) { case constant: note("constant"); break; case wide: note("wide"); }
}
