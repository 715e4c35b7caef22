// Each way to initialise a variable, from a value that arrives late.
// order: open
#include <array>
#include <complex>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>
#include "probe.hpp"
using namespace probe;

struct Explicit { explicit Explicit(int number) : n(number) {} int n; };
struct Both {
  Both(int) { note("implicit"); }
  explicit Both(long) { note("explicit"); }
};
struct Base { int a; };
struct Aggregate : Base { int b; int c = b + 1; };

[[suspend]] void scenario() {
  int zero{}, braced{value(1)}, equals = {value(2)}, parens(value(3)), (wrapped) = value(4);
  auto list = {value(5), value(6)};
  auto single{value(7)};
  const auto& bound{make("bound")};
  Explicit direct(value(8)), listed{value(9)};
  Both copied = static_cast<long>(value(1));
  Both chosen(static_cast<long>(value(1)));
  Aggregate aggregate{{value(1)}, value(2)};
  std::pair deduced(value(1), 2.5);
  std::tuple several{value(1), make("in tuple"), std::string("s")};
  std::array fixed{value(1), value(2)};
  std::vector<int> sized(value(2), value(3)), filled{value(2), value(3)};
  std::map<int, std::string> table{{value(1), "one"}, {value(2), "two"}};
  std::optional<Tracked> maybe = make("maybe");
  std::complex<double> complex(value(1), value(2));
  long double wide = value(3) / 2.0L;
  decltype(nullptr) null = (hop(), nullptr);
  decltype(auto) reference = (hop(), (zero));
  unsigned char narrow = value(300);
  bool flag = value(2);
  alignas(32) short aligned = static_cast<short>(value(4));
  sized = {value(7), value(8), value(9)};
  braced = {value(10)};
  hop();
  reference = 11;
  note(zero, braced, equals, parens, wrapped, *list.begin(), single, bound.name(), direct.n, listed.n);
  note(aggregate.a, aggregate.c, deduced.second, std::get<1>(several).name(), fixed[1], sized.size());
  note(filled[0], table[2], maybe->name(), complex.imag(), wide, null == nullptr, narrow, flag, aligned);
  note(int{value(1)}, int(value(2)), Explicit{value(3)}.n, (long)value(4), std::string(value(2), 'x'));
}
