// Every kind of declaration that a block may hold, with suspension points around it.
#include <string>
#include <vector>
#include "probe.hpp"
using namespace probe;

namespace deep::er { int hidden = 4; int helper(int n) { return n + 1; } }
int global_counter = 7;

[[suspend]] void scenario() {
  hop();
  typedef unsigned long Count, *CountPointer;
  using Names = std::vector<std::string>;
  namespace inner = deep::er;
  using inner::helper;
  using namespace inner;
  static_assert(sizeof(Count) >= 4, "wide enough");
  enum Colour { red, green = 5 } colour = static_cast<Colour>(value(5));
  enum class Mode : char { on, off };
  struct Pair { int first, second; int sum() const { return first + second; } } pair{value(1), value(2)}, *pointer = &pair;
  struct { int only; } unnamed = {value(3)};
  union { int as_int; unsigned as_unsigned; };
  extern int global_counter;
  int later(int);
  static int calls = 0;
  static const Tracked lasting("lasting", 1);
  thread_local std::string per_thread(size_t{20}, 't');
  constexpr int size = 2 + 1;
  const int bound = size * 2;
  int numbers[bound] = {};
  Count count = value(9);
  CountPointer where = &count;
  as_int = value(6);
  Names names(value(2), "n");
  [[maybe_unused]] Mode mode = truth(true) ? Mode::on : Mode::off;
  asm volatile("" ::: "memory");
  ;
  hop();
  struct Local {
    static int limit() { return bound + size; }
  };
  calls = 0;
  note(colour, red, pointer->sum(), unnamed.only, as_int, global_counter, later(calls), per_thread);
  note(helper(hidden), *where, names.size(), numbers[bound - 1], Local::limit(), lasting.name());
}
int later(int n) { return n - 1; }
