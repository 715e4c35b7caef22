// Spells a machine's body as C++.
#pragma once

#include "ir/coroutine_body.h"

namespace fermata {

// One statement a line, from `depth` on. `origin` is the opening brace.
TokenRope print_body(const CoroutineBody& coroutine, int depth, TokenIndex origin);

}  // namespace fermata
