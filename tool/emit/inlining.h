// Which headers the output holds, and how it names the others from its own directory.
#pragma once

#include <llvm/Support/Regex.h>

#include "emit/source_file.h"
#include "emit/target_view.h"

namespace fermata {

class Inlining {
 public:
  Inlining(const ParsedUnit& unit, const TargetView& target_view, SourceFiles& files,
           const std::set<clang::FileID>& edited, bool may_embed_forced);

  [[nodiscard]] bool is_inlined(clang::FileID file) const { return inlined_.count(file) != 0; }
  [[nodiscard]] bool inlines_any() const { return !inlined_.empty(); }
  // Whether the file has edits, or includes one that has.
  [[nodiscard]] bool leads_to_edits(clang::FileID file) const { return edited_.count(file) != 0; }
  // What -include brings in, if the output must hold that; otherwise nothing.
  [[nodiscard]] std::vector<const Inclusion*> embedded_forced_headers() const;

  // What stands for an #include whose header is not inlined there, or for a conditional. It may be
  // empty.
  [[nodiscard]] std::string directive(const SourceFile& file, const Trivia& item) const;
  [[nodiscard]] std::string full_include(const Inclusion& inclusion) const;

 private:
  void inline_with_includers(clang::FileID file);
  [[nodiscard]] bool is_written_out(clang::FileID includer) const;
  [[nodiscard]] bool is_forced(const Inclusion& inclusion) const;
  [[nodiscard]] bool is_repeat_of_inlined(const Inclusion& inclusion) const;
  [[nodiscard]] bool needs_full_path(const Inclusion& inclusion) const;
  [[nodiscard]] bool is_mapped(llvm::StringRef path) const;
  [[nodiscard]] std::optional<std::string> beside(clang::FileID file, llvm::StringRef name) const;
  [[nodiscard]] std::string with_full_paths(const SourceFile& file, const Trivia& item) const;
  [[nodiscard]] std::string header_name(const std::string& path, clang::SourceLocation where) const;

  const ParsedUnit& unit_;
  const clang::SourceManager& sources_;
  const TargetView& target_view_;
  SourceFiles& files_;
  bool may_embed_forced_;
  bool embeds_forced_ = false;
  std::set<clang::FileID> edited_;
  std::set<clang::FileID> inlined_;
  std::set<const clang::FileEntry*> inlined_once_;
  const llvm::Regex quoted_header_{R"re(include[[:blank:](]*("[^"]*"))re"};
};

}  // namespace fermata
