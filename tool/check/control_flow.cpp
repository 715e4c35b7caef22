#include "check/control_flow.h"

#include "frontend/walk.h"

namespace fermata {
namespace {

const clang::Stmt* get_statement(const clang::CFGElement& element) {
  const std::optional<clang::CFGStmt> statement = element.getAs<clang::CFGStmt>();
  return statement ? statement->getStmt() : nullptr;
}

bool stops_at_branch(const clang::CFGBlock& from, const clang::CFGBlock& to,
                     ControlFlow::BranchCallback on_branch) {
  const clang::Expr* const condition = from.getLastCondition();
  return on_branch && condition != nullptr && from.succ_size() == 2 &&
         !isa<clang::SwitchStmt>(from.getTerminatorStmt()) &&
         on_branch(*condition, *from.succ_begin() == &to);
}

}  // namespace

ControlFlow::ControlFlow(const clang::FunctionDecl& function) {
  clang::CFG::BuildOptions options;
  options.setAllAlwaysAdd();
  options.AddImplicitDtors = true;
  options.AddLifetime = true;
  graph_ = clang::CFG::buildCFG(&function, function.getBody(), &function.getASTContext(), options);
  if (graph_ == nullptr) return;
  for (const clang::CFGBlock* block : *graph_) {
    for (std::size_t index = 0; index < block->size(); ++index) {
      if (const clang::Stmt* statement = get_statement((*block)[index])) {
        positions_.try_emplace(statement, block, index);
      }
    }
  }
}

bool ControlFlow::search_backward(const clang::Stmt& start, StatementCallback on_statement,
                                  BranchCallback on_branch) const {
  if (!positions_.contains(&start)) return true;
  bool reaches_entry = false;
  std::vector<Position> pending{positions_.lookup(&start)};
  llvm::DenseSet<Position> visited;
  while (!pending.empty()) {
    const Position position = pending.back();
    pending.pop_back();
    if (!visited.insert(position).second) continue;
    const auto [block, index] = position;
    if (index > 0) {
      const clang::Stmt* const statement = get_statement((*block)[index - 1]);
      if (statement == nullptr || !on_statement(*statement)) pending.emplace_back(block, index - 1);
      continue;
    }
    reaches_entry = reaches_entry || block == &graph_->getEntry();
    if (const auto* attempt = dyn_cast_or_null<clang::CXXTryStmt>(block->getTerminatorStmt())) {
      add_throwing_positions(*attempt, pending);
    }
    for (const clang::CFGBlock* predecessor : block->preds()) {
      if (predecessor != nullptr && !stops_at_branch(*predecessor, *block, on_branch)) {
        pending.emplace_back(predecessor, predecessor->size());
      }
    }
  }
  return reaches_entry;
}

// Clang's own exception edges leave out constructors and allocations.
void ControlFlow::add_throwing_positions(const clang::CXXTryStmt& statement,
                                         std::vector<Position>& positions) const {
  for_each_evaluated(statement.getTryBlock(), [&](const clang::Stmt& inner) {
    if (positions_.contains(&inner) &&
        isa<clang::CallExpr, clang::CXXConstructExpr, clang::CXXNewExpr, clang::CXXThrowExpr,
            clang::CXXDynamicCastExpr>(inner)) {
      positions.push_back(positions_.lookup(&inner));
    }
    return true;
  });
}

void ControlFlow::search_forward(const clang::Stmt& start, ElementCallback on_element) const {
  if (!positions_.contains(&start)) return;
  std::vector<Position> pending{positions_.lookup(&start)};
  ++pending.front().second;
  llvm::DenseSet<Position> visited;
  while (!pending.empty()) {
    const Position position = pending.back();
    pending.pop_back();
    if (!visited.insert(position).second) continue;
    const auto [block, index] = position;
    if (index < block->size()) {
      if (!on_element((*block)[index])) pending.emplace_back(block, index + 1);
      continue;
    }
    for (const clang::CFGBlock* successor : block->succs()) {
      if (successor != nullptr) pending.emplace_back(successor, 0);
    }
  }
}

}  // namespace fermata
