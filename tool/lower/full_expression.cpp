#include "lower/full_expression.h"
#include "diagnostics/table.h"

namespace fermata {
namespace {

// Whether evaluating it sooner or later makes no difference.
bool is_reorderable(const ExprNode& expr) {
  return expr.temporary_name || expr.spill_kind == SpillKind::rematerialize ||
         (expr.kind == ExprNode::Kind::temporary && is_reorderable(expr.operands[0]));
}

// Whether something is still to happen once its suspension points are over.
bool has_late_effects(const ExprNode& expr) {
  if (expr.kind == ExprNode::Kind::temporary) return has_late_effects(expr.operands[0]);
  const bool by_value = expr.spill_kind == SpillKind::object;  // holding it would add a move
  return expr.has_effects && expr.kind != ExprNode::Kind::call && !by_value;
}

// Its elements go into a slot, and what takes their place would be a different argument.
bool spilling_changes_overload(const ExprNode& temporary) {
  const ExprNode& value = temporary.operands[0];
  return temporary.is_converted && !temporary.diagnostic &&
         (value.kind == ExprNode::Kind::list_construction || value.converts_a_list());
}

bool is_cheap_to_spill(const ExprNode& expr) {
  if (expr.spill_kind == SpillKind::spill_operands && expr.operands.size() == 1)
    return is_cheap_to_spill(expr.operands[0]);
  return expr.spill_kind == SpillKind::rematerialize || expr.spill_kind == SpillKind::scalar;
}

}  // namespace

bool FullExpression::needs_splitting(const ExprNode& expr, bool keep) {
  return !expr.temporary_name &&
         (expr.suspends || expr.has_extended || (keep && expr.has_temporaries));
}

bool FullExpression::builds_in_place(const ExprNode& expr, bool keep) {
  return expr.kind == ExprNode::Kind::aggregate && expr.must_build_in_place &&
         needs_splitting(expr, keep);
}

bool FullExpression::accept(ExprNode& expr) {
  if (!expr.diagnostic) return true;
  context_.report(expr.origin, *expr.diagnostic);
  expr.temporary_name = "0";
  return false;
}

TokenRope FullExpression::value(ExprNode& expr) {
  prepare(expr, false);
  return text(expr);
}

TokenRope FullExpression::bare_value(ExprNode& expr) {
  prepare(expr, false);
  return operand_text(expr);
}

void FullExpression::prepare(ExprNode& expr, bool keep) {
  if (!needs_splitting(expr, keep)) return;
  if (expr.kind != ExprNode::Kind::temporary && !accept(expr)) return;
  switch (expr.kind) {
    case ExprNode::Kind::temporary:
      if (keep || expr.extended || !expr.is_movable || builds_in_place(expr.operands[0], keep) ||
          spilling_changes_overload(expr))
        return spill_to_temporary(expr);
      return prepare(expr.operands[0], keep);
    case ExprNode::Kind::call:
      return expr.covariant_result.empty() ? spill_to_move(expr) : spill_covariant(expr);
    case ExprNode::Kind::conjunction:
    case ExprNode::Kind::disjunction:
      return prepare_logical(expr, keep);
    case ExprNode::Kind::comma:
      return prepare(pass_comma(expr), keep);
    case ExprNode::Kind::choice:
      if (needs_splitting(expr.operands[1], keep) || needs_splitting(expr.operands[2], keep))
        return spill_to_move(expr);
      return prepare(expr.operands[0], keep);
    case ExprNode::Kind::aggregate:
      if (builds_in_place(expr, keep) && expr.spill_kind == SpillKind::object && expr.is_movable)
        return spill_to_temporary(expr);
      return prepare_operands(expr, keep);
    case ExprNode::Kind::allocation:
      return allocate(expr);
    case ExprNode::Kind::block:
      return spill_to_move(expr);
    case ExprNode::Kind::closure:
      return prepare_operands(expr, true);
    default:
      return prepare_operands(expr, keep);
  }
}

void FullExpression::prepare_operands(ExprNode& expr, bool keep) {
  std::vector<ExprNode>& operands = expr.operands;
  std::size_t written = operands.size();
  for (const ExprNode::Fragment& piece : expr.spelling) written -= piece.is_default ? 1 : 0;

  std::size_t count = 0;  // of the operands up to the last one that is touched
  bool effects_before = false;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const bool is_order_observable = expr.suspends && expr.is_unordered && i < written &&
                                     !is_reorderable(operands[i]) &&
                                     (operands[i].has_effects || effects_before);
    if (is_order_observable || needs_splitting(operands[i], keep)) count = i + 1;
    effects_before = effects_before || has_late_effects(operands[i]);
  }
  expr.spells_defaults = count > written;
  for (std::size_t i = 0; i + 1 < count; ++i) {
    ExprNode& operand = operands[i];
    if (operand.spill_kind != SpillKind::object || operand.kind == ExprNode::Kind::temporary ||
        operand.is_movable) {
      pin(operand, keep);
    } else if (!expr.is_unordered && expr.kind != ExprNode::Kind::closure &&
               operands[count - 1].has_effects) {
      context_.report(operand.origin, diag::err_element_immovable, operand.immovable_type);
    } else if (operand.kind == ExprNode::Kind::operation) {  // built late, as the open order allows
      for (ExprNode& inner : operand.operands) pin(inner, true);
    } else {
      prepare(operand, true);
    }
  }
  if (count > 0) prepare(operands[count - 1], keep);
}

