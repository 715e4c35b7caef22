#include "frontend/walk.h"

#include <clang/Basic/Builtins.h>

#include "frontend/llvm_versions.h"

namespace fermata {
namespace {

class Walker : public AstVisitor {
  using Base = AstVisitor;

 public:
  explicit Walker(const Walk& walk) : walk_(walk) {}

  bool TraverseStmt(const clang::Stmt* statement) override {
    if (statement == nullptr || (walk_.on_statement && !walk_.on_statement(*statement)))
      return true;
    return Base::TraverseStmt(statement);
  }
  bool TraverseDecl(const clang::Decl* decl) override {
    if (decl == nullptr || (walk_.on_declaration && !walk_.on_declaration(*decl))) return true;
    return Base::TraverseDecl(decl);
  }
  bool TraverseTypeLoc(clang::TypeLoc type, bool with_qualifier) override {
    if (type.isNull() || (walk_.on_type && !walk_.on_type(type))) return true;
    // Clang's visitor does not come back here for the type under `const`.
    if (type.getAs<clang::QualifiedTypeLoc>())
      return TraverseTypeLoc(type.getUnqualifiedLoc(), with_qualifier);
    return Base::TraverseTypeLoc(type, with_qualifier);
  }

 private:
  const Walk& walk_;
};

}  // namespace

void Walk::over(const clang::Stmt* statement) const { Walker(*this).TraverseStmt(statement); }
void Walk::over(clang::TypeLoc type) const { Walker(*this).TraverseTypeLoc(type, true); }

bool is_unevaluated(const clang::Stmt& statement) {
  if (const auto* type_id = dyn_cast<clang::CXXTypeidExpr>(&statement)) {
    return type_id->isTypeOperand() ||
           (!type_id->getExprOperand()->isTypeDependent() && !type_id->isPotentiallyEvaluated());
  }
  if (const auto* call = dyn_cast<clang::CallExpr>(&statement)) {
    const clang::FunctionDecl* callee = call->getDirectCallee();
    return callee != nullptr && (call->isUnevaluatedBuiltinCall(callee->getASTContext()) ||

                                 callee->getBuiltinID() == clang::Builtin::BI__builtin_assume);
  }
  return isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr, clang::RequiresExpr,
             clang::ConceptSpecializationExpr>(statement);
}

const clang::Expr* get_selected_operand(const clang::Stmt& statement) {
  if (const auto* choice = dyn_cast<clang::ChooseExpr>(&statement))
    return choice->isConditionDependent() ? nullptr : choice->getChosenSubExpr();
  const auto* selection = dyn_cast<clang::GenericSelectionExpr>(&statement);
  return selection != nullptr && !selection->isResultDependent() ? selection->getResultExpr()
                                                                 : nullptr;
}

void for_each_evaluated(const clang::Stmt* statement,
                        const std::function<bool(const clang::Stmt&)>& visit) {
  if (statement == nullptr || !visit(*statement) || is_unevaluated(*statement)) return;
  if (const auto* lambda = dyn_cast<clang::LambdaExpr>(statement)) {
    for (const clang::Expr* capture : lambda->capture_inits()) for_each_evaluated(capture, visit);
  } else if (const clang::Expr* selected = get_selected_operand(*statement)) {
    for_each_evaluated(selected, visit);
  } else if (const auto* copy = dyn_cast<clang::ArrayInitLoopExpr>(statement)) {
    for_each_evaluated(copy->getCommonExpr()->getSourceExpr(), visit);
  } else {
    for (const clang::Stmt* child : statement->children()) for_each_evaluated(child, visit);
  }
}

bool any_evaluated(const clang::Stmt* statement,
                   const std::function<bool(const clang::Stmt&)>& matches) {
  bool found = false;
  for_each_evaluated(statement, [&](const clang::Stmt& inner) {
    found = found || matches(inner);
    return !found;
  });
  return found;
}

}  // namespace fermata
