// Warns where fermata::Cancelled would terminate the program or be swallowed.
#include "check/check.h"
#include "check/library.h"
#include "diagnostics/table.h"
#include "frontend/walk.h"

namespace fermata {
namespace {

bool is_cancellable_primitive(const clang::FunctionDecl& function) {
  return has_name(&function, {"acquire",
                              "await",
                              "await_all",
                              "await_cancellation",
                              "cancel_and_join",
                              "coroutine_scope",
                              "delay",
                              "delay_until",
                              "ensure_active",
                              "join",
                              "lock",
                              "parallel",
                              "parallel_for",
                              "receive",
                              "select",
                              "send",
                              "supervisor_scope",
                              "suspend_cancellable_coroutine",
                              "with_context",
                              "with_timeout",
                              "with_timeout_or_null",
                              "yield"});
}

// The handler that Cancelled enters; null if there is none.
const clang::CXXCatchStmt* find_handler(const clang::CXXTryStmt& statement) {
  for (unsigned index = 0; index < statement.getNumHandlers(); ++index) {
    const clang::CXXCatchStmt* handler = statement.getHandler(index);
    if (handler->getExceptionDecl() == nullptr) return handler;
    const auto* record = handler->getCaughtType().getNonReferenceType()->getAsCXXRecordDecl();
    if (record != nullptr && is_runtime_name(*record, "Cancelled")) return handler;
  }
  return nullptr;
}

bool is_rethrow(const clang::Stmt& statement) {
  const auto* thrown = dyn_cast<clang::CXXThrowExpr>(&statement);
  return thrown != nullptr && thrown->getSubExpr() == nullptr;
}

// Whether the handler throws, stores the exception, or asks whether the job is cancelled.
bool considers_cancellation(const clang::CXXCatchStmt& handler) {
  return any_evaluated(handler.getHandlerBlock(), [](const clang::Stmt& statement) {
    const auto* call = dyn_cast<clang::CallExpr>(&statement);
    const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
    return isa<clang::CXXThrowExpr>(statement) ||
           (callee != nullptr &&
            (callee->isNoReturn() ||
             has_name(callee, {"current_exception", "ensure_active", "is_active"})));
  });
}

class CancellationChecker {
 public:
  CancellationChecker(const ParsedUnit& unit, const SuspendAnalysis& analysis)
      : reporter_(unit.reporter), analysis_(analysis) {}

  void check(const clang::FunctionDecl& function) {
    if (is_nothrow(function)) {
      if (const clang::CallExpr* call = find_cancellable_call(function.getBody())) {
        reporter_.report(call->getExprLoc(), diag::warn_cancelled_in_noexcept,
                         describe_function(*call->getDirectCallee()), describe_function(function));
      }
    }
    for_each_evaluated(function.getBody(), [this](const clang::Stmt& statement) {
      if (const auto* block = dyn_cast<clang::CXXTryStmt>(&statement)) check_handler(*block);
      return true;
    });
  }

 private:
  static bool is_nothrow(const clang::FunctionDecl& function) {
    const auto* type = function.getType()->castAs<clang::FunctionProtoType>();
    return !clang::isUnresolvedExceptionSpec(type->getExceptionSpecType()) && type->isNothrow();
  }

  void check_handler(const clang::CXXTryStmt& block) {
    const clang::CXXCatchStmt* handler = find_handler(block);
    if (handler == nullptr || handler->getExceptionDecl() != nullptr ||
        considers_cancellation(*handler)) {
      return;
    }
    if (const clang::CallExpr* call = find_cancellable_call(block.getTryBlock())) {
      reporter_.report(handler->getCatchLoc(), diag::warn_cancelled_swallowed,
                       describe_function(*call->getDirectCallee()));
    }
  }

  // The first call whose Cancelled can leave `root`.
  const clang::CallExpr* find_cancellable_call(const clang::Stmt* root) {
    const clang::CallExpr* found = nullptr;
    for_each_evaluated(root, [&](const clang::Stmt& statement) {
      if (found != nullptr) return false;
      if (const auto* block = dyn_cast<clang::CXXTryStmt>(&statement)) {
        const clang::CXXCatchStmt* handler = find_handler(*block);
        return handler == nullptr || any_evaluated(handler, is_rethrow);
      }
      const auto* call = dyn_cast<clang::CallExpr>(&statement);
      if (call != nullptr && is_cancellable(call->getDirectCallee())) found = call;
      return true;
    });
    return found;
  }

  // A function that is defined in another file counts as not cancellable.
  bool is_cancellable(const clang::FunctionDecl* callee) {
    if (callee != nullptr && callee->hasBody()) callee = callee->getDefinition();
    if (callee == nullptr || !analysis_.suspends(*callee) || is_nothrow(*callee)) return false;
    if (is_in_runtime(callee)) return is_cancellable_primitive(*callee);
    if (!cancellable_functions_.try_emplace(callee, false).second)
      return cancellable_functions_[callee];
    const bool result = find_cancellable_call(callee->getBody()) != nullptr;
    cancellable_functions_[callee] = result;
    return result;
  }

  Reporter& reporter_;
  const SuspendAnalysis& analysis_;
  llvm::DenseMap<const clang::FunctionDecl*, bool> cancellable_functions_;
};

}  // namespace

void check_cancellation(const ParsedUnit& unit, const SuspendAnalysis& analysis) {
  llvm::DenseSet<const clang::DeclContext*> shielded_closures;
  for (const CallSite& site : analysis.suspend_calls()) {
    if (is_runtime_name(*site.callee, "non_cancellable") && get_arguments(*site.call).size() == 1)
      shielded_closures.insert(get_arguments(*site.call)[0]->getType()->getAsCXXRecordDecl());
  }
  CancellationChecker checker(unit, analysis);
  for (const clang::FunctionDecl* function : analysis.get_lowering_candidates()) {
    if (function->doesThisDeclarationHaveABody() && !is_in_runtime(function) &&
        !shielded_closures.contains(function->getParent())) {
      checker.check(*function);
    }
  }
}

}  // namespace fermata
