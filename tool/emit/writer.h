// Output text that knows which source line the compiler will take it for.
#pragma once

#include "frontend/clang.h"

namespace fermata {

class Writer {
 public:
  explicit Writer(const clang::ASTContext& context) : context_(context) {}

  // Copies text as it is.
  void write(llvm::StringRef text);
  // Writes a token or the like, with a space in front if it would otherwise join the last one.
  void write_word(llvm::StringRef text);
  void write_space();
  void write_directive(llvm::StringRef text);
  // Ends the current line, unless it is blank.
  void start_line();
  // Makes the current line count as that of `where`. True if that took a new one.
  bool move_to(clang::SourceLocation where);
  void forget_position() { file_ = {}; }
  void indent(llvm::StringRef white_space);

  [[nodiscard]] bool line_is_blank() const;
  [[nodiscard]] std::string indentation() const;
  [[nodiscard]] std::string take() { return std::move(text_); }

 private:
  const clang::ASTContext& context_;
  std::string text_;
  std::size_t line_start_ = 0;
  llvm::StringRef file_;
  unsigned line_ = 0;
};

}  // namespace fermata
