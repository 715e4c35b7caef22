// The tokens without which a file can hold nothing to lower.
#pragma once

#include "frontend/parse.h"

namespace fermata {

// `suspend` in an attribute list, and `fermata` outside the runtime's own headers.
std::vector<TokenIndex> find_trigger_tokens(const ParsedUnit& unit);

// Whether the text of the user's files looks like a trigger token anywhere, skipped groups
// included.
bool spells_trigger_token(const ParsedUnit& unit);

}  // namespace fermata
