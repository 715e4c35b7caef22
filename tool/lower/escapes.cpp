#include "lower/escapes.h"

#include "frontend/walk.h"

namespace fermata {
namespace {

// A constructor or a member initializer sees `this`, and so does a function that returns a class.
bool may_see_its_object(const clang::Expr* init) {
  if (init == nullptr || init->isGLValue()) return false;
  init = init->IgnoreImplicit()->IgnoreParens();
  if (isa<clang::CXXDefaultInitExpr>(init)) return true;
  if (init->getType()->isScalarType() ||
      isa<clang::ImplicitValueInitExpr, clang::StringLiteral>(init)) {
    return false;
  }
  if (const auto* construct = dyn_cast<clang::CXXConstructExpr>(init)) {
    return !construct->getConstructor()->isTrivial();
  }
  const auto* list = dyn_cast<clang::InitListExpr>(init);
  return list == nullptr || llvm::any_of(list->inits(), may_see_its_object) ||
         may_see_its_object(list->getArrayFiller());
}

bool had_several_candidates(const clang::CallExpr& call) {
  const clang::Expr* callee = call.getCallee()->IgnoreParenImpCasts();
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(callee))
    return name->hadMultipleCandidates() || isa<clang::CXXOperatorCallExpr>(call);
  const auto* member = dyn_cast<clang::MemberExpr>(callee);
  return member != nullptr && member->hadMultipleCandidates();
}

}  // namespace

Escapes::Escapes(const std::vector<const clang::FunctionDecl*>& instantiations) {
  for (const clang::FunctionDecl* instantiation : instantiations)
    visit(instantiation->getBody(), true);
}

bool Escapes::escapes(const clang::VarDecl& variable) const {
  if (variable.getType()->isReferenceType()) return false;
  return escaped_.contains(&variable) || variable.getType().isVolatileQualified() ||
         isa<clang::DecompositionDecl>(variable) ||
         (!isa<clang::ParmVarDecl>(variable) && may_see_its_object(variable.getInit()));
}

void Escapes::visit(const clang::Stmt* statement, bool contained) {
  if (statement == nullptr || is_unevaluated(*statement)) return;
  const auto* expression = dyn_cast<clang::Expr>(statement);
  if (expression != nullptr) note_const_uses(*expression);
  if (expression != nullptr && visit_known(*expression, contained)) return;
  // These bind their operands to something; other statements discard them.
  const bool discards =
      expression == nullptr &&
      !isa<clang::DeclStmt, clang::ReturnStmt, clang::AsmStmt, clang::CapturedStmt>(statement);
  for (const clang::Stmt* child : statement->children()) visit(child, discards);
}

void Escapes::note_const_uses(const clang::Expr& expression) {
  if (const auto* call = dyn_cast<clang::CallExpr>(&expression)) {
    if (!had_several_candidates(*call)) return;
    for (const clang::Expr* argument : call->arguments()) note_overload_argument(argument);
  } else if (const auto* construct = dyn_cast<clang::CXXConstructExpr>(&expression)) {
    for (const clang::Expr* argument : construct->arguments()) note_overload_argument(argument);
  } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&expression)) {
    for (const clang::LambdaCapture& capture : lambda->captures()) {
      if (lambda->isMutable() && capture.capturesVariable())
        copied_into_mutable_lambda_.insert(capture.getCapturedVar());
    }
  }
}

void Escapes::note_overload_argument(const clang::Expr* argument) {
  argument = argument->IgnoreParenImpCasts();
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(argument)) {
    if (name->getType().isConstQualified())
      overload_arguments_[name->getDecl()].push_back(name->getLocation());
  } else if (const auto* choice = dyn_cast<clang::ConditionalOperator>(argument)) {
    if (!choice->isGLValue()) return;
    note_overload_argument(choice->getTrueExpr());
    note_overload_argument(choice->getFalseExpr());
  } else if (const auto* binary = dyn_cast<clang::BinaryOperator>(argument)) {
    if (binary->isCommaOp()) note_overload_argument(binary->getRHS());
  }
}

bool Escapes::visit_known(const clang::Expr& expression, bool contained) {
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(&expression)) {
    if (!contained) escaped_.insert(name->getDecl());
  } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&expression)) {
    for (const clang::Expr* capture : lambda->capture_inits()) visit(capture, false);
  } else if (const auto* copy = dyn_cast<clang::ArrayInitLoopExpr>(&expression)) {
    visit(copy->getCommonExpr()->getSourceExpr(), false);
  } else if (isa<clang::ParenExpr, clang::FullExpr>(expression)) {
    visit(*expression.child_begin(), contained);
  } else if (const auto* cast = dyn_cast<clang::CastExpr>(&expression)) {
    const clang::CastKind kind = cast->getCastKind();
    visit(cast->getSubExpr(), kind == clang::CK_LValueToRValue || kind == clang::CK_ToVoid ||
                                  (kind == clang::CK_NoOp && contained));
  } else if (const auto* member = dyn_cast<clang::MemberExpr>(&expression)) {
    visit(member->getBase(), contained && isa<clang::FieldDecl>(member->getMemberDecl()));
  } else if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&expression)) {
    const auto* decay = dyn_cast<clang::ImplicitCastExpr>(element->getBase());
    const bool of_array = decay != nullptr && decay->getCastKind() == clang::CK_ArrayToPointerDecay;
    visit(of_array ? decay->getSubExpr() : element->getBase(), contained);
    visit(element->getIdx(), false);
  } else if (const auto* binary = dyn_cast<clang::BinaryOperator>(&expression)) {
    visit(binary->getLHS(), binary->isCommaOp() || (binary->isAssignmentOp() && contained));
    visit(binary->getRHS(), binary->isCommaOp() && contained);
  } else if (const auto* unary = dyn_cast<clang::UnaryOperator>(&expression)) {
    visit(unary->getSubExpr(), unary->isPostfix() || (unary->isPrefix() && contained));
  } else if (const auto* choice = dyn_cast<clang::ConditionalOperator>(&expression)) {
    for (const clang::Stmt* operand : choice->children()) visit(operand, contained);
  } else if (const auto* construct = dyn_cast<clang::CXXConstructExpr>(&expression)) {
    for (const clang::Expr* argument : construct->arguments()) {
      visit(argument, construct->getConstructor()->isTrivial());
    }
  } else {
    return false;
  }
  return true;
}

}  // namespace fermata
