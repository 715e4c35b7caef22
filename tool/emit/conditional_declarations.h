// Lowering depends on the types in a function, so the target compiler must see the same ones.
#pragma once

#include "check/suspend_analysis.h"
#include "emit/target_view.h"

namespace fermata {

// Reports each declaration that a function with suspension points uses, if the target compiler
// skips it and sees no equal one. Only that compiler can answer `__has_builtin` and the like, so
// `edits` gets a marker in each declaration that such a test may select. Returns the directives
// that check the markers, for the end of the output.
std::string check_conditional_declarations(const ParsedUnit& unit, const SuspendAnalysis& analysis,
                                           const TargetView& target_view, bool knows_compiler,
                                           Edits& edits);

}  // namespace fermata
