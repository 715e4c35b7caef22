// Qt defines `emit` as an empty macro, so `[](auto& emit) { emit(1); }` compiles as
// `[](auto&) { (1); }`, a flow with no elements.
#pragma once

#include "frontend/parse.h"

namespace fermata {

// Reports each parameter that refers to a flow's emitter and whose name that macro has erased.
void check_emitter_names(const ParsedUnit& unit);

}  // namespace fermata
