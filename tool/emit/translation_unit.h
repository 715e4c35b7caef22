// Writes the one output file: the input with its edits, and every header that changed inlined.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "frontend/macro_log.h"
#include "frontend/parse.h"

namespace fermata {

struct EmitSettings {
  const ParsedUnit& target_view;                    // from preprocess()
  llvm::ArrayRef<llvm::StringRef> runtime_headers;  // included first if there are edits
  llvm::StringSet<> suspend_names;                  // of the user's suspend functions
  bool may_embed_forced_headers;
};

struct Output {
  std::string text;
  // The macros whose expansions the text holds in place of their invocations.
  std::vector<MacroUse> expanded_macros;
  // Where the target compiler reads other code than was lowered. The text is wrong if there is any.
  std::vector<clang::SourceLocation> code_mismatches;
  std::vector<MacroUse> macro_mismatches;
  std::vector<std::string> inlined_forced_headers;  // absolute paths
};

Output emit_translation_unit(const ParsedUnit& unit, const Edits& edits,
                             const EmitSettings& settings);

}  // namespace fermata
