// The grammar of random suspend programs. A program must print the same on every compiler, so:
//
// - Numbers are `unsigned`, which cannot overflow, and every loop counts its turns.
// - Where C++ leaves the order of operands open, a $number stands beside $constant operands only,
//   and a $tracing beside $reading ones.
// - A traced by-value parameter is moved from at once, because its end is then silent.
// - An object is returned only by move, which is as silent as the elision of that move.
#pragma once

#include "grammar.hpp"

namespace fermata::generator {

Rules expression_rules();
Rules statement_rules();
Rules function_rules();

}  // namespace fermata::generator
