// Turns Code into text. The user's tokens keep their spelling, macros and comments wherever no
// edit falls inside them; a macro invocation that holds an edit is written out expanded.
#pragma once

#include "emit/source_file.h"
#include "emit/writer.h"
#include "frontend/parse.h"

namespace fermata {

// The text of a token, or of the macro invocation that it comes from.
struct Span {
  clang::FileID file;
  unsigned begin = 0;
  unsigned end = 0;
};

class Renderer {
 public:
  Renderer(const ParsedUnit& unit, const Edits& edits, SourceFiles& files, Writer& writer);

  [[nodiscard]] Span span(TokenIndex token) const;
  // The token, or all that come from the same macro invocation.
  [[nodiscard]] TokenRange invocation(TokenIndex token) const;

  // Macros are as they were at the first token throughout. If the range changes some of them, it
  // must be written with `expand_macros`.
  void render_region(TokenRange range, bool expand_macros);
  // Where the macro invocations start that were written out expanded.
  [[nodiscard]] const std::set<clang::SourceLocation>& expanded() const { return expanded_; }

 private:
  void render(const TokenRope& code);
  void render_source(TokenRange range);
  void apply(const Edits::Edit& edit);
  TokenIndex write_unit(TokenIndex token, TokenIndex limit);
  TokenIndex write_openmp_directive(TokenIndex begin);
  void write_gap_before(TokenIndex token);
  void write_comments(const Fragment& piece);
  void write_pragma_operators(TokenIndex token, bool with_leading, bool keeps_statement);
  bool claim_pragma_operators(TokenRange invocation);
  void write_trailing_comment(TokenIndex token);
  void write_trivia(const SourceFile& file, const Trivia& item);
  void write_shielded(llvm::StringRef text, bool before_parenthesis);
  void start_line(int depth, TokenIndex origin);
  void move_to(const SourceFile& file, unsigned offset);

  [[nodiscard]] const Edits::Edit* find_edit(TokenIndex token, TokenIndex limit) const;
  [[nodiscard]] bool is_in_invocation(const PragmaOperator& pragma, TokenIndex token) const;
  [[nodiscard]] bool has_edit(TokenRange range) const;
  [[nodiscard]] bool same_invocation(TokenIndex first, TokenIndex second) const;
  std::vector<const Trivia*> unwritten_before(TokenIndex token);

  const clang::ASTContext& context_;
  const clang::SourceManager& sources_;
  const Tokens& tokens_;
  SourceFiles& files_;
  Writer& writer_;
  std::vector<const Edits*> layers_;  // the innermost overlay is last
  std::set<const Edits::Edit*> being_applied_;
  std::set<const Trivia*> written_;
  std::set<const PragmaOperator*> written_pragmas_;
  std::set<clang::SourceLocation> counter_invocations_;
  std::set<clang::SourceLocation> expanded_;
  clang::SourceLocation region_start_;
  bool expand_macros_ = false;
  bool holds_line_ = false;
  std::string base_indentation_;  // of the line where the innermost edit began
  int shift_ = 0;                 // of the user's lines, to line up with ours
};

}  // namespace fermata
