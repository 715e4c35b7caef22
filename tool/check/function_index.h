// A function and the lambdas nested in it, indexed for the questions that BorrowAnalysis asks.
#pragma once

#include "check/control_flow.h"

namespace fermata {

class FunctionIndex {
 public:
  // `outermost` must have a body that is not dependent.
  explicit FunctionIndex(const clang::FunctionDecl& outermost);

  // Every evaluated statement and subexpression, also in the instantiations of generic lambdas.
  [[nodiscard]] llvm::ArrayRef<const clang::Stmt*> get_statements() const { return statements_; }
  // The innermost function or lambda that evaluates `statement`; null if it is not indexed.
  [[nodiscard]] const clang::FunctionDecl* find_function(const clang::Stmt& statement) const {
    return functions_.lookup(&statement);
  }
  // Null for the outermost function.
  [[nodiscard]] const clang::LambdaExpr* find_lambda(const clang::FunctionDecl* function) const {
    return lambdas_.lookup(function);
  }
  // The direct calls of a lambda's call operator.
  [[nodiscard]] std::vector<const clang::CallExpr*> find_calls(
      const clang::DeclContext* function) const {
    return calls_.lookup(function);
  }
  const ControlFlow& get_control_flow(const clang::FunctionDecl& function);

 private:
  void add_function(const clang::FunctionDecl& function);
  void add_lambda(const clang::LambdaExpr& lambda);

  std::vector<const clang::Stmt*> statements_;
  llvm::DenseMap<const clang::Stmt*, const clang::FunctionDecl*> functions_;
  llvm::DenseMap<const clang::FunctionDecl*, const clang::LambdaExpr*> lambdas_;
  llvm::DenseMap<const clang::DeclContext*, std::vector<const clang::CallExpr*>> calls_;
  std::map<const clang::FunctionDecl*, ControlFlow> control_flows_;
};

}  // namespace fermata
