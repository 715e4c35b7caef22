// `__func__`, `__builtin_FUNCTION()` and std::source_location must name the declared function,
// though its body moves into a lambda in a function with another name.
#pragma once

#include "lower/context.h"
#include "lower/respelling.h"

namespace fermata {

void keep_function_names(Context& context);

// For the default arguments of the call that begins at `use`.
Respeller make_respeller(Context& context, TokenIndex use);

}  // namespace fermata
