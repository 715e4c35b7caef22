#include "diagnostics/diagnostic.h"

#include <llvm/ADT/SmallString.h>

namespace fermata {

std::string Diagnostic::format_message(clang::DiagnosticsEngine& engine) const {
  clang::PartialDiagnostic complete = arguments_;
  complete.setDiagID(get_id(engine));
  llvm::SmallString<256> message;
  complete.EmitToString(engine, message);
  return message.str().str();
}

void Diagnostic::emit(clang::DiagnosticsEngine& engine, clang::SourceLocation location) const {
  arguments_.Emit(engine.Report(location, get_id(engine)));
}

clang::PartialDiagnostic::DiagStorageAllocator& Diagnostic::get_allocator() {
  static clang::PartialDiagnostic::DiagStorageAllocator allocator;
  return allocator;
}

unsigned Diagnostic::get_id(clang::DiagnosticsEngine& engine) const {
  const auto level = is_note()      ? clang::DiagnosticIDs::Note
                     : is_warning() ? clang::DiagnosticIDs::Warning
                                    : clang::DiagnosticIDs::Error;
  return engine.getDiagnosticIDs()->getCustomDiagID(level, kind_.format);
}

}  // namespace fermata
