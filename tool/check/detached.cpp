#include "check/detached.h"

#include "frontend/attributes.h"
#include "frontend/walk.h"

namespace fermata {
namespace {

bool is_dispatcher(const clang::CXXRecordDecl* record) {
  if (record == nullptr || !record->hasDefinition()) return false;
  return (is_in_runtime(record) && has_name(record, {"Dispatcher"})) ||
         llvm::any_of(record->bases(), [](const clang::CXXBaseSpecifier& base) {
           return is_dispatcher(base.getType()->getAsCXXRecordDecl());
         });
}

// False only if every suspend function that it reaches is defined here, and none of them waits.
bool may_suspend(const clang::FunctionDecl& function, const SuspendAnalysis& analysis,
                 llvm::DenseSet<const clang::FunctionDecl*>& visited) {
  if (!analysis.suspends(function)) return false;
  if (has_attribute(function, AttributeKind::lowered)) {
    return !has_name(&function, {"current_context", "current_job", "is_active", "ensure_active"});
  }
  const clang::FunctionDecl* const definition = function.getDefinition();
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  if (definition == nullptr || (method != nullptr && method->isVirtual())) return true;
  return visited.insert(definition).second &&
         llvm::any_of(analysis.calls_from(*definition), [&](const CallSite* site) {
           return may_suspend(*site->callee, analysis, visited);
         });
}

// Of the standard library's code, only these can block or call the user's.
bool may_block(const clang::CXXRecordDecl* record) {
  if (!is_in_standard_library(record)) return true;
  const llvm::StringRef name = record->getName();
  return llvm::any_of(Names{"thread", "future", "condition_variable", "mutex", "lock", "atomic",
                            "semaphore", "latch", "barrier", "function", "ptr", "optional"},
                      [&](llvm::StringRef part) { return name.contains(part); });
}

bool may_block(const clang::FunctionDecl* function) {
  if (function == nullptr) return true;
  if (function->isTrivial() || function->getBuiltinID() != 0 ||
      has_name(function, {"puts", "fputs"}))
    return false;
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(function))
    return may_block(method->getParent());
  return !is_in_standard_library(function) ||
         has_name(function, {"sleep_for", "sleep_until", "yield", "invoke", "for_each"});
}

}  // namespace

bool starts_detached_coroutine(const CallOperands& call) {
  if (!is_in_runtime(call.callee)) return false;
  return call.object == nullptr ? has_name(call.callee, {"start_coroutine"})
                                : has_name(call.callee, {"start"}) && !call.arguments.empty();
}

bool may_outlive_start(const CallOperands& call, const SuspendAnalysis& analysis) {
  if (call.object != nullptr) return true;
  const auto names_dispatcher = [](const clang::Expr* argument) {
    return any_evaluated(argument, [](const clang::Stmt& statement) {
      const auto* expression = dyn_cast<clang::Expr>(&statement);
      return expression != nullptr && is_dispatcher(expression->getType()->getAsCXXRecordDecl());
    });
  };
  if (llvm::any_of(call.arguments.drop_back(2), names_dispatcher)) return true;
  const clang::CXXRecordDecl* const body =
      call.arguments.drop_back().back()->getType()->getAsCXXRecordDecl();
  if (body == nullptr || !body->isLambda()) return is_in_runtime(body);
  llvm::DenseSet<const clang::FunctionDecl*> visited;
  return may_suspend(*body->getLambdaCallOperator(), analysis, visited);
}

bool may_wait_within_lifetime(const ControlFlow& control_flow, const clang::CallExpr& start,
                              const clang::VarDecl& variable,
                              const llvm::DenseSet<const clang::Decl*>& shared_variables) {
  // Starting more coroutines waits for none, whatever the arguments do.
  llvm::DenseSet<const clang::Stmt*> start_operands;
  for_each_evaluated(cast<clang::FunctionDecl>(variable.getDeclContext())->getBody(),
                     [&](const clang::Stmt& statement) {
                       const auto* call = dyn_cast<clang::CallExpr>(&statement);
                       if (call == nullptr || !starts_detached_coroutine(CallOperands(*call)))
                         return true;
                       for_each_evaluated(call, [&](const clang::Stmt& operand) {
                         return start_operands.insert(&operand).second;
                       });
                       return false;
                     });

  const auto may_wait_in = [&](const clang::Stmt& statement) {
    if (start_operands.contains(&statement)) return false;
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(&statement))
      return shared_variables.contains(name->getDecl());
    if (const auto* call = dyn_cast<clang::CallExpr>(&statement))
      return may_block(call->getDirectCallee());
    const auto* construction = dyn_cast<clang::CXXConstructExpr>(&statement);
    return construction != nullptr && may_block(construction->getConstructor());
  };
  bool may_wait = false;
  control_flow.search_forward(start, [&](const clang::CFGElement& element) {
    if (const auto end = element.getAs<clang::CFGLifetimeEnds>())
      return end->getVarDecl() == &variable;
    if (const auto destructor = element.getAs<clang::CFGAutomaticObjDtor>()) {
      const clang::VarDecl& destroyed = *destructor->getVarDecl();
      may_wait =
          may_wait || may_block(destroyed.getType().getNonReferenceType()->getAsCXXRecordDecl());
    } else if (const auto statement = element.getAs<clang::CFGStmt>()) {
      may_wait = may_wait || may_wait_in(*statement->getStmt());
    }
    return may_wait;
  });
  return may_wait;
}

}  // namespace fermata
