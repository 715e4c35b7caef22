// A diagnostic with its arguments. The kinds are in table.h, which only their users include.
#pragma once

#include <clang/Basic/PartialDiagnostic.h>

#include <cstdint>
#include <string>

namespace fermata {

// An entry of table.def.
struct DiagnosticKind {
  enum class Severity : std::uint8_t { error, warning, note };

  Severity severity;
  const char* format;
};

class Diagnostic {
 public:
  // The arguments are those of Clang's diagnostics. Strings, integers, declarations, names and
  // types replace %0, %1 and so on; fix-it hints and source ranges are shown under the source line.
  template <class... Arguments>
  explicit Diagnostic(const DiagnosticKind& kind, const Arguments&... arguments)
      : kind_(kind), arguments_(0, get_allocator()) {
    (void)(arguments_ << ... << arguments);
  }

  [[nodiscard]] bool is_note() const { return kind_.severity == DiagnosticKind::Severity::note; }
  [[nodiscard]] bool is_warning() const {
    return kind_.severity == DiagnosticKind::Severity::warning;
  }
  [[nodiscard]] std::string format_message(clang::DiagnosticsEngine& engine) const;
  void emit(clang::DiagnosticsEngine& engine, clang::SourceLocation location) const;

 private:
  static clang::PartialDiagnostic::DiagStorageAllocator& get_allocator();
  [[nodiscard]] unsigned get_id(clang::DiagnosticsEngine& engine) const;

  DiagnosticKind kind_;
  clang::PartialDiagnostic arguments_;
};

}  // namespace fermata
