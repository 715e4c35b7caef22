// A function that takes a sequence's Yield runs on the reader's thread, and may wait only for that.
#include <llvm/ADT/DenseSet.h>

#include "check/check.h"
#include "diagnostics/table.h"
#include "frontend/attributes.h"
#include "frontend/callee.h"

namespace fermata {
namespace {

bool refers_to(const clang::ParmVarDecl& parameter, llvm::StringRef name) {
  const clang::QualType type = parameter.getType()->getPointeeType();
  if (type.isNull()) return false;
  const clang::NamedDecl* named = type->getAsCXXRecordDecl();
  if (const auto* generic = type.getCanonicalType()->getAs<clang::TemplateSpecializationType>())
    named = generic->getTemplateName().getAsTemplateDecl();
  return named != nullptr && named->getIdentifier() != nullptr &&
         name.ends_with(named->getName()) && named->getQualifiedNameAsString() == name;
}

bool takes_yield(const clang::FunctionDecl& function) {
  return llvm::any_of(function.parameters(), [](const clang::ParmVarDecl* each) {
    return refers_to(*each, "fermata::Yield");
  });
}

bool is_lambda_of_one_reference(const clang::FunctionDecl& function) {
  return is_lambda(&function) && function.getNumParams() == 1 &&
         function.getParamDecl(0)->getType()->isReferenceType();
}

bool is_instantiated_for(const clang::FunctionDecl& lambda, llvm::StringRef name) {
  const clang::FunctionTemplateDecl* generic = lambda.getDescribedFunctionTemplate();
  return generic != nullptr &&
         llvm::any_of(generic->specializations(), [name](const clang::FunctionDecl* each) {
           return each->getNumParams() == 1 && refers_to(*each->getParamDecl(0), name);
         });
}

// Every wait ends in one of the runtime's hand-lowered functions. A Function's target is not known.
bool waits(const clang::FunctionDecl& callee) {
  if (!has_attribute(callee, AttributeKind::lowered)) return false;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&callee);
  const clang::NamedDecl& named =
      method != nullptr ? static_cast<const clang::NamedDecl&>(*method->getParent()) : callee;
  const llvm::StringRef harmless[] = {"Yield",           "Function",        "CopyableFunction",
                                      "FunctionPointer", "current_context", "current_job",
                                      "is_active",       "ensure_active"};
  return llvm::none_of(harmless,
                       [&](llvm::StringRef name) { return is_runtime_name(named, name); });
}

// The first call that waits, among `call` and all that it leads to. Null if there is none.
const CallSite* first_wait(const SuspendAnalysis& analysis, const CallSite& call,
                           llvm::DenseSet<const clang::FunctionDecl*>& seen) {
  if (waits(*call.callee)) return &call;
  const clang::FunctionDecl* body = call.callee->getDefinition();
  const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(body);
  if (body == nullptr || (method != nullptr && method->isVirtual())) return nullptr;
  if (takes_yield(*body) || !seen.insert(body).second) return nullptr;
  for (const CallSite* inner : analysis.calls_from(*body)) {
    if (const CallSite* wait = first_wait(analysis, *inner, seen)) return wait;
  }
  return nullptr;
}

}  // namespace

bool is_yield(const clang::FunctionDecl& callee) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&callee);
  return method != nullptr && method->getOverloadedOperator() == clang::OO_Call &&
         is_runtime_name(*method->getParent(), "Yield");
}

bool is_sequence_body(const clang::FunctionDecl& function) {
  if (!is_lambda_of_one_reference(function)) return false;
  if (takes_yield(function)) return true;
  // Each file must give a header's lambda the same signature, whatever it instantiates.
  const clang::SourceManager& sources = function.getASTContext().getSourceManager();
  return sources.isWrittenInMainFile(sources.getExpansionLoc(function.getLocation())) &&
         is_instantiated_for(function, "fermata::Yield");
}

bool is_flow_body(const clang::FunctionDecl& function) {
  return is_lambda_of_one_reference(function) &&
         is_instantiated_for(function, "fermata::detail::Emitter");
}

void check_sequences(const ParsedUnit& unit, const SuspendAnalysis& analysis) {
  for (const CallSite& site : analysis.suspend_calls()) {
    if (site.context != EvaluationContext::body || !takes_yield(*site.caller)) continue;
    llvm::DenseSet<const clang::FunctionDecl*> seen;
    const CallSite* wait = first_wait(analysis, site, seen);
    if (wait == nullptr) continue;
    unit.reporter.report(site.call->getExprLoc(), diag::err_sequence_suspends_elsewhere,
                         wait->callee->getDeclName());
    if (wait != &site) {
      unit.reporter.report(wait->call->getExprLoc(), diag::note_suspension_point,
                           describe_function(*wait->callee));
    }
  }
}

}  // namespace fermata
