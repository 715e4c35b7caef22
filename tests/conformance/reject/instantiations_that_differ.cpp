// One lowered body must suit all instantiations of a template.
#include <functional>
#include "probe.hpp"
using namespace probe;

struct Flag { bool operator&&(bool) const; };
template <class T> [[suspend]] bool test(T flag) { return flag && truth(true); }  // error

struct Shape { [[suspend]] virtual Shape* clone(); };
struct Circle : Shape { Circle* clone() override; };
struct Text { Text* clone(); };
template <class T> [[suspend]] void duplicate(T& item) { note(item.clone() != nullptr); hop(); }  // error

template <class... T> struct Overloaded : T... { using T::operator()...; };
template <class... T> Overloaded(T...) -> Overloaded<T...>;
template <class F, class A> [[suspend]] void visit(F& visitor, A argument) { visitor(argument); hop(); }  // error

[[suspend]] void scenario() {
  test(true);
  test(Flag{});
  Circle circle;
  Text text;
  duplicate(circle);
  duplicate(text);
  struct Local {};
  auto visitor = Overloaded{[](int number) { value(number); }, [](Local) {}};
  visit(visitor, 1);
  visit(visitor, Local{});
}
