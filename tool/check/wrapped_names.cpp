// Finds the names of suspend functions that are converted to one of the runtime's wrappers.
#include "check/check.h"
#include "check/library.h"

namespace fermata {
const clang::DeclRefExpr* find_suspend_name(const clang::Expr* value) {
  value = value->IgnoreParenImpCasts();
  if (const auto* address = dyn_cast<clang::UnaryOperator>(value);
      address != nullptr && address->getOpcode() == clang::UO_AddrOf) {
    value = address->getSubExpr()->IgnoreParens();
  }
  const auto* name = dyn_cast<clang::DeclRefExpr>(value);
  const auto* function = name != nullptr ? dyn_cast<clang::FunctionDecl>(name->getDecl()) : nullptr;
  const bool has_lowered_address = function != nullptr && function->getIdentifier() != nullptr &&
                                   SuspendAnalysis::is_declared_suspend(*function) &&
                                   !is_in_runtime(function);
  return has_lowered_address ? name : nullptr;
}

void SuspendAnalysis::add_wrapped_names(const clang::CXXConstructExpr& construction,
                                        bool is_in_instantiation) {
  const auto add_name = [&](const clang::CXXRecordDecl* wrapper, const clang::Expr* value) {
    const clang::DeclRefExpr* name = find_suspend_name(value);
    // One token serves all instantiations, and a member of a dependent class may be plain in some.
    if (name != nullptr && !(is_in_instantiation && name->getDecl()->isCXXClassMember()))
      wrapped_names_.insert({name->getLocation(), {name, wrapper}});
  };
  const auto add = [&](const clang::CXXRecordDecl* wrapper, const clang::Expr* value) {
    if (!has_name(wrapper, {"Function", "CopyableFunction", "FunctionPointer"}) ||
        !is_in_runtime(wrapper))
      return;
    const auto* choice = dyn_cast<clang::ConditionalOperator>(value->IgnoreParenImpCasts());
    if (choice != nullptr && find_suspend_name(choice->getTrueExpr()) != nullptr &&
        find_suspend_name(choice->getFalseExpr()) != nullptr) {
      add_name(wrapper, choice->getTrueExpr());
      value = choice->getFalseExpr();
    }
    add_name(wrapper, value);
  };
  const clang::CXXRecordDecl* record = construction.getConstructor()->getParent();
  if (construction.getNumArgs() == 1) add(record, construction.getArg(0));
  // An element of a map forwards each argument to its member.
  if (construction.getNumArgs() == 2 && has_name(record, {"pair"}) &&
      is_in_standard_library(record)) {
    for (const auto& [member, argument] : llvm::zip(record->fields(), construction.arguments()))
      add(member->getType()->getAsCXXRecordDecl(), argument);
  }
}

// For `abi::function_value<f>`.
void SuspendAnalysis::add_wrapped_name(const clang::DeclRefExpr& variable,
                                       bool is_in_instantiation) {
  if (!variable.hasExplicitTemplateArgs() || !has_name(variable.getDecl(), {"function_value"}) ||
      !is_in_runtime(variable.getDecl()))
    return;
  const clang::DeclRefExpr* name =
      find_suspend_name(variable.getTemplateArgs()[0].getSourceExpression());
  if (name != nullptr && !(is_in_instantiation && name->getDecl()->isCXXClassMember()))
    wrapped_names_.insert({name->getLocation(), {name, variable.getType()->getAsCXXRecordDecl()}});
}

// FunctionPointer has no type for a function that takes a parameter in place.
void SuspendAnalysis::remove_unwrappable_names() {
  wrapped_names_.remove_if([this](const auto& entry) {
    const auto& [name, wrapper] = entry.second;
    return has_name(wrapper, {"FunctionPointer"}) &&
           llvm::any_of(name->getDecl()->getAsFunction()->parameters(),
                        [this](const clang::ParmVarDecl* parameter) {
                          return is_passed_in_place(*parameter);
                        });
  });
}

}  // namespace fermata
