#include "lower/expr_builder.h"

#include <llvm/Support/SaveAndRestore.h>

#include "check/check.h"
#include "diagnostics/table.h"
#include "frontend/lowered_name.h"
#include "frontend/walk.h"
#include "lower/constructions.h"
#include "lower/instantiation_keys.h"
#include "lower/respelling.h"

namespace fermata {
Exprs get_written_nodes(const InstantiatedExprs& views) {
  Exprs cores;
  for (const InstantiatedExpr& view : views) cores.push_back(view.core);
  return cores;
}

ExprNode ExprBuilder::build(const clang::Expr& written) {
  const clang::Expr& core = strip_implicit_nodes(written);
  InstantiatedExprs views = context_.instantiations.of(core);
  if (!variant_.condition.empty()) {
    llvm::erase_if(views, [this](const InstantiatedExpr& view) {
      return variant_.instantiations.count(view.instantiation) == 0;
    });
  }
  if (const auto* fold = dyn_cast<clang::CXXFoldExpr>(&core);
      fold != nullptr && variant_.sizes.count(fold) != 0) {
    InstantiatedExprs operations = views;  // without the value of an empty fold
    llvm::erase_if(operations, [](const InstantiatedExpr& view) {
      return !isa<clang::BinaryOperator, clang::CallExpr>(view.core);
    });
    return build_fold(*fold, operations);
  }
  // A pack that is not unrolled has no views of its own, and nothing in it to take apart.
  if (isa<clang::PackExpansionExpr, clang::CXXFoldExpr>(core)) {
    ExprNode expr;
    expr.origin = context_.range(core).begin;
    expr.spelling.push_back({source(context_.range(core))});
    expr.spill_kind = SpillKind::rematerialize;
    if (const auto* expansion = dyn_cast<clang::PackExpansionExpr>(&core)) {
      expr.is_pack = true;
      expr.pack_length = pack_length(context_, *expansion->getPattern());
      expr.written_type =
          concat("decltype((", source(context_.range(*expansion->getPattern())), "))...");
    }
    return expr;
  }
  const TokenRange range = context_.range(core);
  ExprNode expr = context_.opaque_expressions.count({range.begin, range.end}) != 0
                      ? build_converted_text(range, views)
                      : apply_conversions(build_core(core, views), context_, views);
  expr.written_type = concat("decltype((", source(context_.range(core)), "))");
  return expr;
}

// For an expression that an edit encloses. The text may include its implicit constructor call.
ExprNode ExprBuilder::build_converted_text(TokenRange range, const InstantiatedExprs& views) {
  InstantiatedExprs converted = views;
  for (InstantiatedExpr& view : converted) {
    Exprs wrappers;
    strip_implicit_nodes(*view.outer, &wrappers);
    const auto conversion = llvm::find_if(wrappers, [](const clang::Expr* wrapper) {
      return isa<clang::CXXConstructExpr>(wrapper) && names_calling_function(*wrapper);
    });
    if (conversion != wrappers.end()) view.core = *conversion;
  }
  ExprNode expr;
  expr.origin = range.begin;
  expr.spelling.push_back({source(range)});
  expr.has_effects = true;
  describe_value(expr, context_, get_written_nodes(converted));
  // Its own temporaries would not outlive a suspension point.
  const bool is_constant = llvm::all_of(views, [](const InstantiatedExpr& view) {
    return isa<clang::ConstantExpr>(view.outer->IgnoreImpCasts());
  });
  if (is_constant) expr.spill_kind = SpillKind::rematerialize;
  if (!is_constant && llvm::any_of(converted, [](const InstantiatedExpr& view) {
        return any_evaluated(view.core, llvm::IsaPred<clang::MaterializeTemporaryExpr>);
      })) {
    expr.has_temporaries = true;
    expr.diagnostic = Diagnostic(diag::err_function_name_in_default, &context_.function);
  }
  return apply_conversions(std::move(expr), context_, converted);
}

ExprNode ExprBuilder::synthesize(TokenRope text, const InstantiatedExprs& views, TokenIndex origin,
                                 const std::vector<TokenRope>& operands) {
  ExprNode expr;
  expr.origin = origin;
  expr.spelling.push_back({std::move(text)});
  expr.has_effects = true;
  describe_value(expr, context_, get_written_nodes(views));
  if (has_suspension_point(context_, views)) {
    expr.implicit_operands = operands;
    describe_suspend_call(expr, context_, nullptr, views, TokenRange::single(origin));
    if (!expr.operator_forms.empty())
      expr.description = restore_declared_names(expr.operator_forms[0].name);
  } else if (has_suspend_construction(context_, views)) {
    expr.spelling = {{"("}, {")"}};
    expr.form = Form::parentheses;
    describe_construction(expr, context_, views, TokenRange::single(origin));
    add_default_arguments(expr, views, false);
    expr.absorb_operands();
  }
  return apply_conversions(std::move(expr), context_, views);
}

std::vector<ExprNode> ExprBuilder::build_elements(const clang::Expr& pattern, unsigned count) {
  std::vector<ExprNode> elements;
  for (unsigned index = 0; index < count; ++index) {
    const llvm::SaveAndRestore outer(overlay_,
                                     element_overlay(context_, pattern, index, overlay_.get()));
    elements.push_back(build(pattern));
  }
  return elements;
}

ExprNode ExprBuilder::build_fold(const clang::CXXFoldExpr& fold, const InstantiatedExprs& views) {
  const TokenIndex origin = context_.range(fold).begin;
  const clang::BinaryOperatorKind opcode = fold.getOperator();
  std::vector<ExprNode> items = build_elements(*fold.getPattern(), variant_.sizes.at(&fold));
  if (fold.getInit() != nullptr) {
    items.insert(fold.isLeftFold() ? items.begin() : items.end(), build(*fold.getInit()));
  }
  if (items.empty()) {
    ExprNode empty;
    empty.origin = origin;
    empty.spill_kind = SpillKind::rematerialize;
    empty.spelling.push_back({opcode == clang::BO_Comma  ? "void()"
                              : opcode == clang::BO_LAnd ? "true"
                                                         : "false"});
    return empty;
  }
  if (fold.isRightFold()) std::reverse(items.begin(), items.end());
  ExprNode folded = std::move(items.front());
  for (ExprNode& item : llvm::drop_begin(items)) {
    ExprNode step;
    step.origin = origin;
    step.spelling = {{"("},
                     {{}, 0},
                     {" " + clang::BinaryOperator::getOpcodeStr(opcode).str() + " "},
                     {{}, 1},
                     {")"}};
    step.operands.push_back(std::move(fold.isLeftFold() ? folded : item));
    step.operands.push_back(std::move(fold.isLeftFold() ? item : folded));
    step.has_effects = any_instantiation(views, has_own_effects);
    step.absorb_operands();
    describe_value(step, context_, get_written_nodes(views));
    describe_binary(step, opcode, views);
    if (clang::BinaryOperator::isAssignmentOp(opcode)) evaluate_right_to_left(step);
    // Each step has conversions of its own, which no one view shows; keeping it is always right.
    if (step.spill_kind == SpillKind::object || step.spill_kind == SpillKind::scalar) {
      step = ExprNode::around(std::move(step), ExprNode::Kind::temporary, SpillKind::object);
      step.has_temporaries = true;
      step.has_destructor = step.operands[0].has_destructor;
    }
    folded = std::move(step);
  }
  return folded;
}

std::vector<ExprBuilder::Operand> ExprBuilder::build_operands(const clang::Expr& core,
                                                              TokenRange range) {
  std::vector<Operand> operands;
  for (const clang::Expr* written : written_operands(core)) {
    const TokenRange inner = context_.range(*written);
    // Clang gives some of its own nodes the place of a neighbour, or of a closing brace.
    const bool own_text = !inner.empty() && inner.begin >= range.begin && inner.end <= range.end &&
                          inner.end - inner.begin < range.end - range.begin &&
                          !context_.tokens.is(inner.begin, tok::r_brace, tok::r_paren);
    if (!own_text) continue;
    const auto* expansion = dyn_cast<clang::PackExpansionExpr>(&strip_implicit_nodes(*written));
    operands.push_back({inner, {}});
    if (expansion != nullptr && variant_.sizes.count(expansion) != 0) {
      operands.back().exprs =
          build_elements(*expansion->getPattern(), variant_.sizes.at(expansion));
    } else {
      operands.back().exprs.push_back(build(*written));
    }
  }
  std::sort(operands.begin(), operands.end(), [](const Operand& left, const Operand& right) {
    return left.range.begin < right.range.begin;
  });
  return operands;
}

// A new piece starts at `split`, if that is a token; `expression.first_argument_piece` is then its
// index.
void ExprBuilder::spell(ExprNode& expr, TokenRange range, std::vector<Operand> operands,
                        TokenIndex split) {
  const Tokens& tokens = context_.tokens;
  TokenIndex next = range.begin;
  const auto space_before = [&](TokenIndex token) {
    if (token != range.begin && token < range.end && tokens.follows_space(token))
      expr.spelling.push_back({" "});
  };
  const auto copy_to = [&](TokenIndex end) {
    for (const TokenIndex stop : {std::min(split, end), std::min(range.end - 1, end), end}) {
      if (next < stop) {
        space_before(next);
        expr.spelling.push_back({source({std::exchange(next, stop), stop})});
      }
      if (next == split && expr.first_argument_piece == 0)
        expr.first_argument_piece = expr.spelling.size();
    }
  };
  for (Operand& operand : operands) {
    if (operand.range.begin < next) continue;
    if (operand.exprs.empty()) {  // an empty pack takes one comma with it
      const bool comma_before =
          tokens.is(operand.range.begin - 1, tok::comma) && next < operand.range.begin;
      copy_to(operand.range.begin - (comma_before ? 1 : 0));
      next =
          operand.range.end + (!comma_before && tokens.is(operand.range.end, tok::comma) ? 1 : 0);
      continue;
    }
    copy_to(operand.range.begin);
    space_before(next);
    for (ExprNode& element : operand.exprs) {
      if (&element != operand.exprs.data()) expr.spelling.push_back({", "});
      const TokenIndex first = operand.range.begin;
      const bool follows_designator = tokens.is(first, tok::l_brace) && first > range.begin + 1 &&
                                      tokens.is(first - 2, tok::period);
      expr.spelling.push_back(
          {{}, static_cast<int>(expr.operands.size()), false, follows_designator});
      expr.operands.push_back(std::move(element));
    }
    expr.has_arguments = expr.has_arguments || operand.range.begin >= split;
    next = operand.range.end;
  }
  copy_to(range.end);
}

ExprNode ExprBuilder::build_core(const clang::Expr& core, const InstantiatedExprs& views) {
  const Tokens& tokens = context_.tokens;
  const TokenRange range = context_.range(core);
  const auto* allocation = dyn_cast<clang::CXXNewExpr>(&core);
  TokenIndex split = no_token;
  if (allocation != nullptr) {
    split = range.begin + (allocation->isGlobalNew() ? 2 : 1);
    if (allocation->getNumPlacementArgs() > 0) split = tokens.skip(split);
  } else if (tokens.is(range.end - 1, tok::r_paren, tok::r_brace) && !is_operator_syntax(core) &&
             !isa<clang::LambdaExpr>(core) &&
             (isa<clang::CallExpr, clang::CXXUnresolvedConstructExpr, clang::ParenListExpr,
                  clang::InitListExpr>(core) ||
              find_construction(core) != nullptr || find_list_array(core) != nullptr ||
              get_aggregate_initializer(core) != nullptr)) {
    split = tokens.partner(range.end - 1) + 1;
  }

  ExprNode expr;
  expr.origin = range.begin;
  expr.overlay = overlay_;
  spell(expr, range, build_operands(core, range), split);
  expr.has_packs =
      llvm::any_of(expr.operands, [](const ExprNode& operand) { return operand.is_pack; });
  if (split != no_token) expr.class_name = source({range.begin, split - 1});
  expr.has_effects = views.empty() || any_instantiation(views, has_own_effects);
  expr.absorb_operands();
  describe_value(expr, context_, get_written_nodes(views));
  if (const auto* call = dyn_cast<clang::CallExpr>(&core); call != nullptr && split != no_token) {
    name_converted_arguments(expr, context_, *call, views);
  }
  classify(expr, core, views);
  if (allocation != nullptr) {
    describe_allocation(expr, *allocation, views);
    if (expr.constructs && !expr.diagnostic)
      name_constructor_arguments(expr, expr.allocation.type, views);
  } else if (split != no_token) {
    if (expr.constructs && expr.form == Form::expression && !expr.has_closures)
      name_constructor_arguments(expr, concat("decltype(", source(range), ")"), views);
    add_default_arguments(expr, views, context_.given_arguments.contains(range.end - 1));
  }
  if (allocation != nullptr && expr.constructs) {
    if (!tokens.is(range.end - 1, tok::r_paren, tok::r_brace))
      expr.spelling.insert(expr.spelling.end(), {{"("}, {")"}});
    add_default_arguments(expr, views, context_.given_arguments.contains(range.end - 1));
  }
  expr.absorb_operands();

  if (any_instantiation(views,
                        [](const clang::Expr& each) { return find_list_array(each) != nullptr; })) {
    return as_list_construction(std::move(expr), context_, views);
  }
  return expr;
}

}  // namespace fermata
