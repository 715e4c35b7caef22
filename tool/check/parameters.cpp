// Values with no move constructor, where lowering cannot build them in place, and the statics of
// lambdas that only some files lower.
#include "check/check.h"
#include "diagnostics/table.h"
#include "frontend/attributes.h"
#include "frontend/walk.h"

namespace fermata {
namespace {

// Whether a second lowered signature, which another file may have, would be observable.
bool needs_one_signature(const clang::FunctionDecl& function) {
  const clang::SourceManager& sources = function.getASTContext().getSourceManager();
  const clang::FunctionDecl& written = get_first_written_declaration(function);
  if (!function.isExternallyVisible() || sources.isInMainFile(written.getLocation()) ||
      is_in_runtime(&written)) {
    return false;
  }
  if (function.getTemplateSpecializationKind() != clang::TSK_ImplicitInstantiation ||
      !function.hasBody()) {
    return true;
  }
  bool has_identity = false;
  Walk walk;
  walk.on_declaration = [&](const clang::Decl& decl) {
    const auto* type = dyn_cast<clang::CXXRecordDecl>(&decl);
    has_identity =
        has_identity || has_static_state(&decl) || (type != nullptr && !type->isLambda());
    return true;
  };
  walk.over(function.getBody());
  return has_identity;
}

// One lowered declaration serves all instantiations, and must match those of its overrides.
void check_instantiations_agree(const clang::FunctionDecl& function,
                                const SuspendAnalysis& analysis, Reporter& reporter) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    const clang::QualType type = parameter->getType();
    if (!analysis.is_passed_in_place(*parameter) || isa<clang::CXXConstructorDecl>(function) ||
        classify_move_constructor(type.getUnqualifiedType()) == MoveConstructibility::copies) {
      continue;
    }
    if (type->isReferenceType() || (method != nullptr && method->isVirtual()) ||
        needs_one_signature(function)) {
      reporter.report(parameter->getLocation(), diag::err_parameter_passing_differs, parameter,
                      type);
    }
  }
}

// The runtime and plain code pass their arguments on as they are.
void check_forwarded_arguments(const CallSite& site, const SuspendAnalysis& analysis,
                               Reporter& reporter) {
  const unsigned first = isa<clang::CXXOperatorCallExpr>(site.call) ? 1 : 0;
  for (const auto& [parameter, argument] :
       llvm::zip(site.callee->parameters(), llvm::drop_begin(get_arguments(*site.call), first))) {
    if (!analysis.is_passed_in_place(*parameter)) continue;
    const auto* copy = dyn_cast<clang::CXXConstructExpr>(argument->IgnoreImplicit());
    const clang::Expr* source =
        (copy != nullptr && copy->getNumArgs() > 0 ? copy->getArg(0) : argument)->IgnoreImplicit();
    const bool is_runtime = site.context == EvaluationContext::exempt;
    if (is_runtime && !source->isLValue() && !source->getType().isConstQualified()) continue;
    reporter.report(parameter->getLocation(), diag::err_parameter_copied_by_plain_caller, parameter,
                    parameter->getType(), !is_runtime);
  }
}

void report_statics(const clang::FunctionDecl& function, const DiagnosticKind& error,
                    Reporter& reporter) {
  Walk walk;
  walk.on_declaration = [&](const clang::Decl& decl) {
    if (has_static_state(&decl))
      reporter.report(decl.getLocation(), error, cast<clang::VarDecl>(&decl));
    return true;
  };
  walk.over(function.getBody());
}

}  // namespace

void check_parameters(const ParsedUnit& unit, const SuspendAnalysis& analysis) {
  for (const clang::FunctionDecl* function : analysis.get_lowering_candidates()) {
    if (!has_attribute(*function, AttributeKind::lowered))
      check_instantiations_agree(*function, analysis, unit.reporter);
    if (analysis.suspends(*function)) continue;
    if (!is_lambda(function)) {
      report_statics(*function, diag::err_inferred_template_static, unit.reporter);
      continue;
    }
    const clang::CXXRecordDecl& closure = *cast<clang::CXXMethodDecl>(function)->getParent();
    if (closure.isExternallyVisible() && analysis.lambda_ever_suspends(closure) &&
        analysis.is_shared_between_files(closure))
      report_statics(*function, diag::err_shared_lambda_static, unit.reporter);
  }
  for (const CallSite& site : analysis.suspend_calls()) {
    if (site.context == EvaluationContext::exempt)
      check_forwarded_arguments(site, analysis, unit.reporter);
  }
  for (const CallSite& site : analysis.get_plain_lambda_calls()) {
    check_forwarded_arguments(site, analysis, unit.reporter);
    const clang::QualType result = site.callee->getReturnType();
    if (classify_move_constructor(result.getUnqualifiedType()) != MoveConstructibility::moves)
      unit.reporter.report(site.call->getExprLoc(), diag::err_plain_lambda_result_immovable,
                           result);
  }
}

}  // namespace fermata
