// Prints the IR of one function, for `fermata --dump-ir`.
#pragma once

#include <functional>

#include "ir/coroutine_body.h"

namespace fermata {

using SpellTokens = std::function<std::string(TokenRange)>;

std::string dump_body(const CoroutineBody& coroutine, const SpellTokens& spell_tokens);

}  // namespace fermata
