#include "lower/constant_contexts.h"

#include "frontend/walk.h"

namespace fermata {
namespace {

template <class... Nodes>
clang::SourceRange get_template_argument_range(const clang::Stmt& statement) {
  clang::SourceRange range;
  const auto read_range = [&](const auto* node) {
    if (node != nullptr) range = {node->getLAngleLoc(), node->getRAngleLoc()};
  };
  (read_range(dyn_cast<Nodes>(&statement)), ...);
  return range;
}

clang::SourceRange get_constant_range(const clang::Stmt& statement) {
  if (const auto* label = dyn_cast<clang::CaseStmt>(&statement))
    return {label->getCaseLoc(), label->getColonLoc()};
  if (const auto* branch = dyn_cast<clang::IfStmt>(&statement))
    return branch->isConstexpr() ? branch->getCond()->getSourceRange() : clang::SourceRange();
  return get_template_argument_range<clang::DeclRefExpr, clang::MemberExpr, clang::OverloadExpr,
                                     clang::DependentScopeDeclRefExpr,
                                     clang::CXXDependentScopeMemberExpr>(statement);
}

clang::SourceRange get_constant_range(const Context& context, const clang::Decl& decl) {
  if (isa<clang::StaticAssertDecl, clang::EnumConstantDecl>(decl)) return decl.getSourceRange();
  const auto* variable = dyn_cast<clang::VarDecl>(&decl);
  if (variable == nullptr || variable->getInit() == nullptr || isa<clang::ParmVarDecl>(variable))
    return {};
  std::vector<const clang::VarDecl*> instantiations = context.instantiations.of(*variable);
  if (instantiations.empty()) instantiations.push_back(variable);  // it belongs to a lambda
  return llvm::all_of(instantiations, is_constant_variable) ? variable->getInit()->getSourceRange()
                                                            : clang::SourceRange();
}

clang::SourceRange get_constant_range(clang::TypeLoc type) {
  if (const auto array = type.getAs<clang::ArrayTypeLoc>();
      array && !type.getType()->isVariableArrayType()) {
    return array.getBracketsRange();
  }
  if (const auto specialization = type.getAs<clang::TemplateSpecializationTypeLoc>())
    return {specialization.getLAngleLoc(), specialization.getRAngleLoc()};
  return {};
}

// Sorted and disjoint.
std::vector<TokenRange> find_constant_ranges(const Context& context) {
  std::vector<TokenRange> ranges;
  const auto add_range = [&](clang::SourceRange range) {
    if (range.isValid()) ranges.push_back(context.tokens.range(range));
    return true;
  };
  Walk walk;
  walk.on_statement = [&](const clang::Stmt& node) { return add_range(get_constant_range(node)); };
  walk.on_declaration = [&](const clang::Decl& node) {
    return add_range(get_constant_range(context, node));
  };
  walk.on_type = [&](clang::TypeLoc node) { return add_range(get_constant_range(node)); };
  walk.over(context.function.getBody());
  for (const clang::FunctionDecl* instantiation : context.instantiations.functions()) {
    for_each_evaluated(instantiation->getBody(), [&](const clang::Stmt& node) {
      const auto* constant = dyn_cast<clang::ConstantExpr>(&node);
      return constant == nullptr || !constant->isImmediateInvocation() ||
             add_range(constant->getSourceRange());
    });
  }

  std::sort(ranges.begin(), ranges.end(),
            [](TokenRange left, TokenRange right) { return left.begin < right.begin; });
  std::vector<TokenRange> merged;
  for (const TokenRange range : ranges) {
    if (merged.empty() || merged.back().end < range.begin) merged.push_back(range);
    merged.back().end = std::max(merged.back().end, range.end);
  }
  return merged;
}

bool needs_stand_in(const Context& context, const clang::ValueDecl& decl) {
  const auto* variable = dyn_cast<clang::VarDecl>(&decl);
  return variable != nullptr && variable->hasLocalStorage() &&
         variable->getDeclContext() == &context.function &&
         !variable->getType().getNonPackExpansionType()->isReferenceType() &&
         llvm::any_of(context.instantiations.of(*variable),
                      [](const clang::VarDecl* instantiation) {
                        return !instantiation->getType()->isScalarType();
                      }) &&
         llvm::none_of(context.instantiations.of(*variable), is_constant_variable);
}

}  // namespace

bool is_constant_variable(const clang::VarDecl* variable) {
  return variable->isConstexpr() ||
         (!variable->getType()->isReferenceType() && !variable->getType()->isDependentType() &&
          (variable->getInit() == nullptr || !variable->getInit()->isValueDependent()) &&
          variable->isUsableInConstantExpressions(variable->getASTContext()));
}

void lower_constant_contexts(Context& context) {
  const std::vector<TokenRange> ranges = find_constant_ranges(context);
  for (auto& [decl, references] : context.references) {
    for (const TokenIndex reference : references) {
      const auto range =
          llvm::partition_point(ranges, [&](TokenRange each) { return each.end <= reference; });
      if (range == ranges.end() || !range->contains(reference) ||
          context.unevaluated_references.contains(reference) ||
          context.constant_references.contains(reference) ||
          context.tokens.is(reference - 2, tok::ellipsis)) {  // sizeof...(pack)
        continue;
      }
      context.constant_references.insert(reference);
      if (!needs_stand_in(context, *decl)) continue;
      const TokenRange name = TokenRange::single(reference);
      context.edits.replace(name,
                            concat(abi("stand_in<"), abi("Unref<decltype("), name, ")>>.object"));
    }
  }
}

}  // namespace fermata
