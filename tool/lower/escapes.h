// Which locals may be reached other than by their name. Those must stay at one address to the end
// of their scope; the others matter only while their name is still going to be used.
#pragma once

#include "frontend/clang.h"

namespace fermata {

class Escapes {
 public:
  explicit Escapes(const std::vector<const clang::FunctionDecl*>& instantiations);

  // For a variable of one of the instantiations.
  [[nodiscard]] bool escapes(const clang::VarDecl& variable) const;

  // The uses of a `const` variable whose qualifier may have decided an overload resolution.
  [[nodiscard]] std::vector<clang::SourceLocation> get_overload_arguments(
      const clang::VarDecl& variable) const {
    return overload_arguments_.lookup(&variable);
  }
  [[nodiscard]] bool is_copied_into_mutable_lambda(const clang::VarDecl& variable) const {
    return copied_into_mutable_lambda_.contains(&variable);
  }

 private:
  void note_const_uses(const clang::Expr& expression);
  void note_overload_argument(const clang::Expr* argument);
  // `contained` says that whatever uses the node keeps no pointer to the object that it denotes.
  void visit(const clang::Stmt* statement, bool contained);
  bool visit_known(const clang::Expr& expression, bool contained);

  llvm::DenseSet<const clang::Decl*> escaped_;
  llvm::DenseSet<const clang::Decl*> copied_into_mutable_lambda_;
  llvm::DenseMap<const clang::Decl*, std::vector<clang::SourceLocation>> overload_arguments_;
};

}  // namespace fermata
