// Declarations whose meaning a frame cannot keep.
#include <tuple>
#include "probe.hpp"
using namespace probe;

void close_descriptor(int*);
[[suspend]] int read_file() {
  __attribute__((cleanup(close_descriptor))) int descriptor = 7;  // error
  return value(descriptor);
}

using Numbers = int[];
struct Cache { mutable int hit_count = 0; };
struct Pair { int first, second; };
struct Custom { template <std::size_t> int get() const { return 1; } };
template <> struct std::tuple_size<Custom> { static constexpr std::size_t value = 2; };
template <std::size_t Index> struct std::tuple_element<Index, Custom> { using type = int; };
template <class T> [[suspend]] void unpack(T pair) {
  auto [first, second] = pair;  // error
  note(value(first), second);
}
template <class T> [[suspend]] void bind() {
  T number = 1L;  // error
  note(value(number));
}

[[suspend]] void scenario() {
  union { int low : 4; int whole; };  // error
  Numbers numbers = {1, 2};  // error
  constexpr Cache cache{};
  auto read = [cache] { return cache.hit_count; };  // error
  unpack(Pair{});
  unpack(Custom{});
  bind<int>();
  bind<const int&>();
}
