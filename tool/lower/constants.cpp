// Local constants, and the `const` of scalars that a resume assigns.
#include "diagnostics/table.h"
#include "frontend/walk.h"
#include "lower/declarations.h"

namespace fermata {
namespace {

bool has_mutable_member(const clang::VarDecl* variable) {
  const clang::CXXRecordDecl* record =
      variable->getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return record != nullptr && record->hasMutableFields();
}

// Empty if the lambda cannot capture the variable.
std::optional<clang::LambdaCaptureKind> get_capture_kind(const clang::LambdaExpr& lambda,
                                                         const clang::ValueDecl& variable) {
  for (const clang::LambdaCapture& capture : lambda.explicit_captures()) {
    if (capture.capturesVariable() && capture.getCapturedVar() == &variable)
      return capture.getCaptureKind();
  }
  if (lambda.getCaptureDefault() == clang::LCD_None) return std::nullopt;
  return lambda.getCaptureDefault() == clang::LCD_ByCopy ? clang::LCK_ByCopy : clang::LCK_ByRef;
}

// Renames the uses of a constant that need its address or its mutable members.
void redirect_constant(Context& context, const clang::ValueDecl& constant, bool is_mutable,
                       const std::string& name) {
  Walk walk;
  walk.on_statement = [&](const clang::Stmt& statement) {
    const auto* lambda = dyn_cast<clang::LambdaExpr>(&statement);
    const TokenRange range = context.tokens.range(statement.getSourceRange());
    if (lambda != nullptr && get_capture_kind(*lambda, constant) != clang::LCK_ByRef) {
      const auto is_inside = [&](TokenIndex reference) { return range.contains(reference); };
      if (is_mutable && get_capture_kind(*lambda, constant) &&
          llvm::any_of(context.references[&constant], is_inside))
        context.report(range.begin, diag::err_mutable_constant_captured, &constant);
      for (const clang::Expr* initializer : written_operands(*lambda)) walk.over(initializer);
      return false;
    }
    const auto* use = dyn_cast<clang::DeclRefExpr>(&statement);
    if (use != nullptr && use->getDecl() == &constant && use->isNonOdrUse() == clang::NOUR_None &&
        !context.constant_references.contains(range.begin)) {
      context.edits.replace(range, name);
    }
    return true;
  };
  walk.over(context.function.getBody());
}

}  // namespace

// The declaration stays for constant expressions, and runs again on each resume. If the object has
// an identity, the other uses get a copy in the frame.
void DeclarationLowerer::declare_constant(const Local& local, const TokenRope& declaration,
                                          Nodes& out) {
  out.emplace_back(Node::Kind::barrier, local.origin, declaration);
  out.back().is_hoistable =
      has_unique_name(local) && !context_.lambdas.any_in(local.initializer_text);
  const bool is_mutable = llvm::any_of(local.instantiations, has_mutable_member);
  if (!is_mutable && llvm::none_of(local.instantiations, [this](const clang::VarDecl* each) {
        return context_.escapes.escapes(*each);
      })) {
    return;
  }
  Variable slot;
  slot.name = context_.make_unique_name(local.name + "_slot");
  slot.declared_name = local.name;
  slot.origin = local.origin;
  slot.type = slot_arguments(context_, "decltype(" + local.name + ")", false,
                             local.instantiations[0]->getMaxAlignment() / 8, {});
  slot.has_destructor = false;
  slot.pinned = slot.is_named = true;
  slot.alive.after = context_.coroutine.current_label();
  out.emplace_back(Node::Kind::declaration, local.origin);
  out.back().variable = context_.add(slot);
  const std::string name = context_.make_unique_name(local.name);
  out.emplace_back(Node::Kind::barrier, local.origin,
                   "[[maybe_unused]] auto& " + name + " = *" + slot.name + ";");
  out.emplace_back(Node::Kind::statement, local.origin,
                   abi("store(") + slot.name + ".place(), " + local.name + ");");
  redirect_constant(context_, *local.decl, is_mutable, name);
}

bool keep_const_qualifier(Context& context, const clang::VarDecl& written) {
  const std::vector<const clang::VarDecl*> instantiations = context.instantiations.of(written);
  const auto is_const = [](const clang::VarDecl* each) {
    return each->getType().isConstQualified();
  };
  if (llvm::none_of(instantiations, is_const)) return true;
  const auto is_unevaluated_use = [&](TokenIndex reference) {
    const bool is_whole_operand =
        context.tokens.is(reference - 2, tok::kw_decltype, tok::kw_sizeof) &&
        context.tokens.is(reference + 1, tok::r_paren);
    return context.unevaluated_references.contains(reference) && !is_whole_operand;
  };
  if (llvm::any_of(context.references[&written], is_unevaluated_use)) return false;

  std::set<TokenIndex> arguments;
  for (const clang::VarDecl* instantiation : instantiations) {
    if (context.escapes.is_copied_into_mutable_lambda(*instantiation)) return false;
    for (const clang::SourceLocation use : context.escapes.get_overload_arguments(*instantiation))
      arguments.insert(context.tokens.index(use));
  }
  if (!arguments.empty() && !llvm::all_of(instantiations, is_const)) return false;
  for (const TokenIndex argument : arguments) {
    const TokenRange name = TokenRange::single(argument);
    context.edits.replace(name, concat("std::as_const(", name, ")"));
  }
  return true;
}

}  // namespace fermata
