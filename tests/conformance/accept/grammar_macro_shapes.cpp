// Macros that open and close statements, paste names, repeat their argument or hide a whole function.
// order: open
#include <cassert>
#include <string>
#include "probe.hpp"
using namespace probe;

#define REPEAT(n) for (int turn_ = 0; turn_ < (n); ++turn_)
#define BEGIN_GUARDED try { Pinned guard("guard");
#define END_GUARDED } catch (int code) { note("caught ", value(code)); }
#define TWICE(statement) do { statement; statement; } while (0)
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CAT2(a, b) a##b
#define CAT(a, b) CAT2(a, b)
#define DEFER(code) Defer CAT(defer_, __LINE__){[&] { code; }}
#define SHOW(...) note(#__VA_ARGS__, " = ", (__VA_ARGS__), " at ", __LINE__, " in ", __func__)
#define EMPTY
#define OPEN (
#define CALL value
#define COLOURS(X) X(red, 1) X(green, 2)
#define DEFINE(name, n) [[suspend]] int get_##name() { return value(n) + n; }
#define CASE(name, n) case n: note(#name, get_##name()); break;
#define QUIET(statement) _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wunused-variable\"") statement _Pragma("GCC diagnostic pop")
#define LAMBDA(expression) [&](auto it) { return expression; }
#define RETURNS(...) noexcept(noexcept(__VA_ARGS__)) -> decltype(__VA_ARGS__) { return __VA_ARGS__; }
template <class F> struct Defer { F run; ~Defer() { run(); } };
template <class F> Defer(F) -> Defer<F>;
COLOURS(DEFINE)
int self = 3;
#define self (self + 1)
template <class T> [[suspend]] auto wrapped(T n) RETURNS(value(n) + 1)

[[suspend]] void scenario() {
  REPEAT(value(2)) REPEAT(1) hop();
  BEGIN_GUARDED
    throw value(3);
  END_GUARDED
  TWICE({ Tracked item = make("twice"); hop(); });
  note(MAX(value(1), MAX(value(2), 0)));
  int n = 1;
  DEFER(note("deferred ", n));
  SHOW(n += value(1), std::string("a,\"b\"").size());
  note(CALL OPEN 4 EMPTY) EMPTY, CAT(val, ue)(self));
  switch (value(2)) { COLOURS(CASE) }
  QUIET(int unused = value(1);)
  note(LAMBDA(value(it) + n)(2), wrapped(2));
  assert(truth(true) && "message");
  note(value(1
#if 0
     + hop()
#else
     + 2
#endif
     ), __LINE__);
#define LOCAL 5
  note(value(LOCAL));
#undef LOCAL
#line 500 "other.cpp"
  note(value(__LINE__), __FILE__);
}