void FullExpression::prepare_logical(ExprNode& expr, bool keep) {
  if (!needs_splitting(expr.operands[1], keep)) return prepare(expr.operands[0], keep);
  const VariableId id = add_temporary(Variable::Storage::native_scalar);
  context_.coroutine.variables[id].type = "bool";
  context_.coroutine.variables[id].size = 1;
  declare(id);
  const TokenRope name = context_.coroutine.name(id);
  const auto evaluate = [&](ExprNode& operand) {
    prepare(operand, true);
    const std::string& variable = context_.coroutine.variables[id].name;
    step(concat(variable, " = static_cast<bool>(", text(operand), ");"), id);
  };
  evaluate(expr.operands[0]);
  Node branch(Node::Kind::branch, origin_,
              concat(expr.kind == ExprNode::Kind::conjunction ? "if (" : "if (!", name, ")"));
  branch.body = in_branch([&] { evaluate(expr.operands[1]); });
  steps_.push_back(std::move(branch));
  expr.spill_kind = SpillKind::scalar;
  expr.type = "bool";
  expr.temporary_name = name;
}

void FullExpression::pin(ExprNode& expr, bool keep) {
  if (expr.temporary_name) return;
  if (expr.kind == ExprNode::Kind::temporary) {
    if (keep || expr.extended || !is_cheap_to_spill(expr.operands[0]))
      return spill_to_temporary(expr);
    return pin(expr.operands[0], keep);
  }
  switch (expr.spill_kind) {
    case SpillKind::rematerialize:
      return prepare(expr, keep);
    case SpillKind::spill_operands:
      if (!accept(expr)) return;
      for (ExprNode& operand : expr.operands) pin(operand, keep);
      expr.spells_defaults = true;
      return;
    case SpillKind::none:
      return discard(expr, true);
    default:
      if (expr.kind == ExprNode::Kind::call || expr.kind == ExprNode::Kind::allocation ||
          expr.kind == ExprNode::Kind::conjunction || expr.kind == ExprNode::Kind::disjunction) {
        prepare(expr, true);
      }
      if (!expr.temporary_name) spill_to_temporary(expr);
  }
}

void FullExpression::run_block(ExprNode& expr, const Target* target) {
  Node block(Node::Kind::block, expr.origin);
  block.body = context_.lower_block(*expr.block, expr.spill_kind == SpillKind::none);
  if (expr.spill_kind != SpillKind::none) {
    Target outside = target != nullptr ? *target : Target();
    outside.is_declared = true;
    lower_full_expression(context_, *cast<clang::Expr>(expr.block->body_back()), block.body,
                          [&](FullExpression& last, ExprNode& value) {
                            target != nullptr ? last.into(value, outside) : last.discard(value);
                          });
  }
  steps_.push_back(std::move(block));
}

