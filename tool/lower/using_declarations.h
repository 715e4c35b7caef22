// A using-declaration must also declare the lowered names of the functions that it names.
#pragma once

#include "check/suspend_analysis.h"
#include "frontend/parse.h"

namespace fermata {

// `deleted_overloads` are the plain functions that have a deleted lowered overload.
void lower_using_declarations(const ParsedUnit& unit, const SuspendAnalysis& analysis,
                              llvm::ArrayRef<const clang::FunctionDecl*> deleted_overloads,
                              Edits& edits);

}  // namespace fermata
