// A file's text, with the comments and directives that its tokens do not show.
#pragma once

#include "frontend/clang.h"

namespace fermata {

struct Trivia {
  unsigned begin = 0;
  unsigned end = 0;
  bool is_directive = false;
  llvm::StringRef name;      // of a directive
  llvm::StringRef operands;  // the rest of it

  [[nodiscard]] bool opens_conditional() const { return name.starts_with("if"); }
  [[nodiscard]] bool opens_group() const { return opens_conditional() || name.starts_with("el"); }
  [[nodiscard]] bool is_conditional() const { return opens_group() || name == "endif"; }
  [[nodiscard]] bool is_include() const { return name.starts_with("include"); }
  [[nodiscard]] bool changes_macros() const {
    return name == "define" || name == "undef" || (name == "pragma" && operands.contains("_macro"));
  }
};

std::string absolute(llvm::StringRef path);
// The path as -ffile-prefix-map and -fmacro-prefix-map rewrite it.
std::string prefix_mapped(llvm::StringRef path, const clang::ASTContext& context);

class SourceFile {
 public:
  SourceFile(const clang::ASTContext& context, clang::FileID id);

  [[nodiscard]] clang::FileID id() const { return id_; }
  [[nodiscard]] llvm::StringRef text() const { return text_; }
  [[nodiscard]] clang::SourceLocation location(unsigned offset) const {
    return start_.getLocWithOffset(static_cast<int>(offset));
  }
  [[nodiscard]] llvm::ArrayRef<Trivia> trivia(unsigned begin, unsigned end) const;
  [[nodiscard]] llvm::ArrayRef<Trivia> trivia() const { return trivia_; }
  [[nodiscard]] llvm::StringRef text(const Trivia& item) const {
    return text_.slice(item.begin, item.end);
  }
  // Where the line after a directive starts.
  [[nodiscard]] clang::SourceLocation behind(const Trivia& item) const {
    return location(std::min(text_.find('\n', item.end), text_.size() - 1) + 1);
  }
  [[nodiscard]] unsigned first_token_offset() const { return first_token_offset_; }
  // The white space that begins the line of `offset`.
  [[nodiscard]] llvm::StringRef indentation(unsigned offset) const;

 private:
  const clang::SourceManager& sources_;
  clang::FileID id_;
  clang::SourceLocation start_;
  llvm::StringRef text_;
  std::vector<Trivia> trivia_;
  unsigned first_token_offset_;
};

class SourceFiles {
 public:
  explicit SourceFiles(const clang::ASTContext& context) : context_(context) {}
  const SourceFile& operator[](clang::FileID id) {
    return files_.try_emplace(id, context_, id).first->second;
  }

 private:
  const clang::ASTContext& context_;
  std::map<clang::FileID, SourceFile> files_;
};

}  // namespace fermata
