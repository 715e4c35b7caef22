// A variable in the frame is named through a reference, which no constant expression may use.
#pragma once

#include "lower/context.h"

namespace fermata {

// Whether the variable is a constant that constant expressions may read.
bool is_constant_variable(const clang::VarDecl* variable);

// Fills `constant_references`. A constant expression can use only the type of any other variable,
// as `std::size(array)` does, so there it gets a stand-in of that type.
void lower_constant_contexts(Context& context);

}  // namespace fermata
