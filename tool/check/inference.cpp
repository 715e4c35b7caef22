// Finds the lambdas and the instantiations of unannotated templates that suspend.
#include "check/check.h"
#include "frontend/attributes.h"

namespace fermata {

// Any other function that calls a suspend function is reported as a plain caller.
bool SuspendAnalysis::is_inferable(const clang::FunctionDecl& function) const {
  if (is_lambda(&function)) return true;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  const clang::FunctionDecl& written = get_first_written_declaration(function);
  return function.isTemplateInstantiation() && function.doesThisDeclarationHaveABody() &&
         !is_declared_suspend(function) && !is_in_runtime(&function) && !function.isConsteval() &&
         !addressed_instantiations_.contains(function.getCanonicalDecl()) &&
         (method == nullptr ||
          (!method->isVirtual() && method->getParent()->isLocalClass() == nullptr)) &&
         written.isTemplated() &&
         diagnose_unsupported_declaration({&function, nullptr, true}) == nullptr;
}

void SuspendAnalysis::infer_suspend_functions() {
  llvm::DenseMap<const clang::FunctionDecl*, std::vector<const CallSite*>> calls_by_callee;
  std::vector<const CallSite*> pending;
  for (const CallSite& site : calls_) {
    if (site.context != EvaluationContext::body || site.caller == nullptr) continue;
    (is_declared_suspend(*site.callee) ? pending : calls_by_callee[site.callee]).push_back(&site);
  }
  for (std::size_t next = 0; next < pending.size(); ++next) {
    const CallSite& site = *pending[next];
    if (!is_inferable(*site.caller) || !inferred_functions_.try_emplace(site.caller, site).second)
      continue;
    if (is_lambda(site.caller))
      suspend_closures_.insert(cast<clang::CXXMethodDecl>(site.caller)->getParent()->getLocation());
    llvm::append_range(pending, calls_by_callee.lookup(site.caller));
  }
}

// A lowered copy serves the suspending instantiations that lowered code calls. A call in a template
// has one lowered text, so the copy also serves the plain instantiations that the same call
// reaches.
void SuspendAnalysis::select_copied_instantiations() {
  llvm::DenseMap<const clang::FunctionDecl*, std::vector<const CallSite*>> calls_by_caller;
  for (const CallSite& site : calls_) {
    if (site.context == EvaluationContext::body) calls_by_caller[site.caller].push_back(&site);
  }
  std::vector<const clang::FunctionDecl*> callers;
  llvm::copy_if(candidates_, std::back_inserter(callers),
                [this](const clang::FunctionDecl* function) {
                  return !is_lambda(function) ||
                         lambda_ever_suspends(*cast<clang::CXXMethodDecl>(function)->getParent());
                });
  const auto select = [&](const clang::FunctionDecl& function) {
    if (is_lambda(&function) || !is_inferable(function) ||
        !copied_instantiations_.insert(&function).second)
      return;
    callers.push_back(&function);
    candidates_.push_back(&function);
    instantiations_by_body_[function.getBody()->getBeginLoc()].push_back(&function);
    // A friend declaration in a class template is a redeclaration only in its instantiations.
    for (const clang::FunctionDecl* declaration : get_first_written_declaration(function).redecls())
      inferred_templates_.insert(declaration->getLocation());
    for (const clang::SourceLocation location :
         friend_locations_.lookup(function.getCanonicalDecl()))
      inferred_templates_.insert(location);
    inferred_names_.insert(function.getDeclName());
    if (!isa<clang::CXXMethodDecl>(function)) free_function_names_.insert(function.getDeclName());
  };
  for (const CallSite& site : calls_) {
    if (site.context == EvaluationContext::exempt && suspends(*site.callee)) select(*site.callee);
  }

  // A plain call waits here until its location suspends and its callee has a lowered declaration.
  llvm::DenseSet<clang::SourceLocation> suspension_points;
  std::vector<const CallSite*> plain_calls;
  for (std::size_t next = 0; next < callers.size();) {
    for (; next < callers.size(); ++next) {
      for (const CallSite* site : calls_by_caller.lookup(callers[next])) {
        if (!suspends(*site->callee)) {
          plain_calls.push_back(site);
          continue;
        }
        suspension_points.insert(get_call_location(*site->call));
        select(*site->callee);
      }
    }
    llvm::erase_if(plain_calls, [&](const CallSite* site) {
      const bool is_lowered = suspension_points.contains(get_call_location(*site->call)) &&
                              has_lowered_declaration(*site->callee);
      if (is_lowered) select(*site->callee);
      return is_lowered;
    });
  }
}

bool SuspendAnalysis::has_lowered_declaration(const clang::FunctionDecl& function) const {
  return is_declared_suspend(function) ||
         (!inferred_templates_.empty() &&
          inferred_templates_.contains(get_first_written_declaration(function).getLocation()));
}

}  // namespace fermata
