# A header's lambda that another file may leave as it is must keep its layout and its statics.
cat >shared.hpp <<'CPP'
struct Local { int read() const; };
struct Remote { [[suspend]] int read() const; };
template <class Source> auto count_reads(Source source) {
  return [source] { static int count = 0; return source.read() + ++count; };
}
template <class Source> auto add_sizes(Source source, int first, int second) {
  return [=] { if constexpr (sizeof(Source::read_twice) != 1) return first + source.read(); else return second + source.read(); };
}
struct Narrow : Local { static char read_twice; };
struct Wide : Remote { static int read_twice; };
template <class Source> auto scale(Source source) {
  return [source](auto factor, const int* offset) { return source.read() * factor + (offset ? *offset : 0); };
}
template <class Source> [[suspend]] int count_calls(Source source) {
  static struct { int count; } state;
  return source.read() + ++state.count;
}
CPP
cat >main.cpp <<'CPP'
#include "shared.hpp"
[[suspend]] int run() {
  return count_reads(Local{})() + count_reads(Remote{})() + add_sizes(Narrow{}, 1, 2)() +
         add_sizes(Wide{}, 1, 2)() + scale(Remote{})(1, 0) + count_calls(Remote{});
}
CPP
fermata main.cpp -o out.cpp
