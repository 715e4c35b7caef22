// Searches along the paths of one function, on Clang's control-flow graph.
#pragma once

#include <clang/Analysis/CFG.h>

#include "frontend/clang.h"

namespace fermata {

class ControlFlow {
 public:
  // Each callback returns true to end the search along the current path.
  using StatementCallback = llvm::function_ref<bool(const clang::Stmt&)>;
  using BranchCallback = llvm::function_ref<bool(const clang::Expr& condition, bool result)>;
  using ElementCallback = llvm::function_ref<bool(const clang::CFGElement&)>;

  // `function` must have a body that is not dependent.
  explicit ControlFlow(const clang::FunctionDecl& function);

  // Visits the statements and subexpressions that may run before `start`, the latest first. Returns
  // true if a path reaches the function's entry, or if `start` is not in the graph.
  bool search_backward(const clang::Stmt& start, StatementCallback on_statement,
                       BranchCallback on_branch = nullptr) const;

  // Visits what may run after `start` if no exception is thrown, destructors included.
  void search_forward(const clang::Stmt& start, ElementCallback on_element) const;

 private:
  using Position = std::pair<const clang::CFGBlock*, std::size_t>;  // with an element's index

  void add_throwing_positions(const clang::CXXTryStmt& statement,
                              std::vector<Position>& positions) const;

  std::unique_ptr<clang::CFG> graph_;
  llvm::DenseMap<const clang::Stmt*, Position> positions_;
};

}  // namespace fermata
