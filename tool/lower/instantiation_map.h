// A template is lowered once, as its pattern, but Clang resolves calls and conversions only in
// instantiations. This finds, for a node as it was written, what it became in each of them.
// A function that is no template is its own only instantiation.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "lower/syntax.h"

namespace fermata {

struct InstantiatedExpr {
  const clang::Expr* outer;
  const clang::Expr* core;
  const clang::FunctionDecl* instantiation;
};
using InstantiatedExprs = std::vector<InstantiatedExpr>;

template <class Predicate>
bool all_instantiations(const InstantiatedExprs& views, Predicate holds) {
  return !views.empty() &&
         llvm::all_of(views, [&](const InstantiatedExpr& view) { return holds(*view.core); });
}

template <class Predicate>
bool any_instantiation(const InstantiatedExprs& views, Predicate holds) {
  return llvm::any_of(views, [&](const InstantiatedExpr& view) { return holds(*view.core); });
}

class InstantiationMap {
 public:
  InstantiationMap(const Tokens& tokens, const clang::FunctionDecl& written,
                   std::vector<const clang::FunctionDecl*> functions);

  [[nodiscard]] const std::vector<const clang::FunctionDecl*>& functions() const {
    return functions_;
  }
  // For a fold expression, these are its single operations.
  [[nodiscard]] const InstantiatedExprs& of(const clang::Expr& written) const;
  [[nodiscard]] std::vector<const clang::VarDecl*> of(const clang::VarDecl& written) const;
  [[nodiscard]] std::vector<const clang::CXXForRangeStmt*> of(
      const clang::CXXForRangeStmt& written) const;
  [[nodiscard]] bool has_constant_branches() const { return !constant_branches_.empty(); }
  // The instantiations in which no `if constexpr` discards the token.
  [[nodiscard]] std::vector<const clang::FunctionDecl*> reaching(TokenIndex token) const;

 private:
  using Key = std::pair<clang::SourceLocation, clang::SourceLocation>;

  [[nodiscard]] Key key(const clang::Expr& core) const;
  void add(const clang::Stmt* statement, const clang::FunctionDecl& instantiation);
  void note_discarded(const clang::IfStmt& branch, const clang::FunctionDecl& instantiation);

  const Tokens& tokens_;
  std::vector<const clang::FunctionDecl*> functions_;
  llvm::DenseMap<Key, InstantiatedExprs> views_;
  llvm::DenseMap<clang::SourceLocation, std::vector<const clang::VarDecl*>> variables_;
  llvm::DenseMap<clang::SourceLocation, std::vector<const clang::CXXForRangeStmt*>> loops_;
  llvm::DenseMap<const clang::FunctionDecl*, std::vector<TokenRange>> discarded_;
  llvm::DenseMap<clang::SourceLocation, const clang::IfStmt*> constant_branches_;
  InstantiatedExprs none_;
};

// The views of a variable's initializer, where that is not the user's text.
InstantiatedExprs initializer_views(const std::vector<const clang::VarDecl*>& variables);

}  // namespace fermata
