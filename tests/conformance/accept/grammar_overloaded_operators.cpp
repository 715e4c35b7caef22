// Overloaded operators keep the order of the built-in ones, and lose their short circuit.
// order: open
#include <initializer_list>
#include "probe.hpp"
using namespace probe;

struct Number {
  Tracked trace;
  int n;
  Number(int number) : trace("number", number), n(number) {}
  Number operator&&(const Number& other) const { return n && other.n; }
  Number operator||(const Number& other) const { return n || other.n; }
  Number operator,(const Number& other) const { note("comma"); return other.n; }
  Number operator<<(const Number& other) const { return n << other.n; }
  Number operator[](std::initializer_list<int> list) const { return *list.begin() + n; }
  Number operator->*(int other) const { return n * other; }
  Number operator-() const { return -n; }
  Number operator++(int) { return n++; }
  Number& operator+=(const Number& other) { n += other.n; return *this; }
  const Number* operator->() const { note("arrow"); return this; }
  int operator&() const { return 77; }
  int operator()(int a, int b = 3) const { return n + a + b; }
};
[[suspend]] Number number(int n) { return value(n); }
[[suspend]] Number& same(Number& object) { hop(); return object; }
constexpr int operator""_k(unsigned long long n) { return static_cast<int>(n) * 1000; }

[[suspend]] void scenario() {
  note((number(0) && number(1)).n);
  note((number(1) || number(0)).n);
  note((number(1), number(2)).n);
  note((number(1) << number(2) << value(1)).n);
  note(number(1)[{value(2), value(3)}].n);
  note((number(2)->*value(4)).n);
  note((-number(3))->n);
  Number local = 5;
  note(same(local)++.n);
  same(local) += number(2);
  note(&same(local), local.n);
  note(number(1)(value(2)) + 2_k);
  note(local.operator()(value(1), value(2)));
}
