#include "frontend/callee.h"

#include <clang/AST/ASTLambda.h>

namespace fermata {
namespace {

unsigned count_members(const clang::CXXRecordDecl& record, clang::DeclarationName name) {
  auto count = static_cast<unsigned>(llvm::range_size(record.lookup(name)));
  if (count != 0) return count;
  for (const clang::CXXBaseSpecifier& base : record.bases()) {
    count += count_members(*base.getType()->getAsCXXRecordDecl(), name);
  }
  return count;
}

}  // namespace

bool is_lambda(const clang::FunctionDecl* function) {
  return function != nullptr && clang::isLambdaCallOperator(function);
}

std::string describe_function(const clang::FunctionDecl& function) {
  if (is_lambda(&function)) return "lambda";
  if (!isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(function))
    return "function '" + function.getNameAsString() + "'";
  return (isa<clang::CXXConstructorDecl>(function) ? "constructor of '" : "destructor of '") +
         cast<clang::CXXMethodDecl>(function).getParent()->getNameAsString() + "'";
}

const clang::FunctionDecl* named_function_around(const clang::FunctionDecl& lambda) {
  for (const clang::DeclContext* scope = lambda.getParent(); scope != nullptr;
       scope = scope->getParent()) {
    const auto* function = dyn_cast<clang::FunctionDecl>(scope);
    if (function != nullptr && !is_lambda(function)) return function;
  }
  return nullptr;
}

const clang::FunctionDecl& get_first_written_declaration(const clang::FunctionDecl& function) {
  const clang::FunctionDecl* written = &function;
  if (const clang::FunctionTemplateDecl* primary = function.getPrimaryTemplate()) {
    while (primary->getInstantiatedFromMemberTemplate() != nullptr &&
           !primary->isMemberSpecialization())
      primary = primary->getInstantiatedFromMemberTemplate();
    written = primary->getTemplatedDecl();
  }
  written = written->getFirstDecl();
  while (written->getInstantiatedFromMemberFunction() != nullptr)
    written = written->getInstantiatedFromMemberFunction()->getFirstDecl();
  return *written;
}

const clang::NamespaceDecl* find_outermost_namespace(const clang::Decl* decl) {
  const clang::NamespaceDecl* outermost = nullptr;
  for (const clang::DeclContext* scope = decl != nullptr ? decl->getDeclContext() : nullptr;
       scope != nullptr; scope = scope->getParent()) {
    if (const auto* space = dyn_cast<clang::NamespaceDecl>(scope)) outermost = space;
  }
  return outermost;
}

bool is_in_runtime(const clang::Decl* decl) {
  const clang::NamespaceDecl* outermost = find_outermost_namespace(decl);
  return outermost != nullptr && outermost->getName() == "fermata";
}

const clang::FunctionDecl* get_callee(const clang::Expr& call) {
  if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&call))
    return construction->getConstructor();
  if (const auto* inherited = dyn_cast<clang::CXXInheritedCtorInitExpr>(&call))
    return inherited->getConstructor();
  return isa<clang::CallExpr>(call) ? cast<clang::CallExpr>(call).getDirectCallee() : nullptr;
}

llvm::ArrayRef<const clang::Expr*> get_arguments(const clang::Expr& call) {
  if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&call))
    return {construction->getArgs(), construction->getNumArgs()};
  if (const auto* function_call = dyn_cast<clang::CallExpr>(&call))
    return {function_call->getArgs(), function_call->getNumArgs()};
  return {};
}

bool is_operator_syntax(const clang::Expr& call) {
  const auto* overloaded = dyn_cast<clang::CXXOperatorCallExpr>(&call);
  return overloaded != nullptr && overloaded->getOperator() != clang::OO_Call;
}

clang::SourceLocation get_call_location(const clang::Expr& call) {
  return is_operator_syntax(call) ? cast<clang::CXXOperatorCallExpr>(call).getOperatorLoc()
                                  : call.getEndLoc();
}

bool may_leave_function(const clang::FunctionDecl& lambda) {
  const clang::FunctionDecl* outer = named_function_around(lambda);
  return outer == nullptr || outer->getDeclaredReturnType()->getContainedAutoType() != nullptr;
}

const clang::CXXRecordDecl* class_searched(const clang::CallExpr& call) {
  const clang::Expr* object = nullptr;
  if (const auto* member = dyn_cast<clang::MemberExpr>(call.getCallee()->IgnoreParenImpCasts())) {
    object = member->getBase();
  } else if (isa<clang::CXXOperatorCallExpr>(call) && call.getDirectCallee()->isCXXClassMember()) {
    object = call.getArg(0);
  }
  if (object == nullptr)
    return dyn_cast<clang::CXXRecordDecl>(call.getDirectCallee()->getDeclContext());
  const clang::QualType type = object->IgnoreParenImpCasts()->getType();
  return type->isPointerType() ? type->getPointeeCXXRecordDecl() : type->getAsCXXRecordDecl();
}

bool can_be_forwarded(const clang::Expr* argument) {
  const clang::Expr* value = argument->IgnoreImplicit()->IgnoreParens();
  if (const auto* made = dyn_cast<clang::CXXConstructExpr>(value)) {
    if (isa<clang::CXXTemporaryObjectExpr>(made)) return true;
    return !made->isListInitialization() && llvm::all_of(made->arguments(), can_be_forwarded);
  }
  if (const auto* address = dyn_cast<clang::UnaryOperator>(value);
      address != nullptr && address->getOpcode() == clang::UO_AddrOf) {
    value = address->getSubExpr();
  }
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(value)) {
    return !name->hadMultipleCandidates() &&
           !(name->isNonOdrUse() != clang::NOUR_None && name->getDecl()->isCXXClassMember());
  }
  const bool is_null_constant =
      value->getType()->isIntegerType() && !argument->getType()->isArithmeticType();
  return !isa<clang::InitListExpr, clang::CXXStdInitializerListExpr>(value) && !is_null_constant &&
         !value->refersToBitField();
}

bool has_single_signature(const clang::CallExpr& call) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(callee);
  if (method == nullptr) return callee == nullptr && !isa<clang::CXXMemberCallExpr>(call);
  const bool is_wrapped =
      is_lambda(method) && method->getMinRequiredArguments() != method->getNumParams();
  return method->getPrimaryTemplate() == nullptr && !method->isVariadic() &&
         !method->isVolatile() && !is_wrapped &&
         count_members(*class_searched(call), method->getDeclName()) == 1;
}

}  // namespace fermata