void FullExpression::into(ExprNode& expr, const Target& target, bool keep) {
  if (expr.spill_kind == SpillKind::none && !target.is_generic) return discard(expr, true);
  // Before release 12, GCC destroys the members of a partly built aggregate only in a declaration.
  if (target.is_variable && !target.is_array && expr.needs_member_guards && !expr.diagnostic) {
    hoist_closures();
    return build_members(expr, target);
  }
  if (needs_splitting(expr, keep) && !expr.diagnostic) {
    switch (expr.kind) {
      case ExprNode::Kind::parentheses:
        return into(expr.operands[0], target, keep);
      case ExprNode::Kind::block:
        return run_block(expr, &target);
      case ExprNode::Kind::call:
        if (!expr.covariant_result.empty()) break;
        return call(expr, &target);
      case ExprNode::Kind::comma:
        return into(pass_comma(expr), target, keep);
      case ExprNode::Kind::choice:
        if (!needs_splitting(expr.operands[1], keep) && !needs_splitting(expr.operands[2], keep))
          break;
        return choose(expr, [&](ExprNode& arm) { into(arm, target, true); });
      case ExprNode::Kind::aggregate:
        if (target.kind == Target::Kind::slot &&
            (expr.must_build_in_place || target.is_self_referential)) {
          return build_members(expr, target);
        }
        prepare_operands(expr, keep);
        return assign(expr, target);
      default:
        break;
    }
  }
  prepare(expr, keep);
  assign(expr, target);
}

// Runs the left operand, and gives the right one.
ExprNode& FullExpression::pass_comma(ExprNode& comma) {
  discard(comma.operands[0], true);
  ExprNode& right = comma.operands[1];
  comma.spelling = {{{}, 1}};
  // Alone, a name could look assigned to itself, and a 0 would be a null pointer.
  if (right.spill_kind == SpillKind::rematerialize && right.operands.empty())
    comma.spelling = {{"(void(), "}, {{}, 1}, {")"}};
  return right;
}

void FullExpression::discard(ExprNode& expr, bool keep) {
  if (expr.temporary_name || std::exchange(expr.is_discarded, true)) return;
  if (expr.is_nodiscard) step(abi("nodiscard_result_of_suspend_call();"));
  const bool cut = needs_splitting(expr, keep);
  const bool splits_arms =
      expr.kind == ExprNode::Kind::choice && cut &&
      (needs_splitting(expr.operands[1], keep) || needs_splitting(expr.operands[2], keep));
  if (cut && (expr.kind == ExprNode::Kind::parentheses || expr.kind == ExprNode::Kind::comma)) {
    for (ExprNode& operand : expr.operands)
      discard(operand, keep || &operand != &expr.operands.back());
  } else if (splits_arms && expr.spill_kind != SpillKind::object) {
    choose(expr, [this](ExprNode& arm) { discard(arm, true); });
  } else if (expr.kind == ExprNode::Kind::block && expr.spill_kind != SpillKind::object) {
    if (accept(expr)) run_block(expr, nullptr);
  } else if (expr.kind == ExprNode::Kind::call && expr.spill_kind != SpillKind::object) {
    if (accept(expr)) call(expr, nullptr);
  } else if (expr.spill_kind == SpillKind::object &&
             ((expr.has_destructor && keep) || (cut && !expr.is_movable)) &&
             expr.kind != ExprNode::Kind::temporary) {
    spill_to_temporary(expr);  // a discarded object lives to the end of the full expression too
    return;
  } else {
    prepare(expr, keep);
    const TokenRope rest = expr.temporary_name ? TokenRope() : text(expr);
    if (!rest.empty())
      step(expr.spill_kind == SpillKind::none ? concat(rest, ";")
                                              : concat("static_cast<void>(", rest, ");"));
  }
  if (expr.spill_kind == SpillKind::none) expr.temporary_name = "void()";
}

void FullExpression::choose(ExprNode& expr, const std::function<void(ExprNode&)>& lower_arm) {
  expr.operands[0].ignores_value_category = true;
  prepare(expr.operands[0], true);
  Node branch(Node::Kind::branch, origin_, concat("if (", text(expr.operands[0]), ")"));
  // A type is taken from this text later, and needs each arm as it was: a throw, say.
  const auto lower = [&](ExprNode& arm) {
    const bool is_void = arm.spill_kind == SpillKind::none;
    Nodes nodes = in_branch([&] { lower_arm(arm); });
    if (is_void && expr.spill_kind != SpillKind::none) arm.temporary_name = "throw 0";
    return nodes;
  };
  branch.body = lower(expr.operands[1]);
  branch.other = lower(expr.operands[2]);
  steps_.push_back(std::move(branch));
}

