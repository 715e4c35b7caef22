#include "check/writes.h"

#include "frontend/walk.h"

namespace fermata {
namespace {

struct Subobject {
  MemberPath path;
  bool is_element = false;
};

// Nothing if `expression` does not name `variable` or a part of it.
std::optional<Subobject> match_subobject(const clang::Expr& expression,
                                         const clang::VarDecl& variable) {
  const clang::Expr* const inner = expression.IgnoreParenImpCasts();
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(inner)) {
    return name->getDecl() == &variable ? std::optional(Subobject()) : std::nullopt;
  }
  std::optional<Subobject> result;
  if (const auto* member = dyn_cast<clang::MemberExpr>(inner); member && !member->isArrow()) {
    result = match_subobject(*member->getBase(), variable);
    if (result) result->path.push_back(dyn_cast<clang::FieldDecl>(member->getMemberDecl()));
    return result;
  }
  const clang::Expr* container = nullptr;
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(inner)) {
    container = element->getBase()->IgnoreParenImpCasts();
  } else if (const auto* call = dyn_cast<clang::CallExpr>(inner); call && call->isGLValue()) {
    container = CallOperands(*call).object;
  }
  if (container != nullptr &&
      (container->getType()->isArrayType() || is_owner(container->getType()))) {
    result = match_subobject(*container, variable);
  }
  if (result) result->is_element = true;
  return result;
}

Write classify_store(const Subobject& target, std::vector<const clang::Expr*> values,
                     bool replaces_target, const MemberPath& path) {
  const auto [target_rest, path_rest] =
      std::mismatch(target.path.begin(), target.path.end(), path.begin(), path.end());
  if (target_rest != target.path.end() && path_rest != path.end()) return {};
  return {std::move(values), {path_rest, path.end()}, replaces_target && !target.is_element};
}

Write classify_assignment(const clang::Expr& left, const clang::Expr& right,
                          const clang::VarDecl& variable, const MemberPath& path) {
  const std::optional<Subobject> target = match_subobject(left, variable);
  if (!target || !can_borrow(left.getType())) return {};
  // `text = pointer` converts, and `holder = closure` stores.
  const bool stores = stores_callables(left.getType()) || is_view(left.getType()) ||
                      has_element_type(left.getType(), right.getType()) ||
                      left.getType()->getAsCXXRecordDecl() == right.getType()->getAsCXXRecordDecl();
  return classify_store(*target, stores ? std::vector{&right} : std::vector<const clang::Expr*>(),
                        true, path);
}

Write classify_call(const clang::CallExpr& expression, const clang::VarDecl& variable,
                    const MemberPath& path) {
  const CallOperands call(expression);
  if (call.callee == nullptr) return {};
  if (call.object != nullptr && call.callee->getOverloadedOperator() == clang::OO_Equal) {
    return classify_assignment(*call.object, *call.arguments.front(), variable, path);
  }
  const bool is_library = is_in_standard_library(call.callee) || is_in_runtime(call.callee);
  const bool exchanges = has_name(call.callee, {"swap", "exchange"});
  for (std::size_t index = 0; index < call.arguments.size(); ++index) {
    if ((is_library && !exchanges) || !is_mutable_argument(call, index)) continue;
    if (const auto target = match_subobject(*call.arguments[index], variable)) {
      return classify_store(*target, {}, true, path);
    }
  }
  if (call.object == nullptr || call.object->getType()->isPointerType() ||
      cast<clang::CXXMethodDecl>(call.callee)->isConst()) {
    return {};
  }
  const std::optional<Subobject> target = match_subobject(*call.object, variable);
  if (!target) return {};
  std::vector<const clang::Expr*> elements;
  llvm::copy_if(call.arguments, std::back_inserter(elements), [&](const clang::Expr* argument) {
    return has_element_type(call.object_type, argument->getType());
  });
  if (has_name(call.callee, {"push", "push_back", "push_front", "insert", "emplace", "emplace_back",
                             "emplace_front"}) &&
      is_library) {
    return classify_store(*target, elements, false, path);
  }
  const bool removes = has_name(
      call.callee, {"assign", "clear", "erase", "pop", "pop_back", "pop_front", "reset", "resize"});
  return classify_store(*target, {}, !is_library || exchanges || removes, path);
}

}  // namespace

Write classify_write(const clang::Stmt& statement, const clang::VarDecl& variable,
                     const MemberPath& path) {
  if (const auto* declaration = dyn_cast<clang::DeclStmt>(&statement)) {
    if (!llvm::is_contained(declaration->decls(), &variable)) return {};
    Write write{{}, path, true};
    if (variable.hasInit()) write.values.push_back(variable.getInit());
    return write;
  }
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(&statement)) {
    if (binary->getOpcode() != clang::BO_Assign) return {};
    return classify_assignment(*binary->getLHS(), *binary->getRHS(), variable, path);
  }
  if (const auto* call = dyn_cast<clang::CallExpr>(&statement)) {
    return classify_call(*call, variable, path);
  }
  Write write;
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(&statement)) {
    write.replaces_contents =
        unary->getOpcode() == clang::UO_AddrOf && match_subobject(*unary->getSubExpr(), variable);
  } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&statement)) {
    write.replaces_contents = any_evaluated(lambda->getBody(), [&](const clang::Stmt& inner) {
      return !lambda->isGenericLambda() && classify_write(inner, variable, path).replaces_contents;
    });
  }
  return write;
}

bool is_mutable_argument(const CallOperands& call, std::size_t index) {
  if (call.callee == nullptr || index >= call.callee->getNumParams()) return false;
  const clang::QualType type = call.callee->getParamDecl(index)->getType();
  return type->isLValueReferenceType() && !type.getNonReferenceType().isConstQualified();
}

}  // namespace fermata
