#include "diagnostics/reporter.h"

namespace fermata {
namespace {

// Whether the line has `NOLINT(name)`, or the line above it `NOLINTNEXTLINE(name)`.
bool is_disabled(const clang::SourceManager& sources, clang::SourceLocation location,
                 llvm::StringRef name) {
  const auto [file, offset] = sources.getDecomposedExpansionLoc(location);
  const llvm::StringRef text = sources.getBufferData(file);
  const std::size_t line_start = text.rfind('\n', offset) + 1;  // npos + 1 is 0
  const llvm::StringRef above = text.take_front(line_start).drop_back(line_start > 0 ? 1 : 0);
  const auto lists_name = [name](llvm::StringRef line, llvm::StringRef directive) {
    return line.split(directive).second.split(')').first.contains(name);
  };
  return lists_name(text.substr(line_start).split('\n').first, "NOLINT(") ||
         lists_name(above.substr(above.rfind('\n') + 1), "NOLINTNEXTLINE(");
}

}  // namespace

void Reporter::report_warning(clang::SourceLocation location, const Diagnostic& diagnostic) {
  const clang::SourceManager& sources = engine_.getSourceManager();
  const std::string message = diagnostic.format_message(engine_);
  if (sources.isInSystemHeader(location) || sources.isInSystemMacro(location) ||
      is_disabled(sources, location, llvm::StringRef(message).rsplit('[').second.drop_back())) {
    return;
  }
  // The tool passes -w, and the compiler's -Werror must not reject a program that used to build.
  engine_.setIgnoreAllWarnings(false);
  engine_.setWarningsAsErrors(false);
  diagnostic.emit(engine_, location);
  engine_.setIgnoreAllWarnings(true);
}

void Reporter::report(clang::SourceLocation location, const Diagnostic& diagnostic) {
  if (recorder_) return recorder_(location, diagnostic);
  if (!diagnostic.is_note()) {
    is_duplicate_ = !reported_errors_.emplace(location, diagnostic.format_message(engine_)).second;
  }
  if (is_duplicate_) return;
  if (diagnostic.is_warning()) return report_warning(location, diagnostic);
  diagnostic.emit(engine_, location);
}

}  // namespace fermata
