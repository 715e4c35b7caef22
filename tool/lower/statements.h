// Turns a body into nodes. A statement with nothing to take apart stays one node, as it was
// spelled.
#pragma once

#include "lower/declarations.h"
#include "lower/returns.h"

namespace fermata {

// Fills the machine's body, and names the guards in `result_guards`.
void lower_statements(Context& context, ReturnLowerer& returns, ResultGuards& result_guards);

}  // namespace fermata
