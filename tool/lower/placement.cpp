// Builds values at their final address: whole, member by member, or in memory from operator new.
#include "lower/full_expression.h"

namespace fermata {
namespace {

// Whether its text, once evaluated, is an object of its own type that nothing else has.
bool is_fresh_object(const ExprNode& expr) {
  if (expr.kind == ExprNode::Kind::list) return true;
  return !expr.converts && expr.is_prvalue && expr.kind != ExprNode::Kind::temporary;
}

ExprNode spelled_as(const std::string& text, Form form) {
  ExprNode expr;
  expr.spelling.push_back({TokenRope::literal(text)});
  expr.form = form;
  expr.converts = true;
  return expr;
}

std::string with_self(std::string text, const std::string& self) {
  for (std::size_t at = text.find(self_marker); at != std::string::npos;
       at = text.find(self_marker, at)) {
    text.replace(at, 1, self);
  }
  return text;
}

}  // namespace

void FullExpression::assign(ExprNode& expr, const Target& target) {
  const std::string name = context_.coroutine.variables[target.id].name;
  const Form brackets = form(expr);
  expr.ignores_value_category = expr.spill_kind == SpillKind::scalar;
  const TokenRope value =
      brackets == Form::expression && !expr.is_implicit && expr.kind != ExprNode::Kind::temporary
          ? text(expr)
          : own_text(expr);
  const auto finish = [&](const TokenRope& code) { step(concat(code, ";"), target.id); };

  if (target.kind == Target::Kind::reference) return finish(concat(name, ".bind(", value, ")"));
  if (target.kind == Target::Kind::scalar) {
    const TokenRope type = abi("Unref<decltype(") + name + ")>";
    if (brackets != Form::expression) return finish(concat(name, " = ", type, value));
    if (target.is_direct && expr.converts)
      return finish(concat(name, " = static_cast<", type, ">(", value, ")"));
    return finish(concat(name, " = ", value));
  }

  const auto construct = [&](const TokenRope& initializer) {
    finish(concat(name, ".built(::new (", name, ".place()) ", initializer, ")"));
  };
  const TokenRope object = target.type.empty() || target.is_array
                               ? "typename decltype(" + name + ")::Object"
                               : target.type;
  const TokenRope type =
      target.type.empty() ? "typename decltype(" + name + ")::Type" : target.type;
  if (target.copies_array)
    return construct(concat("auto(", abi("copy_array<"), type, ">(", value, "))"));
  // Before release 12, GCC destroys the elements of a partly built array only in an array new.
  if (target.is_array && (brackets == Form::parentheses ||
                          (brackets == Form::braces && expr.has_destructor && expr.is_array)))
    return construct(concat(type, value));
  if (target.is_array) return construct(concat("auto(", object, "{", value, "})"));
  if (target.is_vector && brackets == Form::braces)
    return construct(concat("auto(", object, value, ")"));
  if (target.is_generic && brackets == Form::parentheses) {
    return finish(concat(name, ".emplace([&]() -> ", type, " { return ", type, value, "; })"));
  }
  if (brackets != Form::expression && !target.is_generic) return construct(concat(object, value));
  if (target.is_direct && !target.is_generic) return construct(concat(object, "(", value, ")"));
  if (target.holds_scalar) return finish(concat(name, ".set(", value, ")"));
  if (is_fresh_object(expr) && !target.is_generic) return construct(concat("auto(", value, ")"));
  // Only a return statement does copy-initialization at an address of our choice.
  const TokenRope make =
      concat("[&]()", context_.lambda_attributes, " -> ", type, " { return ", value, "; }");
  target.has_hidden_destructor ? construct(concat("auto(", make, "())"))
                               : finish(concat(name, ".emplace(", make, ")"));
}

void FullExpression::build_members(ExprNode& expr, const Target& target) {
  const std::string name = context_.coroutine.variables[target.id].name;
  const std::string object = target.path.empty() ? "(*" + name + ")" : target.path;
  if (expr.suspends) context_.coroutine.variables[target.id].is_constructed_across_suspend = true;
  std::vector<VariableId> parts;
  auto next_guard = static_cast<std::ptrdiff_t>(declarations_.size());
  for (const Member& member : expr.members) {
    const std::size_t declared = declarations_.size();
    build_member(member, member.operand >= 0 ? &expr.operands[member.operand] : nullptr, object,
                 target, parts);
    // Compilers unwind an array's elements together, after all temporaries of their initializers.
    if (!member.is_element) {
      next_guard = static_cast<std::ptrdiff_t>(declarations_.size());
    } else if (declarations_.size() > declared && !parts.empty() &&
               declarations_.back().variable == parts.back()) {
      std::rotate(declarations_.begin() + next_guard++, declarations_.end() - 1,
                  declarations_.end());
    }
  }
  std::string handover = name + ".built();";
  for (const VariableId id : parts) {
    Variable& part = context_.coroutine.variables[id];
    part.alive.until = context_.coroutine.current_label();
    part.ends_explicitly = true;
    if (part.has_destructor) handover += " " + part.name + ".release();";
  }
  step(handover);
}

void FullExpression::build_member(const Member& member, ExprNode* operand,
                                  const std::string& object, const Target& whole,
                                  std::vector<VariableId>& parts) {
  const std::string path = member.before + object + member.after;
  const bool is_rest = member.kind == Member::Kind::remaining_elements;
  ExprNode preset = spelled_as(
      is_rest ? "{}"
              : with_self(member.initializer, member.self_before + object + member.self_after),
      member.form);
  ExprNode& value = operand != nullptr ? *operand : preset;
  if (member.kind == Member::Kind::scalar || member.kind == Member::Kind::bit_field) {
    prepare(value, true);
    value.ignores_value_category = true;
    return step(concat(abi("unconst("), path, ")", member.bit_field, " = ", text(value), ";"));
  }

  Target target;
  target.id = add_temporary(Variable::Storage::part);
  target.path = path;
  target.is_array = member.is_array;
  target.is_generic = value.kind == ExprNode::Kind::list || value.is_list;
  target.is_declared = whole.is_declared;
  target.is_self_referential = whole.is_self_referential;
  into(value, target, true);

  const std::string first = std::to_string(member.first_element);
  Variable& part = context_.coroutine.variables[target.id];
  part.type = is_rest ? abi("Elements<decltype((") + path + ")), " + first + ">"
                      : abi("Unref<decltype((") + path + "))>";
  part.arguments = is_rest ? path + " + " + first : "__builtin_addressof(" + path + ")";
  part.has_destructor = member.has_destructor;
  part.alive.after = context_.coroutine.current_label();
  parts.push_back(target.id);
  if (!whole.is_declared && !part.has_destructor)
    return waiting_parts_.push_back(make_declaration_node(target.id));
  if (!whole.is_declared) {  // the guard must still come between the temporaries
    part.guard_name = part.name + "_guard";
    part.part_guard = "LateGuard";
    waiting_parts_.emplace_back(
        Node::Kind::barrier, origin_,
        concat(abi("LatePart<"), std::exchange(part.type, {}), "> ", part.name, "(",
               part.guard_name, ", ", std::exchange(part.arguments, {}), ");"));
  }
  declare(target.id);
}

// The memory comes first, and is freed if the initializer throws.
void FullExpression::allocate(ExprNode& expr) {
  CoroutineBody& coroutine = context_.coroutine;
  const Allocation& plan = expr.allocation;
  TokenRope placement;
  for (std::size_t i = 0; i < plan.placement_count && i < expr.operands.size(); ++i) {
    ExprNode& argument = expr.operands[i];
    if (argument.spill_kind !=
        SpillKind::rematerialize) {  // it is used again if the memory is freed
      if (argument.kind != ExprNode::Kind::temporary) {
        argument =
            ExprNode::around(std::move(argument), ExprNode::Kind::temporary, SpillKind::object);
      }
      spill_to_temporary(argument);
    }
    placement += concat(", ", text(argument));
  }

  const VariableId memory_id = add_temporary(Variable::Storage::frame);
  const std::string memory = coroutine.variables[memory_id].name;
  coroutine.variables[memory_id].type = "void*";
  coroutine.variables[memory_id].has_destructor = false;
  coroutine.variables[memory_id].pinned = true;
  coroutine.variables[memory_id].alive.after = coroutine.current_label();
  declare(memory_id);
  step(concat(memory, ".set(", plan.allocate, placement, "));"));

  const std::string free = context_.make_unique_name("free");
  const TokenRope freeing = plan.free_before.empty() ? TokenRope()
                                                     : concat(plan.free_before, "*", memory,
                                                              plan.free_after, placement, "); ");
  declare({Node::Kind::barrier, origin_, concat("auto ", free, " = [&] { ", freeing, "};")});
  const VariableId undo_id = add_temporary(Variable::Storage::part);
  const std::string undo = coroutine.variables[undo_id].name;
  coroutine.variables[undo_id].part_guard = "Undo";
  coroutine.variables[undo_id].type = "decltype(" + free + ")";
  coroutine.variables[undo_id].arguments = free;
  coroutine.variables[undo_id].alive.after = coroutine.current_label();
  declare(undo_id);

  const VariableId result = add_temporary(Variable::Storage::native_scalar);
  const std::string result_name = coroutine.variables[result].name;
  const auto initialize = [&] {
    step(undo + ".arm();");
    if (expr.constructs) {
      const std::string object = construct_in_memory(expr, memory);
      return step(concat(result_name, " = ", undo, ".release(", object, ".get());"), result);
    }
    prepare_operands(expr, true);
    step(concat(result_name, " = ", undo, ".release(::new (*", memory, ") ",
                spell(expr, expr.first_argument_piece, expr.spelling.size()), ");"),
         result);
  };
  if (plan.may_return_null) {
    step(result_name + " = nullptr;", result);
    Node branch(Node::Kind::branch, origin_, "if (*" + memory + " != nullptr)");
    branch.body = in_branch(initialize);
    steps_.push_back(std::move(branch));
  } else {
    initialize();
  }
  coroutine.variables[undo_id].alive.until = coroutine.current_label();
  const TokenRope type = spell_type_of(expr);
  coroutine.variables[result].type = type;
  coroutine.variables[result].size = expr.size;
  declare(result);
  expr.temporary_name = coroutine.name(result);
}

}  // namespace fermata
