// Checks the macros that the tool has expanded against the target compiler's own preprocessor,
// whose answers to __has_builtin and __has_feature Clang cannot reproduce.
#pragma once

#include <llvm/Support/Error.h>

#include "frontend/invocation.h"
#include "frontend/macro_log.h"

namespace fermata {

// Returns those of `uses` for which the target compiler of `request` has another definition.
llvm::Expected<std::vector<MacroUse>> find_target_macro_mismatches(const ParseRequest& request,
                                                                   const clang::ASTContext& context,
                                                                   llvm::ArrayRef<MacroUse> uses);

}  // namespace fermata
