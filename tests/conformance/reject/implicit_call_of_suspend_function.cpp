// No call is written out, so there is nowhere to suspend.
#include <utility>
#include "probe.hpp"
using namespace probe;

struct Row {
  template <std::size_t Index> [[suspend]] int get() const { return value(Index); }
};
template <> struct std::tuple_size<Row> { static constexpr std::size_t value = 1; };
template <> struct std::tuple_element<0, Row> { using type = int; };
[[suspend]] void scenario() {
  const auto [first] = Row();  // error
  note(first);
}
