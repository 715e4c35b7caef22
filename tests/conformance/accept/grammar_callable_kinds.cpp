// A template calls whatever it is given: functions, pointers, members, wrappers and objects.
// order: open
#include <functional>
#include <memory>
#include <string>
#include "probe.hpp"
using namespace probe;

int plain(int n) { return n + 1; }
struct Functor { [[suspend]] int operator()(int n) const { return value(n); } };
struct Generic { template <class T> [[suspend]] T operator()(T n) { hop(); return n; } };
struct Surrogate { using Pointer = int (*)(int); operator Pointer() const { return plain; } };
struct Variadic { template <class... A> int operator()(A&&...) const { return sizeof...(A); } };
struct Ellipsis { int operator()(...) const { return 9; } };
struct Defaults { int operator()(std::string = "", int n = 7) const { return n; } int operator()(int n) const { return -n; } };
struct Anything { template <class... A> Anything(A...) {} };
struct Greedy { int operator()(Anything, int = 0) const { return 11; } };
struct Converted { int operator()(long, long = 5) const { return 12; } };
template <class F> [[suspend]] int call(F&& function) { return std::forward<F>(function)(2) + 100; }
template <class P> [[suspend]] int through(P pointer) { return (*pointer)(3) + pointer->operator()(4); }
struct Waits { [[suspend]] int get() { return value(1); } };
struct Ready { int get() { return 2; } };
struct Stored { std::function<int()> get = [] { return 3; }; };
struct Static { static int get() { return 4; } };
template <class T> [[suspend]] int get(T source) { return source.get() * 2; }
namespace a { struct A {}; [[suspend]] int visit(A) { return value(5); } }
namespace b { struct B {}; int visit(B) { return 6; } }
template <class T> [[suspend]] int by_lookup(T item) { return visit(item) + 1; }
template <class T> [[suspend]] int construct() { return T(3).get(); }

[[suspend]] void scenario() {
  note(call(plain), call(&plain), call(Functor()), call(Generic()), call(Surrogate()));
  note(call(Variadic()), call(Ellipsis()), call(Defaults()), call(Greedy()), call(Converted()));
  note(call(std::function<int(int)>(plain)), call(std::negate<>()), call(std::bind(plain, 5)));
  note(call([](auto... all) { return static_cast<int>(sizeof...(all)); }), call([](auto n) { return value(n); }));
  note(through(std::make_unique<Functor>()), through(std::make_shared<std::negate<int>>()));
  note(get(Waits()), get(Ready()), get(Stored()), get(Static()));
  note(by_lookup(a::A()), by_lookup(b::B()));
}
