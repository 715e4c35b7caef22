// Default arguments, as operands that a call may have to spell.
#include <llvm/ADT/StringExtras.h>

#include "diagnostics/table.h"
#include "frontend/walk.h"
#include "lower/expr_builder.h"
#include "lower/function_names.h"
#include "lower/instantiation_keys.h"
#include "lower/respelling.h"

namespace fermata {
namespace {

// An empty object of the library's, such as an allocator, whose life no program can watch.
bool is_inert(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && record->isEmpty() && record->isInStdNamespace();
}

bool makes_temporary(const clang::Expr& expression) {
  return any_evaluated(&expression, [](const clang::Stmt& inner) {
    const auto* made = dyn_cast<clang::MaterializeTemporaryExpr>(&inner);
    return made != nullptr && !is_inert(made->getType());
  });
}

// The value of a constant expression cannot refer to its temporaries.
bool needs_temporaries(const Context& context, const clang::Expr& expression) {
  return makes_temporary(expression) &&
         !(expression.isPRValue() && expression.isCXX11ConstantExpr(context.ast));
}

// As `T()` or `{}`.
bool is_value_initialization(const clang::Expr& core) {
  const bool constructs = isa<clang::CXXScalarValueInitExpr>(core) ||
                          find_construction(core) != nullptr || find_init_list(core) != nullptr;
  return constructs && written_operands(core).empty() && default_arguments(core).empty();
}

// The operands of `core` that must be evaluated on their own, for their temporaries or their order.
Exprs find_split_operands(const Context& context, const clang::Expr& core) {
  Exprs operands = needs_temporaries(context, core) ? written_operands(core) : Exprs();
  llvm::erase_if(operands, [&](const clang::Expr* operand) {
    return !makes_temporary(*operand) && !operand->HasSideEffects(context.ast);
  });
  return operands;
}

ExprNode build_default_argument(Context& context, const InstantiatedExprs& views,
                                TokenIndex origin) {
  const Respeller respeller = make_respeller(context, origin);
  std::set<std::optional<std::string>> texts;
  std::vector<InstantiatedExprs> operands;
  for (const InstantiatedExpr& view : views) {
    const Exprs split = find_split_operands(context, *view.core);
    texts.insert(respeller.spell(*view.core, split));
    operands.resize(split.size());
    for (const auto& [operand_views, operand] : llvm::zip(operands, split))
      operand_views.push_back({operand, &strip_implicit_nodes(*operand), view.instantiation});
  }
  const auto type =
      spell_type_by_instantiation(context, views, get_types(get_written_nodes(views)));
  if (texts.size() > 1 && type && all_instantiations(views, is_value_initialization))
    texts = {abi("Type<") + *type + ">()"};

  ExprNode expr;
  expr.origin = origin;
  describe_value(expr, context, get_written_nodes(views));
  expr.has_effects = true;
  const bool has_control_flow =
      !operands.empty() && any_instantiation(views, [](const clang::Expr& core) {
        return isa<clang::AbstractConditionalOperator, clang::CXXNewExpr>(core) ||
               (isa<clang::BinaryOperator>(core) &&
                (cast<clang::BinaryOperator>(core).isLogicalOp() ||
                 cast<clang::BinaryOperator>(core).isCommaOp()));
      });
  if (texts.size() != 1 || !*texts.begin() || has_control_flow) {
    expr.diagnostic = Diagnostic(diag::err_default_argument_unspellable);
    expr.has_temporaries = true;
    return apply_conversions(std::move(expr), context, views);
  }

  const llvm::StringRef text = **texts.begin();
  for (const llvm::StringRef part : llvm::split(text, Respeller::operand_marker)) {
    const std::size_t index = expr.operands.size();
    expr.spelling.push_back({TokenRope::literal(part.str())});
    if (index == operands.size()) break;
    expr.spelling.back().operand = static_cast<int>(index);
    expr.operands.push_back(build_default_argument(context, operands[index], origin));
  }
  expr.absorb_operands();
  if (!operands.empty() &&
      any_instantiation(views, llvm::IsaPred<clang::MemberExpr, clang::ParenExpr>))
    expr.spill_kind = SpillKind::spill_operands;
  if (text.starts_with("{")) {
    expr.form = Form::braces;
    expr.type = type.value_or("");
  }
  return apply_conversions(std::move(expr), context, views);
}

}  // namespace

// A temporary of a default argument lives to the end of the caller's full expression, so the
// caller must be able to spell it.
void ExprBuilder::add_default_arguments(ExprNode& expr, const InstantiatedExprs& views,
                                        bool names_function) {
  std::size_t count = 0;
  for (const InstantiatedExpr& view : views) {
    const Exprs defaults = default_arguments(*view.core);
    for (std::size_t i = count; i < defaults.size(); ++i) {
      if (names_function || needs_temporaries(context_, *defaults[i]) ||
          context_.in_place_arguments.contains(defaults[i]))
        count = i + 1;
    }
  }
  // An edit of the closing bracket adds the same arguments to text that is not split.
  const ExprNode::Fragment closing =
      names_function
          ? ExprNode::Fragment{context_.tokens
                                   .text(expr.spelling.back().code.pieces().back().range.end - 1)
                                   .str()}
          : expr.spelling.back();
  expr.spelling.pop_back();

  for (std::size_t i = 0; i < count; ++i) {
    InstantiatedExprs argument_views;
    for (const InstantiatedExpr& view : views) {
      const Exprs defaults = default_arguments(*view.core);
      if (i < defaults.size())
        argument_views.push_back(
            {defaults[i], &strip_implicit_nodes(*defaults[i]), view.instantiation});
    }
    ExprNode argument = build_default_argument(context_, argument_views, expr.origin);
    if (argument_views.size() != views.size())
      argument.diagnostic = Diagnostic(diag::err_default_argument_unspellable);
    expr.spelling.push_back({expr.has_arguments || i > 0 ? ", " : "",
                             static_cast<int>(expr.operands.size()), !names_function});
    expr.operands.push_back(std::move(argument));
  }
  expr.has_arguments = expr.has_arguments || names_function;
  expr.spelling.push_back(closing);
}

}  // namespace fermata
