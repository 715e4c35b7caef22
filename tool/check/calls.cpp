// Where suspend functions may be called and named.
#include "check/check.h"
#include "check/wrapper_hints.h"
#include "diagnostics/table.h"
#include "frontend/attributes.h"
#include "frontend/walk.h"

namespace fermata {
namespace {

bool binds_to_temporary(const clang::Expr* argument) {
  if (const auto* preset = dyn_cast<clang::CXXDefaultArgExpr>(argument))
    argument = preset->getExpr();
  return argument->isGLValue() &&
         any_evaluated(argument, llvm::IsaPred<clang::MaterializeTemporaryExpr>);
}

class CallChecker {
 public:
  CallChecker(const ParsedUnit& unit, const SuspendAnalysis& analysis)
      : unit_(unit),
        sources_(unit.context.getSourceManager()),
        reporter_(unit.reporter),
        analysis_(analysis) {}

  void check(const CallSite& site) {
    if (site.context == EvaluationContext::exempt) return check_forwarded(site);
    const std::optional<Diagnostic> error = diagnose_call(site);
    if (!error) return;
    const std::vector<Use> chain = instantiation_chain(site);
    // The user can do nothing inside a library, so the error stands where they handed it over.
    const auto own = llvm::find_if(
        chain, [this](const Use& use) { return !sources_.isInSystemHeader(use.second); });
    const auto shown = own != chain.end() ? own : chain.begin();
    // A use in the initializer of a static, such as std::visit's table, belongs to no function.
    const auto library_use = std::find_if(std::make_reverse_iterator(shown), chain.rend(),
                                          [](const Use& use) { return use.first != nullptr; });
    if (library_use == chain.rend()) {
      reporter_.report(shown->second, *error);
    } else {
      reporter_.report(shown->second, diag::err_call_from_library,
                       describe_function(find_cause(site)),
                       library_use->first->getQualifiedNameAsString());
      reporter_.report(chain.front().second, diag::note_plain_call);
    }
    for (auto use = std::next(shown); use != chain.end(); ++use) {
      reporter_.report(use->second, diag::note_instantiation_requested);
    }
    explain(shown == chain.begin() ? *site.callee : find_cause(site));
    if (shown == chain.begin()) suggest(site);
    const auto* lambda = dyn_cast<clang::CXXMethodDecl>(&find_cause(site));
    if (library_use == chain.rend() || !is_lambda(lambda)) return;
    for (const clang::LambdaExpr* value :
         llvm::ArrayRef(analysis_.get_lambda_instantiations(*lambda->getParent()))
             .take_front()
             .vec())
      suggest_wrapper_type(unit_, *value);
  }

  void check(const FunctionReference& reference) {
    const clang::SourceLocation location = reference.name->getExprLoc();
    if (is_lambda(reference.function)) {
      reporter_.report(location, diag::err_address_of_lambda_call_operator);
      return reporter_.report(reference.function->getLocation(), diag::note_lambda_declared);
    }
    if (isa<clang::CXXConversionDecl>(reference.function)) {
      reporter_.report(location, diag::err_lambda_to_function_pointer,
                       reference.function->getReturnType());
      suggest_wrapper_type(unit_, *reference.name);
      return;
    }
    reporter_.report(location, diag::err_address_of_suspend_function,
                     reference.function->getDeclName());
    if (!suggest_wrapper_type(unit_, *reference.name))
      reporter_.report(location, diag::note_wrap_in_lambda);
  }

 private:
  using Use = std::pair<const clang::FunctionDecl*, clang::SourceLocation>;

  // The runtime keeps a converted argument alive only if it can tell the parameter's type.
  void check_forwarded(const CallSite& site) {
    if (has_single_signature(cast<clang::CallExpr>(*site.call))) return;
    for (const clang::Expr* argument : llvm::drop_begin(get_arguments(*site.call))) {
      if (!binds_to_temporary(argument)) continue;
      return reporter_.report(site.callee->getLocation(),
                              diag::err_temporary_for_overloaded_callable,
                              describe_function(*site.callee), argument->getType());
    }
  }

