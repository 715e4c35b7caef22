// Rejects an unannotated template where its lowered copy would behave differently from the
// original.
#include "check/check.h"
#include "diagnostics/table.h"

namespace fermata {
namespace {

bool names_local_type(clang::QualType type, const clang::FunctionDecl& function);

bool has_local_argument(llvm::ArrayRef<clang::TemplateArgument> arguments,
                        const clang::FunctionDecl& function) {
  return llvm::any_of(arguments, [&](const clang::TemplateArgument& argument) {
    if (argument.getKind() == clang::TemplateArgument::Pack)
      return has_local_argument(argument.pack_elements(), function);
    return argument.getKind() == clang::TemplateArgument::Type &&
           names_local_type(argument.getAsType(), function);
  });
}

bool names_local_type(clang::QualType type, const clang::FunctionDecl& function) {
  const clang::Type& element = *type->getBaseElementTypeUnsafe();
  if (!element.getPointeeType().isNull())
    return names_local_type(element.getPointeeType(), function);
  for (const clang::DeclContext* scope = element.getAsTagDecl(); scope != nullptr;
       scope = scope->getParent()) {
    const auto* record = dyn_cast<clang::ClassTemplateSpecializationDecl>(scope);
    const auto* owner = dyn_cast<clang::FunctionDecl>(scope);
    const clang::TemplateArgumentList* arguments = record != nullptr ? &record->getTemplateArgs()
                                                   : owner != nullptr
                                                       ? owner->getTemplateSpecializationArgs()
                                                       : nullptr;
    if (owner == &function ||
        (arguments != nullptr && has_local_argument(arguments->asArray(), function)))
      return true;
  }
  return false;
}

}  // namespace

void check_lowered_copies(const ParsedUnit& unit, const SuspendAnalysis& analysis) {
  for (const clang::FunctionDecl* function : analysis.get_lowering_candidates()) {
    if (is_lambda(function) || SuspendAnalysis::is_declared_suspend(*function)) continue;
    if (names_local_type(function->getReturnType(), *function)) {
      unit.reporter.report(function->getLocation(), diag::err_inferred_template_local_result,
                           function->getDeclName(), function->getReturnType());
    }
  }
}

}  // namespace fermata
