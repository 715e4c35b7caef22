#include "driver/errors.h"

#include <llvm/Support/WithColor.h>

#include "frontend/llvm_versions.h"

namespace fermata {

llvm::Error make_error(const Diagnostic& diagnostic) {
  clang::CompilerInvocation settings;
  clang::IgnoringDiagConsumer silence;
  return llvm::createStringError(diagnostic.format_message(*new_diagnostics(settings, &silence)));
}

void print_diagnostic(const Diagnostic& diagnostic, llvm::StringRef prefix) {
  llvm::raw_ostream& stream = diagnostic.is_note() ? llvm::WithColor::note(llvm::errs(), prefix)
                              : diagnostic.is_warning()
                                  ? llvm::WithColor::warning(llvm::errs(), prefix)
                                  : llvm::WithColor::error(llvm::errs(), prefix);
  stream << llvm::toString(make_error(diagnostic)) << '\n';
}

bool print_error(llvm::Error error, llvm::StringRef prefix) {
  llvm::WithColor::error(llvm::errs(), prefix) << llvm::toString(std::move(error)) << '\n';
  return false;
}

}  // namespace fermata
