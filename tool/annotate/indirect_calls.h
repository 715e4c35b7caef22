// Predicts the calls that the tool's substitutions would turn into direct ones: those of a function
// that is passed to a template by name, and those of std::visit. Making the substitutions would
// take a second parse.
#pragma once

#include <llvm/ADT/MapVector.h>

#include "frontend/clang.h"

namespace fermata {

struct IndirectCalls {
  // For a call of a template, the functions that it reaches through a pointer.
  llvm::MapVector<const clang::Expr*, std::vector<const clang::FunctionDecl*>> callees_by_call;
  // The names of suspend functions that a template accepts as arguments.
  llvm::DenseSet<const clang::Expr*> accepted_names;
};

// `template_calls` are calls and constructions whose callee is an instantiation.
IndirectCalls find_indirect_calls(llvm::ArrayRef<const clang::Expr*> template_calls);

}  // namespace fermata
