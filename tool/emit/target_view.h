// Compares what Clang parsed with what the target compiler, the one that builds the output, will
// see.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "frontend/macro_log.h"
#include "frontend/parse.h"

namespace fermata {

// Locations that go in or out are those of `unit`.
class TargetView {
 public:
  // `target` comes from preprocess(), and may be `unit` itself.
  TargetView(const ParsedUnit& unit, const ParsedUnit& target);

  [[nodiscard]] bool skips(clang::SourceLocation where) const;
  [[nodiscard]] const Inclusion* inclusion_at(clang::SourceLocation hash) const;

  [[nodiscard]] bool has_same_definition(const MacroUse& use) const;
  // Whether the target compiler sees this sequence of tokens anywhere.
  [[nodiscard]] bool contains_tokens(TokenRange range) const;
  // Where only the target compiler sees something that may need lowering: a trigger token, or one
  // of the names of suspend functions in one of the files.
  [[nodiscard]] std::vector<clang::SourceLocation> find_unseen_trigger_tokens(
      const llvm::StringSet<>& names, const std::set<clang::FileID>& files) const;

 private:
  // Invalid in a file that the target compiler does not enter.
  [[nodiscard]] clang::SourceLocation counterpart(clang::SourceLocation where) const;

  const ParsedUnit& unit_;
  const ParsedUnit& target_;
  std::map<clang::FileID, clang::FileID> counterparts_;
};

}  // namespace fermata
