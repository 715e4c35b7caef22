// No statement can be placed between the operands of an asm statement.
#include "probe.hpp"

[[suspend]] void scenario() { asm volatile("" : : "r"(probe::value(1))); }  // error
