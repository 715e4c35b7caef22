// Every kind of scalar survives as a local, a parameter and a result.
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include "probe.hpp"
using namespace probe;

__extension__ using Huge = unsigned __int128;
using Lanes = int __attribute__((vector_size(16)));
enum Plain { zero, one };
enum class Tiny : std::uint8_t { top = 255 };
struct Holder { int member = 3; int get() const { return member; } };
struct Empty {};
template <class T> [[suspend]] T echo(T item) { T copy = item; hop(); return copy; }
[[suspend]] double many(char a, short b, int c, long d, float e, double f, bool g, char16_t h, wchar_t i, long long j,
                        unsigned k, signed char l, long double m, const char* n, Tiny o) {
  hop();
  return a + b + c + static_cast<double>(d) + e + f + g + h + i + static_cast<double>(j) + k + l + static_cast<double>(m) + *n + static_cast<int>(o);
}

[[suspend]] void scenario() {
  note(echo(true)); note(echo('c')); note(echo(-1.5F)); note(echo(2.5L)); note(echo(one)); note(echo(Tiny::top));
  note(echo(std::byte{7}));
  note(echo(nullptr) == nullptr);
  note(static_cast<int>(echo(Huge{1} << 100) >> 99));
  note(echo(Lanes{1, 2, 3, 4})[2]);
  note(Holder().*echo(&Holder::member));
  note((Holder().*echo(&Holder::get))());
  note(echo(std::complex<float>(1, 2)).imag());
  note(echo(std::numeric_limits<std::int64_t>::min()));
  echo(Empty());
  Lanes lanes = {1, 2, 3, 4};
  lanes[value(1)] = value(9);
  note(lanes[1]);
  note(many(1, 2, 3, 4, 5, 6, true, 8, 9, 10, 11, -12, 13, "n", Tiny::top));
}
