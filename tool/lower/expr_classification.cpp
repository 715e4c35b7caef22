// Decides the kind of an expression node, and how its value is spilled.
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
namespace {

bool is_builtin(const clang::Expr& core) { return isa<clang::BinaryOperator>(core); }

bool is_assignment(const clang::Expr& core) {
  if (const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(&core)) return call->isAssignmentOp();
  const auto* binary = dyn_cast<clang::BinaryOperator>(&core);
  return binary != nullptr && binary->isAssignmentOp();
}

bool is_cast_like_call(const clang::CallExpr& call) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  return callee != nullptr && callee->isInStdNamespace() && callee->getIdentifier() != nullptr &&
         call.getNumArgs() == 1 && (callee->getName() == "move" || callee->getName() == "forward");
}

bool is_name(const clang::Expr& core) {
  const auto* unary = dyn_cast<clang::UnaryOperator>(&core);
  return isa<clang::DeclRefExpr, clang::CXXThisExpr, clang::StringLiteral, clang::PredefinedExpr,
             clang::SubstNonTypeTemplateParmExpr, clang::UnresolvedLookupExpr>(core) ||
         (unary != nullptr && unary->getOpcode() == clang::UO_Deref &&
          isa<clang::CXXThisExpr>(unary->getSubExpr()));
}

bool cannot_be_spilled(const clang::Expr& core) {
  const auto* call = dyn_cast<clang::CallExpr>(&core);
  return core.hasPlaceholderType() || core.refersToBitField() || core.refersToVectorElement() ||
         isa<clang::MemberExpr, clang::CXXPseudoDestructorExpr>(core) ||
         (call != nullptr && is_cast_like_call(*call));
}

// As in `T(make())` or `T{make()}`, where no second object is made.
bool passes_its_object_on(const clang::Expr& core) {
  if (!core.isPRValue() || !core.getType()->isRecordType() || find_construction(core) != nullptr ||
      !isa<clang::ExplicitCastExpr, clang::InitListExpr>(core)) {
    return false;
  }
  const Exprs operands = written_operands(core);
  return operands.size() == 1 && strip_implicit_nodes(*operands[0]).isPRValue() &&
         strip_implicit_nodes(*operands[0]).getType()->getCanonicalTypeUnqualified() ==
             core.getType()->getCanonicalTypeUnqualified();
}

ExprNode::Kind sequencing_kind(clang::BinaryOperatorKind opcode) {
  switch (opcode) {
    case clang::BO_LAnd:
      return ExprNode::Kind::conjunction;
    case clang::BO_LOr:
      return ExprNode::Kind::disjunction;
    case clang::BO_Comma:
      return ExprNode::Kind::comma;
    default:
      return ExprNode::Kind::operation;
  }
}

// Clang shows no temporary for a value that is discarded, but it lives as long as any other.
void materialize_discarded(ExprNode& expr) {
  if (expr.kind == ExprNode::Kind::temporary || expr.spill_kind == SpillKind::rematerialize ||
      !expr.has_destructor || expr.converts)
    return;
  if (expr.kind == ExprNode::Kind::parentheses) {
    materialize_discarded(expr.operands[0]);
    return expr.absorb_operands();
  }
  if (expr.spill_kind != SpillKind::object) return;
  ExprNode temporary =
      ExprNode::around(std::move(expr), ExprNode::Kind::temporary, SpillKind::object);
  const ExprNode& value = temporary.operands[0];
  temporary.has_temporaries = true;
  temporary.is_prvalue = value.is_prvalue;
  temporary.is_movable = value.is_movable;
  temporary.slot_size = value.slot_size;
  temporary.has_hidden_destructor = value.has_hidden_destructor;
  expr = std::move(temporary);
}

bool leaves_its_statement(const clang::Expr& core) {
  return any_evaluated(&core, [](const clang::Stmt& inner) {
    return isa<clang::ReturnStmt, clang::GotoStmt, clang::BreakStmt, clang::ContinueStmt>(inner);
  });
}

}  // namespace

bool has_own_effects(const clang::Expr& core) {
  if (const auto* call = dyn_cast<clang::CallExpr>(&core)) return !is_cast_like_call(*call);
  if (const clang::CXXConstructExpr* construct = find_construction(core)) {
    return !construct->getConstructor()->isTrivial();
  }
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(&core))
    return unary->isIncrementDecrementOp();
  if (const clang::InitListExpr* list = find_init_list(core))
    return !list->getType()->isScalarType();
  return is_assignment(core) ||
         isa<clang::CXXNewExpr, clang::CXXDeleteExpr, clang::CXXThrowExpr,
             clang::CXXDynamicCastExpr, clang::CXXRewrittenBinaryOperator, clang::StmtExpr,
             clang::VAArgExpr, clang::AtomicExpr, clang::CXXParenListInitExpr>(core);
}

