#include "annotate/indirect_calls.h"

#include <llvm/ADT/SetVector.h>

#include "check/check.h"
#include "check/library.h"
#include "check/substitutions.h"
#include "frontend/walk.h"

namespace fermata {
namespace {

using StatementCallback = llvm::function_ref<void(const clang::Stmt&)>;

const clang::FunctionDecl* find_direct_callee(const clang::Stmt& statement) {
  return isa<clang::CallExpr, clang::CXXConstructExpr>(statement)
             ? get_callee(cast<clang::Expr>(statement))
             : nullptr;
}

llvm::ArrayRef<const clang::Expr*> get_written_arguments(const clang::Expr& call) {
  const auto* direct_call = dyn_cast<clang::CallExpr>(&call);
  return direct_call != nullptr ? CallOperands(*direct_call).arguments : get_arguments(call);
}

// Whether `value` is a function of that type, or a pointer or a pointer to member for one.
bool has_function_type(const clang::Expr& value, const clang::FunctionDecl& function) {
  const auto* access = dyn_cast<clang::BinaryOperator>(value.IgnoreParens());
  const clang::QualType type =
      (access != nullptr && access->isPtrMemOp() ? *access->getRHS() : value).getType();
  const clang::QualType pointee = type->getPointeeType();
  return function.getASTContext().hasSameType(pointee.isNull() ? type : pointee,
                                              function.getType());
}

// Visits the code of `root`, and of each declaration that `find_next` returns for a part of that.
void for_each_reachable(const clang::Decl& root,
                        llvm::function_ref<const clang::Decl*(const clang::Stmt&)> find_next) {
  llvm::SetVector<const clang::Decl*> declarations;
  declarations.insert(&root);
  const auto visit = [&](const clang::Stmt& statement) {
    if (const clang::Decl* next = find_next(statement)) declarations.insert(next);
    return true;
  };
  // NOLINTNEXTLINE(modernize-loop-convert): `visit` appends to `declarations`
  for (std::size_t index = 0; index < declarations.size(); ++index) {
    const clang::Decl* decl = declarations[index];
    if (const auto* variable = dyn_cast<clang::VarDecl>(decl))
      for_each_evaluated(variable->getAnyInitializer(), visit);
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(decl)) {
      for (const clang::CXXCtorInitializer* initializer : constructor->inits())
        for_each_evaluated(initializer->getInit(), visit);
    }
    for_each_evaluated(decl->getBody(), visit);
  }
}

struct ArgumentUses {
  bool is_called = false;
  bool is_erased = false;  // as by std::function
};

// What an instantiation, and those that it calls, do with values of the type of `function`.
ArgumentUses find_uses(const clang::FunctionDecl& instantiation,
                       const clang::FunctionDecl& function) {
  ArgumentUses uses;
  const auto is_function = [&](const clang::Expr* value) {
    return has_function_type(*value, function);
  };
  if (is_in_runtime(&instantiation)) return uses;
  for_each_reachable(instantiation, [&](const clang::Stmt& statement) -> const clang::Decl* {
    const clang::FunctionDecl* callee = find_direct_callee(statement);
    if (callee == nullptr) {
      const auto* call = dyn_cast<clang::CallExpr>(&statement);
      uses.is_called |= call != nullptr && is_function(call->getCallee());
      return nullptr;
    }
    if (erases_type(*callee)) {
      uses.is_erased |= llvm::any_of(get_arguments(cast<clang::Expr>(statement)), is_function);
      return nullptr;
    }
    return (callee->isTemplateInstantiation() || is_lambda(callee)) && !is_in_runtime(callee)
               ? callee
               : nullptr;
  });
  return uses;
}

// The library keeps the functions that call the visitor in constant tables.
std::vector<const clang::FunctionDecl*> find_visitor_functions(const clang::FunctionDecl& visit) {
  llvm::SetVector<const clang::FunctionDecl*> functions;
  for_each_reachable(visit, [&](const clang::Stmt& statement) -> const clang::Decl* {
    const auto* name = dyn_cast<clang::DeclRefExpr>(&statement);
    const clang::Decl* decl = name != nullptr ? name->getDecl() : find_direct_callee(statement);
    if (decl == nullptr || is_in_standard_library(decl)) return decl;
    if (const clang::FunctionDecl* function = decl->getAsFunction()) functions.insert(function);
    return nullptr;
  });
  return {functions.begin(), functions.end()};
}

// Also through the local variables that it names, which may hold a result of std::bind.
void for_each_operand(const clang::Expr& call, StatementCallback visit) {
  llvm::SetVector<const clang::Stmt*> roots;
  roots.insert(&call);
  // NOLINTNEXTLINE(modernize-loop-convert): the callback appends to `roots`
  for (std::size_t index = 0; index < roots.size(); ++index) {
    for_each_evaluated(roots[index], [&](const clang::Stmt& statement) {
      visit(statement);
      const auto* name = dyn_cast<clang::DeclRefExpr>(&statement);
      const auto* variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
      if (variable != nullptr && variable->isLocalVarDecl()) roots.insert(variable->getInit());
      return true;
    });
  }
}

}  // namespace

IndirectCalls find_indirect_calls(llvm::ArrayRef<const clang::Expr*> template_calls) {
  IndirectCalls result;
  for (const clang::Expr* call : template_calls) {
    const clang::FunctionDecl& callee = *get_callee(*call);
    if (callee.isInStdNamespace() && has_name(&callee, {"visit"}))
      result.callees_by_call[call] = find_visitor_functions(callee);
    for (const auto& [index, argument] : llvm::enumerate(get_written_arguments(*call))) {
      const clang::DeclRefExpr* name = find_suspend_name(argument->IgnoreImplicit());
      if (name != nullptr && accepts_function_name(callee, index) &&
          !find_uses(callee, *name->getDecl()->getAsFunction()).is_erased)
        result.accepted_names.insert(name);
    }
  }
  if (result.accepted_names.empty()) return result;
  for (const clang::Expr* call : template_calls) {
    for_each_operand(*call, [&](const clang::Stmt& operand) {
      const auto* name = dyn_cast<clang::DeclRefExpr>(&operand);
      if (name == nullptr || !result.accepted_names.contains(name)) return;
      const clang::FunctionDecl* function = name->getDecl()->getAsFunction();
      if (find_uses(*get_callee(*call), *function).is_called)
        result.callees_by_call[call].push_back(function);
    });
  }
  return result;
}

}  // namespace fermata