Nodes FullExpression::in_branch(const std::function<void()>& lower) {
  Nodes outer = std::exchange(steps_, {});
  ++branch_depth_;
  lower();
  --branch_depth_;
  return std::exchange(steps_, std::move(outer));
}

void FullExpression::call(ExprNode& expr, const Target* target) {
  prepare_operands(expr, true);
  SuspensionPoint point;
  if (expr.constructs) {
    spell_construction(expr, *target, point);
  } else {
    point.plain_call = concat(expr.has_explicit_this ? "this->" : "", spell(expr));
    point.lowered_calls = spell_lowered_calls(expr);
  }
  point.label = context_.coroutine.current_label() + 1;
  point.call = expr.description;
  point.line = context_.line(expr.origin);
  point.is_dependent_suspend_call = expr.is_dependent_suspend_call;
  point.non_suspend_condition = expr.non_suspend_condition;
  if (target != nullptr) {
    point.result = target->id;
    point.result_in_place = expr.spill_kind == SpillKind::object || expr.constructs;
    if (point.result_in_place)
      context_.coroutine.variables[target->id].is_constructed_across_suspend = true;
  }
  Node node(Node::Kind::suspension, expr.origin);
  node.point = static_cast<int>(context_.coroutine.points.size());
  context_.coroutine.points.push_back(std::move(point));
  steps_.push_back(std::move(node));
  context_.unlowered.erase(expr.closing);
}

void FullExpression::step(TokenRope code, VariableId assigns, bool falls_through) {
  steps_.emplace_back(Node::Kind::statement, origin_, std::move(code));
  steps_.back().variable = assigns;
  steps_.back().jumps.falls_through = falls_through;
  steps_.back().jumps.returns = !falls_through;
}

Node FullExpression::make_declaration_node(VariableId id) const {
  Node node(Node::Kind::declaration, origin_);
  node.variable = id;
  return node;
}

void FullExpression::declare(VariableId id) { declare(make_declaration_node(id)); }

void FullExpression::declare_with_parts(VariableId id) {
  declare(id);
  for (Node& part : std::exchange(waiting_parts_, {})) declare(std::move(part));
}

bool FullExpression::needs_scope() const {
  // A scalar may move to the frame later, and no jump of the user's could pass it then.
  return llvm::any_of(declarations_, [this](const Node& node) {
    return context_.has_jumps || node.kind != Node::Kind::declaration ||
           !context_.coroutine.variables[node.variable].is_scalar();
  });
}

void FullExpression::append_to(Nodes& out) {
  const bool scoped = needs_scope();
  if (scoped) out.emplace_back(Node::Kind::block, origin_);
  Nodes& nodes = scoped ? out.back().body : out;
  llvm::move(declarations_, std::back_inserter(nodes));
  llvm::move(steps_, std::back_inserter(nodes));
}

void FullExpression::append_unscoped(Nodes& out) {
  for (const VariableId id : llvm::reverse(temporaries_)) {
    Variable& variable = context_.coroutine.variables[id];
    variable.alive.until = context_.coroutine.current_label();
    variable.ends_explicitly = true;
    if (variable.has_destructor) step(variable.name + ".destroy();");
  }
  llvm::move(declarations_, std::back_inserter(out));
  llvm::move(steps_, std::back_inserter(out));
}

void lower_full_expression(Context& context, const clang::Expr& written, Nodes& out,
                           const std::function<void(FullExpression&, ExprNode&)>& lower) {
  const TokenIndex origin = context.range(written).begin;
  Nodes* nodes = &out;
  const std::vector<PackVariant> variants = pack_variants(context, written);
  for (const PackVariant& variant : variants) {
    ExprNode expr = ExprBuilder(context, variant).build(written);
    FullExpression expression(context, origin, expr.suspends || expr.has_extended);
    lower(expression, expr);
    if (variant.condition.empty()) return expression.append_to(out);
    nodes->emplace_back(Node::Kind::constant_branch, origin,
                        concat("if constexpr (", variant.condition, ")"));
    expression.append_to(nodes->back().body);
    nodes = &nodes->back().other;
  }
  nodes->emplace_back(Node::Kind::statement, origin, abi("never<void>();"));
  nodes->back().jumps.falls_through = false;
}

}  // namespace fermata
