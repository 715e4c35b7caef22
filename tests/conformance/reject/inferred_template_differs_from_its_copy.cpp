// A local type of the lowered copy is another type.
#include <memory>
#include "probe.hpp"
using namespace probe;

template <class Source> auto create_shape(Source source) {  // error
  struct Circle { int radius; };
  return std::make_shared<Circle>(Circle{source()});
}
[[suspend]] void scenario() {
  note(create_shape([] { return value(2); })->radius);
  }
