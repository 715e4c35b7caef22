// Spells a default argument or a default member initializer in the function that evaluates it. Each
// name must find the declaration that it found in its own scope.
#pragma once

#include "lower/spelling.h"
#include "lower/syntax.h"

namespace fermata {

// Whether the builtin yields the name of the function that it is used in.
bool is_function_name(const clang::SourceLocExpr& builtin);
// The builtin of a call of `std::source_location::current()`; else null.
const clang::SourceLocExpr* get_current_location_builtin(const clang::Stmt& call);
// Whether a default argument or default member initializer that this node adds has such a builtin.
bool names_calling_function(const clang::Expr& call);

class Respeller {
 public:
  // Stands for each of the `operands` in the result of spell().
  static constexpr char operand_marker = '\x02';

  Respeller(const Tokens& tokens, const Spelling& spelling)
      : tokens_(tokens), spelling_(spelling) {}

  // Empty if a name is inaccessible or cannot be qualified.
  [[nodiscard]] std::optional<std::string> spell(const clang::Expr& expression,
                                                 const Exprs& operands = {}) const;
  // All default arguments of a call or construction, with commas between them.
  [[nodiscard]] std::optional<std::string> spell_omitted_arguments(const clang::Expr& call) const;

  std::string object;  // stands for `*this`
  std::function<std::string(const clang::SourceLocExpr&)> spell_function_name;

 private:
  class Rewriter;

  const Tokens& tokens_;
  const Spelling& spelling_;
};

}  // namespace fermata
