#include "lower/instantiation_map.h"

#include "frontend/walk.h"

namespace fermata {

InstantiationMap::InstantiationMap(const Tokens& tokens, const clang::FunctionDecl& written,
                                   std::vector<const clang::FunctionDecl*> functions)
    : tokens_(tokens), functions_(std::move(functions)) {
  for_each_evaluated(written.getBody(), [this](const clang::Stmt& statement) {
    const auto* branch = dyn_cast<clang::IfStmt>(&statement);
    if (branch != nullptr && branch->isConstexpr()) constant_branches_[branch->getIfLoc()] = branch;
    return !isa<clang::Expr>(statement);
  });
  for (const clang::FunctionDecl* instantiation : functions_) {
    for (const clang::ParmVarDecl* parameter : instantiation->parameters()) {
      variables_[parameter->getLocation()].push_back(parameter);
    }
    add(instantiation->getBody(), *instantiation);
  }
}

InstantiationMap::Key InstantiationMap::key(const clang::Expr& core) const {
  // The operations that a fold becomes have the range of their operands, but not their operator.
  clang::SourceLocation operation;
  if (const auto* fold = dyn_cast<clang::CXXFoldExpr>(&core)) {
    operation = fold->getEllipsisLoc();
  } else if (isa<clang::BinaryOperator, clang::CXXOperatorCallExpr>(core)) {
    operation = core.getExprLoc();
  }
  if (tokens_.is(tokens_.index(operation), tok::ellipsis)) return {operation, operation};
  const clang::SourceRange range = written_range(core);
  return {range.getBegin(), range.getEnd()};
}

void InstantiationMap::add(const clang::Stmt* statement, const clang::FunctionDecl& instantiation) {
  if (statement == nullptr) return;
  if (const auto* outer = dyn_cast<clang::Expr>(statement)) {
    const clang::Expr& core = strip_implicit_nodes(*outer);
    views_[key(core)].push_back({outer, &core, &instantiation});
    for (const clang::Expr* operand : written_operands(core)) add(operand, instantiation);
    if (const auto* block = dyn_cast<clang::StmtExpr>(&core))
      add(block->getSubStmt(), instantiation);
    return;
  }
  if (const auto* loop = dyn_cast<clang::CXXForRangeStmt>(statement)) {
    // Its hidden statements borrow the locations of written ones.
    loops_[loop->getForLoc()].push_back(loop);
    variables_[loop->getLoopVariable()->getLocation()].push_back(loop->getLoopVariable());
    add(loop->getInit(), instantiation);
    add(loop->getRangeInit(), instantiation);
    return add(loop->getBody(), instantiation);
  }
  if (const auto* declaration = dyn_cast<clang::DeclStmt>(statement)) {
    for (const clang::Decl* decl : declaration->decls()) {
      if (const auto* variable = dyn_cast<clang::VarDecl>(decl)) {
        variables_[variable->getLocation()].push_back(variable);
      }
    }
  } else if (const auto* handler = dyn_cast<clang::CXXCatchStmt>(statement)) {
    if (const clang::VarDecl* caught = handler->getExceptionDecl()) {
      variables_[caught->getLocation()].push_back(caught);
    }
  } else if (const auto* branch = dyn_cast<clang::IfStmt>(statement)) {
    if (branch->isConstexpr()) note_discarded(*branch, instantiation);
  }
  for (const clang::Stmt* child : statement->children()) add(child, instantiation);
}

void InstantiationMap::note_discarded(const clang::IfStmt& branch,
                                      const clang::FunctionDecl& instantiation) {
  const clang::IfStmt* written = constant_branches_.lookup(branch.getIfLoc());
  const std::optional<const clang::Stmt*> kept =
      branch.getNondiscardedCase(instantiation.getASTContext());
  if (written == nullptr || !kept) return;
  const clang::Stmt* dropped = *kept == branch.getThen() ? written->getElse() : written->getThen();
  if (dropped != nullptr)
    discarded_[&instantiation].push_back(tokens_.range(dropped->getSourceRange()));
}

const InstantiatedExprs& InstantiationMap::of(const clang::Expr& written) const {
  const auto found = views_.find(key(strip_implicit_nodes(written)));
  return found != views_.end() ? found->second : none_;
}

std::vector<const clang::VarDecl*> InstantiationMap::of(const clang::VarDecl& written) const {
  return variables_.lookup(written.getLocation());
}

std::vector<const clang::CXXForRangeStmt*> InstantiationMap::of(
    const clang::CXXForRangeStmt& written) const {
  return loops_.lookup(written.getForLoc());
}

std::vector<const clang::FunctionDecl*> InstantiationMap::reaching(TokenIndex token) const {
  std::vector<const clang::FunctionDecl*> reached = functions_;
  llvm::erase_if(reached, [&](const clang::FunctionDecl* instantiation) {
    const auto found = discarded_.find(instantiation);
    return found != discarded_.end() &&
           llvm::any_of(found->second, [=](TokenRange range) { return range.contains(token); });
  });
  return reached;
}

InstantiatedExprs initializer_views(const std::vector<const clang::VarDecl*>& variables) {
  InstantiatedExprs views;
  for (const clang::VarDecl* variable : variables) {
    if (const clang::Expr* init = variable->getInit())
      views.push_back({init, &strip_implicit_nodes(*init), nullptr});
  }
  return views;
}

}  // namespace fermata
