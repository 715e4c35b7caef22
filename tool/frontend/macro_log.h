// Records each expansion of a macro, so that its definition can be compared with another
// compiler's.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "frontend/clang.h"

namespace clang {
class MacroInfo;
class Preprocessor;
}  // namespace clang

namespace fermata {

struct MacroUse {
  std::string name;
  std::string definition;            // as normalize_definition returns it
  clang::SourceLocation invocation;  // the outermost one, in a file
  bool is_restored = false;          // by `#pragma pop_macro`
};

// `text` is what follows `#define `. Two definitions are the same if their results are equal.
std::string normalize_definition(llvm::StringRef text, const clang::LangOptions& language);

class MacroLog {
 public:
  explicit MacroLog(clang::Preprocessor& preprocessor);
  MacroLog(const MacroLog&) = delete;
  MacroLog& operator=(const MacroLog&) = delete;

  using InvocationFilter = llvm::function_ref<bool(clang::SourceLocation, bool has_pragma)>;
  // The macros that the selected invocations expand, at any depth. It omits builtin macros, and
  // those of standard headers such as <limits.h>, of which each compiler has an equivalent copy.
  [[nodiscard]] std::vector<MacroUse> find_uses(InvocationFilter is_selected) const;

  // Empty if `name` is not a macro at `location`.
  [[nodiscard]] std::string get_definition(llvm::StringRef name,
                                           clang::SourceLocation location) const;

 private:
  class Recorder;

  struct Expansion {
    const clang::IdentifierInfo* name;
    const clang::MacroInfo* macro;
    clang::SourceRange range;
  };

  [[nodiscard]] std::string spell_definition(llvm::StringRef name,
                                             const clang::MacroInfo& macro) const;
  [[nodiscard]] bool is_restored(const Expansion& expansion) const;

  clang::Preprocessor& preprocessor_;
  std::vector<Expansion> expansions_;
};

}  // namespace fermata
