// Fix-its that replace a function pointer or a std::function by a type that can suspend.
#pragma once

#include "frontend/parse.h"

namespace fermata {

// Adds a note if `value` initializes or is assigned to something that the user declared with such a
// type. Returns whether it did.
bool suggest_wrapper_type(const ParsedUnit& unit, const clang::Expr& value);

}  // namespace fermata
