// The text and the type of what remains of an expression.
#include "lower/full_expression.h"

namespace fermata {
namespace {

// Whether its text is that of its one operand.
bool is_wrapper(const ExprNode& expr) {
  return expr.is_implicit || (expr.spelling.size() == 1 && expr.spelling[0].operand >= 0);
}

template <class AnyTerm>
AnyTerm& wrapped(AnyTerm& wrapper) {
  return wrapper.operands[wrapper.is_implicit ? 0 : wrapper.spelling[0].operand];
}

bool has_list_in_slot(const ExprNode& expr) {
  if (expr.kind == ExprNode::Kind::list_construction) return has_list_in_slot(expr.operands[0]);
  return expr.kind == ExprNode::Kind::list && expr.operands[0].temporary_name;
}

bool is_bare_comma(const ExprNode& expr) {
  if (expr.temporary_name) return false;
  return is_wrapper(expr) ? is_bare_comma(wrapped(expr)) : expr.has_bare_comma;
}

bool is_one_word(const TokenRope& code) {
  return code.pieces().size() == 1 && code.pieces()[0].kind == Fragment::Kind::text &&
         llvm::all_of(code.pieces()[0].text, [](char c) { return c >= 'a' && c <= 'z'; });
}

}  // namespace

Form FullExpression::form(const ExprNode& expr) {
  if (expr.temporary_name) return Form::expression;
  if (has_list_in_slot(expr)) {
    return expr.kind == ExprNode::Kind::list_construction && expr.form == Form::braces
               ? Form::parentheses
               : Form::expression;
  }
  return is_wrapper(expr) ? form(wrapped(expr)) : expr.form;
}

TokenRope FullExpression::spell(ExprNode& expr, std::size_t first_piece, std::size_t end_piece) {
  TokenRope code;
  for (std::size_t i = first_piece; i < end_piece; ++i) {
    const ExprNode::Fragment& piece = expr.spelling[i];
    if (piece.is_default && !expr.spells_defaults) continue;
    code += piece.code;
    if (piece.operand < 0) continue;
    ExprNode& operand = expr.operands[piece.operand];
    const TokenRope value = operand_text(operand);
    if (piece.follows_designator && form(operand) != Form::braces) code += " = ";
    code += value;
  }
  return code;
}

std::vector<LoweredCall> FullExpression::spell_lowered_calls(ExprNode& call) {
  std::vector<LoweredCall> calls;
  calls.reserve(call.callee_forms.size() + call.operator_forms.size());
  for (const CalleeForm& form : call.callee_forms) {
    calls.push_back({form.apply(spell(call, 0, call.first_argument_piece)),
                     concat(call.has_arguments || call.spells_defaults ? ", " : "",
                            spell(call, call.first_argument_piece, call.spelling.size()))});
  }
  std::vector<TokenRope> operands = call.implicit_operands;
  for (const ExprNode::Fragment& piece : call.spelling) {
    if (piece.operand >= 0 && !call.operator_forms.empty())
      operands.push_back(text(call.operands[piece.operand]));
  }
  for (const OperatorForm& form : call.operator_forms) calls.push_back(form.apply(operands));
  return calls;
}

TokenRope FullExpression::closure_text(ExprNode& expr) {
  TokenRope code = spell(expr);
  if (!hoists_closures_) return code;
  if (expr.closure_factory.empty()) {
    if (!accept(expr)) return code;
    expr.closure_factory = context_.make_unique_name("make");
    declare({Node::Kind::barrier, expr.origin,
             concat("auto ", expr.closure_factory, " = [&]() -> decltype(auto) { return ", code,
                    "; };")});
    declarations_.back().has_no_evaluated_uses = true;
  }
  return concat(expr.closure_factory, "()", TokenRope::uses_of(code));
}

TokenRope FullExpression::operand_text(ExprNode& expr) {
  if (expr.temporary_name) {
    if (expr.spill_kind != SpillKind::scalar || expr.ignores_value_category)
      return *expr.temporary_name;
    // An overload set could tell the variable from the value that it stands for.
    return concat(is_one_word(expr.type) ? expr.type : abi("rvalue"), "(", *expr.temporary_name,
                  ")");
  }
  if (expr.converts_a_list() && has_list_in_slot(expr.operands[0])) {
    return concat(abi("Type<"), expr.type, ">(", own_text(expr), ")");
  }
  if (is_wrapper(expr) && !has_list_in_slot(expr)) {
    wrapped(expr).ignores_value_category = expr.ignores_value_category;
    return operand_text(wrapped(expr));
  }
  const bool lost_its_braces = expr.form == Form::braces && form(expr) == Form::parentheses;
  if (lost_its_braces && expr.type.empty()) return concat("{", own_text(expr.operands[0]), "}");
  return lost_its_braces ? concat(abi("Type<"), expr.type, ">", own_text(expr)) : own_text(expr);
}

TokenRope FullExpression::text(ExprNode& expr) {
  return is_bare_comma(expr) ? concat("(", operand_text(expr), ")") : operand_text(expr);
}

TokenRope FullExpression::own_text(ExprNode& expr) {
  if (expr.temporary_name) return operand_text(expr);
  if (expr.is_implicit) return concat(abi("arrow("), own_text(expr.operands[0]), ")");
  if (has_list_in_slot(expr)) {
    if (expr.kind == ExprNode::Kind::list) return abi("as_list(*") + expr.operands[0].slot + ")";
    return concat(expr.class_name, "(", own_text(expr.operands[0]), ")");
  }
  if (is_wrapper(expr)) return own_text(wrapped(expr));
  if (expr.kind == ExprNode::Kind::closure) return closure_text(expr);
  return spell(expr);
}

TokenRope FullExpression::spell_type_of(ExprNode& expr) {
  if (!expr.type.empty()) return expr.type;
  if (!expr.parameter.empty()) {
    ExprNode* source = &expr;  // before its conversions
    while (!source->temporary_name && is_wrapper(*source) && !source->is_implicit)
      source = &wrapped(*source);
    return concat(abi("Argument<"), expr.parameter, ", ",
                  form(*source) == Form::braces ? abi("Empty") : spell_type_of(*source), ">");
  }
  if (expr.is_typed_by_first_element) {
    ExprNode& braces = expr.operands[0];
    return concat("const ", abi("Value<decltype(("), text(braces.operands[0]), "))>[",
                  std::to_string(braces.operands.size()), "]");
  }
  if (expr.kind == ExprNode::Kind::temporary && !expr.conversion_table.empty()) {
    return concat(abi("Converted<"), spell_type_of(expr.operands[0]), expr.conversion_table, ">");
  }
  if (expr.kind == ExprNode::Kind::temporary && !expr.instantiation_table.empty())
    return concat(abi("Selected<"), spell_type_of(expr.operands[0]), ", ", expr.instantiation_table,
                  ">");
  if (expr.kind == ExprNode::Kind::temporary) return spell_type_of(expr.operands[0]);
  // Before release 10, GCC makes `condition ? lvalue : throw error` a prvalue in decltype.
  if (expr.kind == ExprNode::Kind::parentheses && expr.operands[0].kind == ExprNode::Kind::choice &&
      expr.operands[0].spill_kind == SpillKind::reference)
    return spell_type_of(expr.operands[0]);
  if (expr.kind == ExprNode::Kind::choice && expr.spill_kind == SpillKind::reference) {
    for (const std::size_t arm : {1, 2}) {
      if (expr.operands[3 - arm].spill_kind == SpillKind::none)
        return concat("decltype((", text(expr.operands[arm]), "))");
    }
  }
  const TokenRope exact = concat("decltype((", own_text(expr), "))");
  if (expr.copies || expr.spill_kind == SpillKind::scalar) return concat(abi("Value<"), exact, ">");
  // What is spilled in a slot is named as an xvalue.
  return expr.is_prvalue &&
                 (expr.temporary_name || expr.kind == ExprNode::Kind::parentheses ||
                  expr.kind == ExprNode::Kind::comma || expr.kind == ExprNode::Kind::choice)
             ? concat(abi("Unref<"), exact, ">")
             : exact;
}

}  // namespace fermata