void describe_binary(ExprNode& expr, clang::BinaryOperatorKind opcode,
                     const InstantiatedExprs& views) {
  const bool builtin = views.empty() || all_instantiations(views, is_builtin);
  if (builtin) {
    expr.kind = sequencing_kind(opcode);
    for (ExprNode& operand : expr.operands)
      operand.ignores_value_category = opcode != clang::BO_Comma;
    if (opcode == clang::BO_Comma) materialize_discarded(expr.operands[0]);
    expr.absorb_operands();
  } else if (any_instantiation(views, is_builtin) &&
             sequencing_kind(opcode) != ExprNode::Kind::operation) {
    expr.diagnostic = Diagnostic(diag::err_operator_overloaded_in_some_instantiations,
                                 clang::BinaryOperator::getOpcodeStr(opcode));
  }
}

void evaluate_right_to_left(ExprNode& expr) {
  std::swap(expr.operands[0], expr.operands[1]);
  for (ExprNode::Fragment& piece : expr.spelling) {
    if (piece.operand >= 0) piece.operand = 1 - piece.operand;
  }
}

void describe_value(ExprNode& expr, const Context& context, const Exprs& instantiations) {
  const auto all = [&](auto holds) {
    return !instantiations.empty() && llvm::all_of(instantiations, holds);
  };
  const std::vector<clang::QualType> types = get_types(instantiations);
  expr.is_prvalue = all([](const clang::Expr* each) { return each->isPRValue(); });
  const std::optional<unsigned> size = context.scalar_size(types);
  if (all([](const clang::Expr* each) { return each->getType()->isVoidType(); })) {
    expr.spill_kind = SpillKind::none;
  } else if (all([](const clang::Expr* each) { return each->isGLValue(); })) {
    expr.spill_kind = SpillKind::reference;
    expr.size =
        static_cast<unsigned>(context.ast.getTypeSizeInChars(context.ast.VoidPtrTy).getQuantity());
  } else if (expr.is_prvalue && size) {
    expr.spill_kind = SpillKind::scalar;
    expr.size = *size;
    if (const auto builtin = context.builtin_type(types)) expr.type = *builtin;
  } else {
    expr.spill_kind = SpillKind::object;
  }

  expr.slot_size =
      context.compute_slot_size(get_types(instantiations, [&](const clang::Expr* each) {
        return each->isGLValue() ? context.ast.VoidPtrTy : each->getType();
      }));
  expr.has_destructor = instantiations.empty();
  for (const clang::Expr* each : instantiations) {
    if (each->isGLValue() || each->getType()->isVoidType()) continue;
    const clang::QualType type = each->getType();
    expr.is_list = expr.is_list || is_initializer_list(type);
    expr.is_array = expr.is_array || type->isArrayType();
    if (classify_move_constructor(type) != MoveConstructibility::moves) {
      expr.is_movable = false;
      expr.immovable_type = type;
    }
    expr.has_destructor =
        expr.has_destructor || type.isDestructedType() != clang::QualType::DK_none;
    expr.has_hidden_destructor = expr.has_hidden_destructor || has_hidden_destructor(type);
  }
}

