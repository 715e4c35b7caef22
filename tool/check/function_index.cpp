#include "check/function_index.h"

#include "frontend/callee.h"
#include "frontend/walk.h"

namespace fermata {

FunctionIndex::FunctionIndex(const clang::FunctionDecl& outermost) { add_function(outermost); }

const ControlFlow& FunctionIndex::get_control_flow(const clang::FunctionDecl& function) {
  return control_flows_.try_emplace(&function, function).first->second;
}

void FunctionIndex::add_function(const clang::FunctionDecl& function) {
  for_each_evaluated(function.getBody(), [&](const clang::Stmt& statement) {
    if (!functions_.try_emplace(&statement, &function).second) return false;
    statements_.push_back(&statement);
    if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&statement)) add_lambda(*lambda);
    const auto* call = dyn_cast<clang::CallExpr>(&statement);
    if (call != nullptr && is_lambda(call->getDirectCallee())) {
      calls_[call->getDirectCallee()].push_back(call);
    }
    return true;
  });
}

void FunctionIndex::add_lambda(const clang::LambdaExpr& lambda) {
  const auto add_instance = [&](const clang::FunctionDecl* instantiation) {
    lambdas_[instantiation] = &lambda;
    add_function(*instantiation);
  };
  if (const clang::FunctionTemplateDecl* generic = lambda.getDependentCallOperator()) {
    llvm::for_each(generic->specializations(), add_instance);
  } else {
    add_instance(lambda.getCallOperator());
  }
}

}  // namespace fermata