  [[nodiscard]] std::optional<Diagnostic> diagnose_call(const CallSite& site) const {
    const std::string callee = describe_function(*site.callee);
    switch (site.context) {
      case EvaluationContext::default_argument:
        return Diagnostic(diag::err_call_in_default_argument, callee);
      case EvaluationContext::member_initializer:
        return Diagnostic(diag::err_call_in_member_initializer, callee);
      case EvaluationContext::static_initializer:
        return Diagnostic(diag::err_call_in_static_initializer, callee);
      case EvaluationContext::constructor_initializer:
        return Diagnostic(diag::err_call_in_constructor_initializer, callee);
      default:
        break;
    }
    if (analysis_.suspends(*site.caller)) return std::nullopt;
    const std::string caller = describe_function(*site.caller);
    if (isa<clang::CXXConstructorDecl>(site.caller) &&
        diagnose_unsupported_declaration({site.caller, nullptr, true}) != nullptr) {
      return Diagnostic(diag::err_call_from_constructor, callee, caller);
    }
    if (isa<clang::CXXDestructorDecl>(site.caller)) {
      return Diagnostic(diag::err_call_from_destructor, callee, caller);
    }
    return Diagnostic(diag::err_call_from_plain_function, callee, caller);
  }

  // The call, then each use that caused the instantiation around the one before.
  [[nodiscard]] std::vector<Use> instantiation_chain(const CallSite& site) const {
    std::vector<Use> chain{{site.caller, site.call->getExprLoc()}};
    llvm::DenseSet<const clang::FunctionDecl*> seen;
    while (chain.back().first != nullptr && seen.insert(chain.back().first).second) {
      const clang::FunctionDecl& function = *chain.back().first;
      Use use = analysis_.first_use(function);
      if (use.second.isInvalid() && !sources_.isInSystemHeader(function.getPointOfInstantiation()))
        use = {nullptr, function.getPointOfInstantiation()};
      if (use.second.isInvalid()) break;
      chain.push_back(use);
    }
    // A virtual member of the library's is instantiated with its class, not by a use.
    if (const clang::FunctionDecl& cause = find_cause(site);
        sources_.isInSystemHeader(chain.back().second) && is_lambda(&cause)) {
      chain.emplace_back(nullptr, cause.getLocation());
    }
    return chain;
  }

  // Follows the inferred functions down to the call that suspends.
  void explain(const clang::FunctionDecl& callee) {
    const clang::FunctionDecl* function = &callee;
    for (; !is_lambda(function) && analysis_.reason(*function) != nullptr;
         function = analysis_.reason(*function)->callee) {
      const CallSite& reason = *analysis_.reason(*function);
      if (sources_.isInSystemHeader(reason.call->getExprLoc())) continue;
      reporter_.report(reason.call->getExprLoc(), diag::note_instantiation_suspends,
                       function->getDeclName(), describe_function(*reason.callee));
    }
    if (const CallSite* reason = analysis_.reason(*function)) {
      reporter_.report(function->getLocation(), diag::note_lambda_declared);
      reporter_.report(reason->call->getExprLoc(), diag::note_lambda_suspends,
                       describe_function(*reason->callee));
    } else {
      reporter_.report(function->getFirstDecl()->getLocation(), diag::note_declared_suspend,
                       function->getDeclName());
    }
  }

  // The lambda or annotated function that an inferred function suspends in.
  [[nodiscard]] const clang::FunctionDecl& find_cause(const CallSite& site) const {
    const CallSite* reason = is_lambda(site.callee) ? nullptr : analysis_.reason(*site.callee);
    return reason != nullptr ? find_cause(*reason) : *site.callee;
  }

  void suggest(const CallSite& site) {
    if (site.context != EvaluationContext::body || is_lambda(site.caller) ||
        diagnose_unsupported_declaration({site.caller, nullptr, true}) != nullptr)
      return;
    const clang::FunctionDecl* pattern = site.caller->getTemplateInstantiationPattern(false);
    const clang::FunctionDecl& first =
        *(pattern != nullptr ? pattern : site.caller)->getFirstDecl();
    reporter_.report(first.getLocation(), diag::note_add_attribute_to_caller, first.getDeclName(),
                     clang::FixItHint::CreateInsertion(first.getInnerLocStart(), "[[suspend]] "));
  }

  const ParsedUnit& unit_;
  const clang::SourceManager& sources_;
  Reporter& reporter_;
  const SuspendAnalysis& analysis_;
};

}  // namespace

void check_call(const ParsedUnit& unit, const SuspendAnalysis& analysis, const CallSite& site) {
  CallChecker(unit, analysis).check(site);
}

void check_reference(const ParsedUnit& unit, const SuspendAnalysis& analysis,
                     const FunctionReference& reference) {
  CallChecker(unit, analysis).check(reference);
}

void check_calls(const ParsedUnit& unit, const SuspendAnalysis& analysis) {
  for (const CallSite& site : analysis.suspend_calls()) check_call(unit, analysis, site);
  for (const FunctionReference& reference : analysis.references())
    check_reference(unit, analysis, reference);
}

}  // namespace fermata
