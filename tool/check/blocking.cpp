// Warns about code that was written for threads: a call that blocks, and a mutex locked by hand.
#include "check/check.h"
#include "check/library.h"
#include "diagnostics/table.h"
#include "frontend/attributes.h"
#include "frontend/walk.h"

namespace fermata {
namespace {

bool is_blocking(const clang::FunctionDecl& callee) {
  if (has_attribute(*callee.getMostRecentDecl(), AttributeKind::blocking)) return true;
  if (callee.isExternC()) return has_name(&callee, {"sleep", "usleep", "nanosleep"});
  if (!is_in_standard_library(&callee)) return false;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&callee);
  if (method == nullptr) return has_name(&callee, {"sleep_for", "sleep_until"});
  // In libstdc++, a future's `wait` is a member of __basic_future.
  return has_name(method->getParent(),
                  {"future", "shared_future", "__basic_future", "thread", "jthread",
                   "condition_variable", "condition_variable_any"}) &&
         has_name(method, {"get", "wait", "wait_for", "wait_until", "join"});
}

const clang::Expr& get_mutex(const clang::CXXMemberCallExpr& call) {
  return *call.getImplicitObjectArgument()->IgnoreParenImpCasts();
}

// `locks` holds the calls of lock() that no unlock() has followed yet in the source.
void track_lock(const clang::CXXMemberCallExpr& call, const clang::ASTContext& context,
                std::vector<const clang::CXXMemberCallExpr*>& locks) {
  if (has_name(call.getDirectCallee(), {"lock", "lock_shared"})) locks.push_back(&call);
  if (!has_name(call.getDirectCallee(), {"unlock", "unlock_shared"})) return;
  llvm::erase_if(locks, [&](const clang::CXXMemberCallExpr* lock) {
    llvm::FoldingSetNodeID locked;
    llvm::FoldingSetNodeID unlocked;
    get_mutex(*lock).Profile(locked, context, true);
    get_mutex(call).Profile(unlocked, context, true);
    return locked == unlocked;
  });
}

void for_each_direct_call(const clang::FunctionDecl& function,
                          llvm::function_ref<void(const clang::CallExpr&)> visit) {
  for_each_evaluated(function.getBody(), [&](const clang::Stmt& statement) {
    const auto* call = dyn_cast<clang::CallExpr>(&statement);
    if (call != nullptr && call->getDirectCallee() != nullptr) visit(*call);
    return true;
  });
}

}  // namespace

std::vector<std::pair<const clang::CallExpr*, const clang::CallExpr*>> find_locked_calls(
    const clang::FunctionDecl& function, const SuspendAnalysis& analysis) {
  std::vector<std::pair<const clang::CallExpr*, const clang::CallExpr*>> locked_calls;
  std::vector<const clang::CXXMemberCallExpr*> locks;
  for_each_direct_call(function, [&](const clang::CallExpr& call) {
    const auto* member_call = dyn_cast<clang::CXXMemberCallExpr>(&call);
    if (analysis.suspends(*call.getDirectCallee())) {
      for (const clang::CallExpr* lock : locks) locked_calls.emplace_back(lock, &call);
    } else if (member_call != nullptr && is_standard_mutex(member_call->getRecordDecl())) {
      track_lock(*member_call, function.getASTContext(), locks);
    }
  });
  return locked_calls;
}

void check_blocking_calls(const ParsedUnit& unit, const SuspendAnalysis& analysis) {
  for (const clang::FunctionDecl* function : analysis.get_lowering_candidates()) {
    if (!analysis.suspends(*function) || !function->doesThisDeclarationHaveABody() ||
        is_in_runtime(function)) {
      continue;
    }
    for_each_direct_call(*function, [&](const clang::CallExpr& call) {
      const clang::FunctionDecl& callee = *call.getDirectCallee();
      if (!analysis.suspends(callee) && is_blocking(callee))
        unit.reporter.report(call.getExprLoc(), diag::warn_blocking_call,
                             describe_function(callee));
    });
    llvm::DenseSet<const clang::CallExpr*> reported_locks;
    for (const auto& [lock, call] : find_locked_calls(*function, analysis)) {
      if (reported_locks.insert(lock).second)
        unit.reporter.report(lock->getExprLoc(), diag::warn_mutex_locked,
                             describe_function(*call->getDirectCallee()));
    }
  }
}

}  // namespace fermata
