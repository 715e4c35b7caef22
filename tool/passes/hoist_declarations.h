// No jump may pass the declaration of a guard or a reference, so each would need a dispatch after
// it. This pass moves such declarations up to the previous dispatch, and destroys their objects
// with a statement where their scope ended.
#pragma once

#include "frontend/tokens.h"
#include "ir/coroutine_body.h"

namespace fermata {

// Needs the layout: only a field has its address from the start.
void hoist_declarations(CoroutineBody& coroutine, const Tokens& tokens);

}  // namespace fermata
