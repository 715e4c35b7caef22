// Errors that have no location in the input.
#pragma once

#include <llvm/Support/Error.h>

#include "diagnostics/diagnostic.h"

namespace fermata {

llvm::Error make_error(const Diagnostic& diagnostic);

// The arguments must be strings or integers.
template <class... Arguments>
llvm::Error make_error(const DiagnosticKind& kind, const Arguments&... arguments) {
  return make_error(Diagnostic(kind, arguments...));
}

// The arguments must be strings or integers.
void print_diagnostic(const Diagnostic& diagnostic, llvm::StringRef prefix = "fermata");

// Always returns false.
bool print_error(llvm::Error error, llvm::StringRef prefix = "fermata");

}  // namespace fermata
