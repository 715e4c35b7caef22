// Spills the values of a full expression into temporaries.
#include "diagnostics/table.h"
#include "lower/full_expression.h"

namespace fermata {

VariableId FullExpression::add_temporary(Variable::Storage storage) {
  Variable variable;
  variable.name = context_.make_unique_name();
  variable.slot_name = variable.name + "_slot";
  variable.storage = storage;
  variable.has_unique_name = true;
  variable.origin = origin_;
  return context_.add(std::move(variable));
}

Target FullExpression::target_for(const ExprNode& expr, VariableId id) const {
  Target target;
  target.id = id;
  target.is_declared = false;
  if (context_.coroutine.variables[id].is_scalar()) {
    target.kind =
        expr.spill_kind == SpillKind::scalar ? Target::Kind::scalar : Target::Kind::reference;
    target.is_direct = expr.converts && !expr.copies;
    return target;
  }
  target.is_generic =
      expr.is_list || (!expr.is_prvalue && !expr.copies && expr.type.empty() && !expr.is_array);
  target.holds_scalar = expr.size != 0 && !target.is_generic;
  target.is_array = expr.is_array;
  target.has_hidden_destructor = expr.has_hidden_destructor;
  return target;
}

void FullExpression::declare_for(ExprNode& expr, const Target& target) {
  TokenRope type = spell_type_of(expr);
  if (target.kind == Target::Kind::slot) {
    type = slot_arguments(context_, type, expr.has_hidden_destructor, 0,
                          [this](Node node) { declare(std::move(node)); });
  }
  Variable& variable = context_.coroutine.variables[target.id];
  variable.type = target.kind == Target::Kind::reference ? concat(abi("Ref<"), type, ">") : type;
  variable.size = expr.size;
  if (!expr.has_hidden_destructor) variable.slot_size = expr.slot_size;
  variable.pinned = target.kind == Target::Kind::slot;
  variable.has_destructor = expr.has_destructor;
  variable.alive.after = context_.coroutine.current_label();
  declare_with_parts(target.id);
}

void FullExpression::declare_extended(ExprNode& expr, ExtendedSlots& slots) {
  for (ExprNode& operand : expr.operands) declare_extended(operand, slots);
  if (!expr.extended) return;
  const Target target = target_for(expr, add_temporary(Variable::Storage::branch_frame));
  declare_for(expr, target);
  slots[{expr.origin, expr.is_array}] = target.id;
  expr.slot = context_.coroutine.variables[target.id].name;
  expr.temporary_name = expr.slot + ".take()";
}

// Evaluates the expression now, into a variable of its own.
void FullExpression::spill_to_temporary(ExprNode& expr) {
  const bool is_temporary = expr.kind == ExprNode::Kind::temporary;
  if (is_temporary && !accept(expr)) return;
  if (expr.constructs && expr.form != Form::expression && expr.type.empty())
    return context_.report(expr.origin, diag::err_implicit_suspend_call, expr.description);
  if (expr.spill_kind == SpillKind::none) return discard(expr, true);
  const bool in_slot =
      expr.spill_kind == SpillKind::object || expr.spill_kind == SpillKind::spill_operands;
  const bool shared = expr.extended && extended_ != nullptr;
  if (shared && extended_->count({expr.origin, expr.is_array}) == 0) {
    return context_.report(expr.origin, diag::err_pack_of_extended_temporaries);
  }
  const Variable::Storage slot =
      branch_depth_ > 0 ? Variable::Storage::branch_frame : Variable::Storage::frame;
  Target target =
      target_for(expr, shared ? extended_->at({expr.origin, expr.is_array})
                              : add_temporary(in_slot ? slot : Variable::Storage::native_scalar));
  target.is_declared = shared;
  Nodes outer_parts = std::exchange(waiting_parts_, {});
  into(is_temporary ? expr.operands[0] : expr, target, true);
  if (!shared) declare_for(expr, target);
  waiting_parts_ = std::move(outer_parts);

  const TokenRope name = context_.coroutine.name(target.id);
  if (in_slot) {
    if (!expr.extended) temporaries_.push_back(target.id);
    expr.slot = context_.coroutine.variables[target.id].name;
    expr.temporary_name =
        expr.is_bound_as_lvalue ? concat("std::as_const(*", name, ")") : concat(name, ".take()");
  } else {
    // What a reference points into must stay where it is.
    expr.temporary_name = target.kind == Target::Kind::scalar
                              ? name
                              : concat("(*", name, ")", TokenRope::uses_of(own_text(expr)));
  }
}

// An object that is no temporary is meant to initialize another, which is out of our reach.
void FullExpression::spill_to_move(ExprNode& expr) {
  if (expr.spill_kind == SpillKind::object && !expr.is_movable) {
    context_.report(expr.origin, diag::err_result_immovable, expr.immovable_type);
  }
  spill_to_temporary(expr);
}

void FullExpression::spill_covariant(ExprNode& expr) {
  Target target;
  target.kind =
      expr.spill_kind == SpillKind::scalar ? Target::Kind::scalar : Target::Kind::reference;
  target.id = add_temporary(Variable::Storage::native_scalar);
  const bool pointer = target.kind == Target::Kind::scalar;
  context_.coroutine.variables[target.id].type =
      pointer ? expr.covariant_result : concat(abi("Ref<"), expr.covariant_result, ">");
  context_.coroutine.variables[target.id].size = expr.size;
  declare(target.id);
  call(expr, &target);
  expr.temporary_name = concat(abi("downcast<decltype("), spell(expr), ")>(", pointer ? "" : "*",
                               context_.coroutine.name(target.id), ")");
}

TokenRope slot_arguments(Context& context, TokenRope type, bool has_hidden_destructor,
                         unsigned alignment, const std::function<void(Node)>& declare) {
  std::string destructor = abi("PublicDestructor");
  if (has_hidden_destructor) {
    // A local class may do what its function may.
    const std::string alias = context.make_unique_name("type");
    destructor = context.make_unique_name("destructor");
    declare(
        {Node::Kind::alias, no_token, concat("using ", alias, " = ", abi("Stored<"), type, ">;")});
    declare({Node::Kind::alias, no_token,
             "struct " + destructor + " { static void destroy(" + alias + "& " + alias +
                 "_object) { " + alias + "_object.~" + alias + "(); } };"});
  }
  if (has_hidden_destructor || alignment != 0) type += ", " + destructor;
  if (alignment != 0) type += ", " + std::to_string(alignment);
  return type;
}

}  // namespace fermata
