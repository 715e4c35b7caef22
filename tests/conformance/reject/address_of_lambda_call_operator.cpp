// Only an unevaluated operand may name the call operator of a suspend lambda.
#include "probe.hpp"
using namespace probe;

[[suspend]] void scenario() {
  auto one = [](int n) { return value(n); };
  auto member = &decltype(one)::operator();  // error
  note((one.*member)(1));
}
