// typeid evaluates a polymorphic operand only; delete and destructor calls take any expression.
#include <new>
#include <typeinfo>
#include "probe.hpp"
using namespace probe;

struct Base { virtual ~Base() { note("~Base"); } };
struct Derived : Base { ~Derived() override { note("~Derived"); } };
[[suspend]] Base& object(Base& base) { hop(); return base; }
[[suspend]] Base* pointer(Base* base) { hop(); return base; }
[[suspend]] Tracked* several() { return new Tracked[2]{Tracked("a", value(1)), Tracked("b")}; }
[[suspend]] int* number(int* at) { hop(); return at; }

[[suspend]] void scenario() {
  Derived derived;
  note(typeid(object(derived)) == typeid(Derived));
  note(typeid(value(1)) == typeid(int));
  try {
    note(typeid(*pointer(nullptr)).name());
  } catch (const std::bad_typeid&) {
    note("bad typeid ", value(1));
  }
  Base base;
  try {
    [[maybe_unused]] Derived& wrong = dynamic_cast<Derived&>(object(base));
  } catch (const std::bad_cast&) {
    note("bad cast ", value(2));
  }
  if (auto* found = dynamic_cast<Derived*>(pointer(&derived))) note(found == &derived, value(3));
  delete[] several();
  using Int = int;
  int n = 0;
  number(&n)->~Int();
  delete pointer(nullptr);
}