void ExprBuilder::classify(ExprNode& expr, const clang::Expr& core,
                           const InstantiatedExprs& views) {
  const Tokens& tokens = context_.tokens;
  const TokenRange range = context_.range(core);
  const auto* call = dyn_cast<clang::CallExpr>(&core);
  const auto is_stable = [](const ExprNode& operand) {
    return operand.spill_kind == SpillKind::rematerialize;
  };
  const bool stable_operands = llvm::all_of(expr.operands, is_stable);
  const auto is_constant = [&](const clang::Expr& each) {
    return each.isPRValue() && each.getType()->isScalarType() &&
           each.isCXX11ConstantExpr(context_.ast);
  };

  const bool is_suspension_point = has_suspension_point(context_, views);
  const bool is_operator = call == nullptr || is_operator_syntax(core);
  if (is_suspension_point) {
    describe_suspend_call(expr, context_, is_operator ? nullptr : call, views, range);
  } else if (has_suspend_construction(context_, views)) {
    describe_construction(expr, context_, views, range);
  } else if (is_name(core) || all_instantiations(views, is_name) ||
             (stable_operands && all_instantiations(views, is_constant))) {
    expr.spill_kind = SpillKind::rematerialize;
    expr.has_effects = false;
  } else if (isa<clang::ParenExpr>(core) && expr.operands.size() == 1) {
    expr.kind = ExprNode::Kind::parentheses;
    expr.spill_kind = stable_operands ? SpillKind::rematerialize : SpillKind::spill_operands;
  } else if (expr.operands.size() == 1 && all_instantiations(views, passes_its_object_on)) {
    expr.kind = ExprNode::Kind::parentheses;
    expr.spill_kind = SpillKind::spill_operands;
  } else if (any_instantiation(views, cannot_be_spilled)) {
    expr.spill_kind = stable_operands ? SpillKind::rematerialize : SpillKind::spill_operands;
  }

  if (const auto* binary = dyn_cast<clang::BinaryOperator>(&core);
      binary != nullptr && expr.operands.size() == 2) {
    describe_binary(expr, binary->getOpcode(), views);
  } else if (const auto* overloaded = dyn_cast<clang::CXXOperatorCallExpr>(&core);
             overloaded != nullptr && overloaded->isInfixBinaryOp() && expr.operands.size() == 2) {
    describe_binary(expr, clang::BinaryOperator::getOverloadedOpcode(overloaded->getOperator()),
                    views);
  } else if (isa<clang::ConditionalOperator>(core) && expr.operands.size() == 3) {
    expr.kind = ExprNode::Kind::choice;
    if (expr.spill_kind == SpillKind::spill_operands &&
        !llvm::all_of(llvm::drop_begin(expr.operands), is_stable)) {
      expr.diagnostic = Diagnostic(diag::err_conditional_bit_field);
    }
  } else if (isa<clang::BinaryConditionalOperator>(core) && expr.operands.size() == 2) {
    if (expr.operands[1].suspends || expr.operands[1].has_temporaries) {
      expr.diagnostic = Diagnostic(diag::err_conditional_without_middle);
    }
  } else if (isa<clang::LambdaExpr, clang::StmtExpr>(core)) {
    expr.kind = ExprNode::Kind::closure;
    expr.has_closures = true;
    if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&core);
        lambda != nullptr && expr.suspends &&
        llvm::any_of(lambda->captures(), [](const clang::LambdaCapture& capture) {
          return capture.capturesVariable() && capture.getCapturedVar()->isInitCapture() &&
                 capture.getCapturedVar()->isParameterPack();
        })) {
      expr.diagnostic = Diagnostic(diag::err_pack_element_unselectable);
    }
    if (const auto* block = dyn_cast<clang::StmtExpr>(&core);
        block != nullptr && (context_.split_points.any_in(range) || leaves_its_statement(core))) {
      describe_block(expr, *block, views);
    }
  }
  if (expr.spill_kind == SpillKind::none && expr.operands.size() == 1 &&
      all_instantiations(views, llvm::IsaPred<clang::ExplicitCastExpr>)) {
    materialize_discarded(expr.operands[0]);
  }
  expr.has_bare_comma = expr.operands.size() == 2 &&
                        isa<clang::BinaryOperator, clang::CXXOperatorCallExpr>(core) &&
                        tokens.is(tokens.index(core.getExprLoc()), tok::comma);
  if (is_assignment(core) && expr.operands.size() == 2) evaluate_right_to_left(expr);
  const bool is_aggregate = any_instantiation(
      views, [](const clang::Expr& each) { return get_aggregate_initializer(each) != nullptr; });
  expr.is_unordered =
      !tokens.is(range.end - 1, tok::r_brace) && !is_assignment(core) && !is_aggregate;

  // A function call would not keep the order of the operator.
  if ((is_suspension_point && is_operator) || expr.constructs) expr.is_unordered = true;

  const bool bare_braces = tokens.is(range.begin, tok::l_brace);
  if (bare_braces || is_argument_list(core)) {
    expr.form = bare_braces ? Form::braces : Form::parentheses;
    const auto type = context_.spelling.common_type(get_types(get_written_nodes(views)));
    expr.type = type.value_or("");
    if (!expr.constructs &&
        (!type || expr.spill_kind != SpillKind::object || !bare_braces || expr.is_array))
      expr.spill_kind = SpillKind::spill_operands;
  }
  if (is_aggregate) describe_aggregate(expr, context_, views);
}

// Its statements are lowered like any others, which counts as a split point.
void ExprBuilder::describe_block(ExprNode& expr, const clang::StmtExpr& written,
                                 const InstantiatedExprs& views) {
  expr.kind = ExprNode::Kind::block;
  expr.block = written.getSubStmt();
  expr.suspends = true;
  const auto type =
      spell_type_by_instantiation(context_, views, get_types(get_written_nodes(views)));
  expr.type = type.value_or("");
  expr.spelling = {{concat(abi("pass<"), expr.type, ">()")}};
  const Spelling before_block(context_.function, written.getSourceRange());
  const bool is_visible = all_instantiations(
      views, [&](const clang::Expr& core) { return before_block.type(core.getType()); });
  if (!type || (!is_visible && !views.empty()) || !variant_.condition.empty() ||
      (expr.spill_kind != SpillKind::none && !isa<clang::Expr>(expr.block->body_back()))) {
    expr.diagnostic = Diagnostic(diag::err_statement_expression_type);
  }
}

}  // namespace fermata
