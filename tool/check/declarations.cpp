// Which declarations may be suspend functions.
#include "check/check.h"
#include "diagnostics/table.h"
#include "frontend/attributes.h"

namespace fermata {
namespace {

void check_attribute_comes_first(const clang::FunctionDecl& function, Reporter& reporter) {
  const clang::AnnotateAttr* mark = find_attribute(function, AttributeKind::suspend);
  if (mark == nullptr || mark->isInherited()) return;
  const clang::FunctionDecl* first = function.getFirstDecl();
  if (const clang::FunctionTemplateDecl* primary = function.getPrimaryTemplate()) {
    first = primary->getTemplatedDecl()->getFirstDecl();
  } else if (const clang::FunctionDecl* member = function.getInstantiatedFromMemberFunction()) {
    first = member->getFirstDecl();
  }
  const auto* method = dyn_cast<clang::CXXMethodDecl>(first);
  if (has_attribute(*first, AttributeKind::suspend) ||
      (method != nullptr && method->size_overridden_methods() != 0)) {
    return;
  }
  reporter.report(mark->getLocation(), diag::err_attribute_not_on_first_declaration,
                  function.getDeclName());
  reporter.report(first->getLocation(), diag::note_add_attribute_to_first_declaration,
                  clang::FixItHint::CreateInsertion(first->getInnerLocStart(), "[[suspend]] "));
}

// The compiler calls the others where the source spells no call.
bool can_operator_suspend(const clang::FunctionDecl& function) {
  return !function.isDefaulted() &&
         !llvm::is_contained(
             {clang::OO_None, clang::OO_New, clang::OO_Array_New, clang::OO_Delete,
              clang::OO_Array_Delete, clang::OO_Arrow, clang::OO_Spaceship, clang::OO_Coawait},
             function.getOverloadedOperator());
}

const DiagnosticKind* diagnose_constructor(const clang::CXXConstructorDecl& constructor) {
  if (constructor.isCopyOrMoveConstructor() || constructor.isDefaulted() ||
      constructor.isImplicit())
    return &diag::err_suspend_implicit_constructor;
  // If the body throws after a suspension, only the destructor can destroy the members.
  const clang::CXXDestructorDecl* destructor = constructor.getParent()->getDestructor();
  if (destructor != nullptr && (destructor->isUserProvided() || destructor->isDeleted() ||
                                destructor->getAccess() != clang::AS_public))
    return &diag::err_suspend_constructor_with_destructor;
  const auto is_adjusted = [](const clang::ParmVarDecl* parameter) {
    return isa<clang::DecayedType>(parameter->getType());
  };
  return isa_and_nonnull<clang::CXXTryStmt>(constructor.getBody()) ||
                 llvm::any_of(constructor.parameters(), is_adjusted)
             ? &diag::err_suspend_constructor_syntax
             : nullptr;
}

void check_overrides(const clang::CXXMethodDecl& method, Reporter& reporter) {
  for (const clang::CXXMethodDecl* overridden : method.overridden_methods()) {
    if (SuspendAnalysis::is_declared_suspend(*overridden)) continue;
    reporter.report(method.getLocation(), diag::err_suspend_overrides_plain, method.getDeclName(),
                    overridden);
    reporter.report(
        overridden->getLocation(), diag::note_add_attribute_to_overridden,
        clang::FixItHint::CreateInsertion(overridden->getInnerLocStart(), "[[suspend]] "));
  }
}

}  // namespace

const DiagnosticKind* diagnose_unsupported_declaration(const WrittenFunction& written) {
  const clang::FunctionDecl& function = *written.decl;
  const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function);
  if (const DiagnosticKind* error =
          constructor != nullptr ? diagnose_constructor(*constructor) : nullptr)
    return error;
  if (isa<clang::CXXDestructorDecl>(function)) return &diag::err_suspend_destructor;
  if (isa<clang::CXXConversionDecl>(function)) return &diag::err_suspend_conversion;
  if (function.getIdentifier() == nullptr && constructor == nullptr &&
      !can_operator_suspend(function)) {
    return &diag::err_suspend_operator;
  }
  if (written.lambda == nullptr && !written.is_inferred ? function.isConstexpr()
                                                        : function.isConsteval()) {
    return &diag::err_suspend_constexpr;
  }
  if (function.isVariadic()) return &diag::err_suspend_c_variadic;
  if (isa_and_nonnull<clang::CoroutineBodyStmt>(function.getBody())) {
    return &diag::err_suspend_cxx20_coroutine;
  }
  if (function.hasCXXExplicitFunctionObjectParameter()) {
    return &diag::err_suspend_explicit_object_parameter;
  }
  if (written.lambda != nullptr && function.isStatic()) return &diag::err_suspend_static_lambda;
  if (function.getFunctionTypeLoc().isNull()) return &diag::err_suspend_through_typedef;
  return nullptr;
}

void check_declarations(const ParsedUnit& unit, const SuspendAnalysis& analysis) {
  for (const WrittenFunction& written : analysis.functions()) {
    if (written.is_inferred) continue;
    const clang::FunctionDecl& function = *written.decl;
    if (const DiagnosticKind* error = diagnose_unsupported_declaration(written)) {
      unit.reporter.report(function.getLocation(), *error, describe_function(function));
    }
    check_attribute_comes_first(function, unit.reporter);
    if (const auto* method = dyn_cast<clang::CXXMethodDecl>(&function)) {
      check_overrides(*method, unit.reporter);
    }
    for (const clang::CXXMethodDecl* instantiation :
         analysis.get_virtual_instantiations(function)) {
      if (SuspendAnalysis::is_declared_suspend(*instantiation)) {
        check_overrides(*instantiation, unit.reporter);
      } else {
        unit.reporter.report(function.getLocation(), diag::err_override_in_some_instantiations,
                             function.getDeclName(), instantiation->getParent());
      }
    }
  }
}

}  // namespace fermata
