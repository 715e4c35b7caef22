// Reports diagnostics that have a location in the input.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <utility>

#include "diagnostics/diagnostic.h"

namespace fermata {

class Reporter {
 public:
  using Recorder = std::function<void(clang::SourceLocation, const Diagnostic&)>;

  // With a `recorder`, it prints nothing and passes on every diagnostic, duplicates included.
  explicit Reporter(clang::DiagnosticsEngine& engine, Recorder recorder = nullptr)
      : engine_(engine), recorder_(std::move(recorder)) {}

  // A duplicate of an earlier error, as from another instantiation, is suppressed with its notes.
  void report(clang::SourceLocation location, const Diagnostic& diagnostic);
  template <class... Arguments>
  void report(clang::SourceLocation location, const DiagnosticKind& kind,
              const Arguments&... arguments) {
    report(location, Diagnostic(kind, arguments...));
  }

  // Whether Clang itself reported an error, after which the syntax tree is incomplete.
  [[nodiscard]] bool failed_to_compile() const { return engine_.hasUncompilableErrorOccurred(); }
  [[nodiscard]] bool failed() const { return engine_.hasErrorOccurred(); }

 private:
  void report_warning(clang::SourceLocation location, const Diagnostic& diagnostic);
  clang::DiagnosticsEngine& engine_;
  Recorder recorder_;
  std::set<std::pair<clang::SourceLocation, std::string>> reported_errors_;
  bool is_duplicate_ = false;
};

}  // namespace fermata
