// The mode attribute makes the variable 8 bits wide, so 0 is printed.
#include "probe.hpp"
using namespace probe;

[[suspend]] void scenario() {
  unsigned __attribute__((mode(QI))) counter = 255;
  hop();
  ++counter;
  note(+counter);
}
