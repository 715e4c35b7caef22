// Gives one variable its place, and initializes it there.
#include "check/check.h"
#include "diagnostics/table.h"
#include "lower/constructions.h"
#include "lower/declarations.h"

namespace fermata {
namespace {

// The `x` of `T& r{x}`.
ExprNode& strip_brackets(ExprNode& expr) {
  const bool only_brackets = expr.form != Form::expression && expr.operands.size() == 1 &&
                             !expr.has_packs && expr.kind == ExprNode::Kind::operation &&
                             expr.spelling.size() > 1;
  return only_brackets ? expr.operands[0] : expr;
}

// Whether the text that remains leads to a temporary in the frame, and does nothing on the way.
bool names_a_slot(const ExprNode& expr) {
  if (expr.temporary_name) return expr.extended;
  if (expr.kind == ExprNode::Kind::comma)
    return expr.spelling.size() == 1 && names_a_slot(expr.operands[1]);
  return expr.spill_kind == SpillKind::spill_operands && expr.operands.size() == 1 &&
         names_a_slot(expr.operands[0]);
}

// A closure has one type for all lengths of a pack only if its text is written once. So each length
// puts the captures into the same slots, which that text takes them from.
bool share_captures(ExprNode& closure) {
  const auto is_movable = [](const ExprNode& capture) {
    return capture.is_movable && capture.form == Form::expression;
  };
  if (closure.kind != ExprNode::Kind::closure || !llvm::all_of(closure.operands, is_movable))
    return false;
  for (ExprNode& capture : closure.operands) {
    if (capture.spill_kind == SpillKind::rematerialize) continue;
    capture = ExprNode::around(std::move(capture), ExprNode::Kind::temporary, SpillKind::object);
    const ExprNode& value = capture.operands[0];
    capture.is_prvalue = value.is_prvalue;
    capture.has_destructor = value.has_destructor;
    capture.extended = capture.has_extended = true;
  }
  closure.absorb_operands();
  return true;
}

}  // namespace

ExprNode DeclarationLowerer::build_initializer(const Local& local) {
  if (local.initializer != nullptr) {
    const std::vector<PackVariant> variants = pack_variants(context_, *local.initializer);
    return ExprBuilder(context_, variants[0]).build(*local.initializer);
  }
  ExprNode expr = ExprBuilder(context_).synthesize(
      local.synthesized_initializer,
      local.must_not_throw ? InstantiatedExprs() : initializer_views(local.instantiations),
      local.origin, {local.synthesized_operand});
  expr.converts = expr.converts || local.must_not_throw;
  return expr;
}

void DeclarationLowerer::initialize(const Local& local, const Target& target, Nodes& out) {
  const auto into = [&](FullExpression& expression, ExprNode& expr) {
    if (local.extended) expression.use_extended(*local.extended);
    if (!local.closure_factory.empty() && share_captures(expr))
      expr.closure_factory = local.closure_factory;
    expression.into(local.is_reference ? strip_brackets(expr) : expr, target);
  };
  const Variable& variable = context_.coroutine.variables[target.id];
  if (local.initializer != nullptr)
    return lower_full_expression(context_, *local.initializer, out, into);
  FullExpression expression(context_, local.origin, false);
  if (local.must_not_throw && !target.holds_scalar) {
    expression.step(concat(variable.name, ".emplace([&]() noexcept -> ", local.type.written(),
                           " { return ", local.synthesized_initializer, "; });"),
                    target.id);
  } else if (!local.synthesized_initializer.empty() ||
             has_suspend_construction(context_, initializer_views(local.instantiations))) {
    ExprNode expr = build_initializer(local);
    into(expression, expr);
  } else if (variable.is_scalar()) {
    expression.step(variable.name + " = {};", target.id);  // it may be saved before it is set
  } else if (variable.pinned) {
    const TokenRope type = target.type.empty() || target.is_array
                               ? "typename decltype(" + variable.name + ")::Object"
                               : target.type;
    const std::string& arguments = context_.constructor_arguments[local.decl];
    expression.step(
        concat(variable.name, ".built(::new (", variable.name, ".place()) ", type,
               TokenRope::literal(arguments.empty() ? "" : "(" + arguments + ")"), ");"),
        target.id);
  }
  expression.append_to(out);
}

void DeclarationLowerer::keep_declared_type(const clang::ValueDecl* decl, const TokenRope& type,
                                            const std::function<void(Node)>& add) {
  const auto uses = context_.declared_type_uses.find(decl);
  if (uses == context_.declared_type_uses.end() || context_.declared_types.count(decl) != 0) return;
  const std::string alias = context_.make_unique_name(decl->getNameAsString() + "_type");
  add({Node::Kind::alias, no_token, concat("using ", alias, " [[maybe_unused]] = ", type, ";")});
  context_.set_declared_type(*decl, alias);
}

// A jump of the user's that passes the declaration must stop before the slot, like a resume.
bool DeclarationLowerer::divert_jumps(const Local& local, Nodes& out) {
  if (local.initializer != nullptr || !local.synthesized_initializer.empty()) return false;
  const TokenRange scope{local.origin, local.scope_end};
  bool is_bypassed = false;
  std::string entry;
  for (Jump& jump : jumps_) {
    if (!scope.contains(jump.to) || scope.contains(jump.from)) continue;
    is_bypassed = true;
    if (!jump.entry.empty()) continue;
    if (entry.empty()) entry = context_.make_unique_name("enter_" + local.name);
    jump.entry = entry;
    context_.split_points.insert(jump.to);
  }
  if (!entry.empty()) {
    out.emplace_back(Node::Kind::label, no_token, entry + ":");
    out.back().jumps.labels = {entry};
  }
  return is_bypassed;
}

VariableId DeclarationLowerer::declare_reference(Local& local, Nodes& out) {
  ExprNode built = build_initializer(local);
  ExprNode& expr = strip_brackets(built);
  // Compilers do not call a reference unused while it keeps a temporary alive.
  const bool unused = local.decl != nullptr && context_.references[local.decl].empty();
  const auto bind_name = [&](const TokenRope& referent, bool is_hoistable = false) {
    out.emplace_back(
        Node::Kind::barrier, local.origin,
        concat(unused ? "[[maybe_unused]] " : "", local.declaration, " = ", referent, ";"));
    out.back().has_no_evaluated_uses = true;
    out.back().is_hoistable = is_hoistable && has_unique_name(local);
  };

  // The address of an object that is named is always to be had.
  const clang::VarDecl* named =
      local.initializer != nullptr ? named_variable(*local.initializer) : nullptr;
  if (named != nullptr && expr.spill_kind == SpillKind::rematerialize && !expr.converts &&
      (isa<clang::ParmVarDecl>(named) || !named->getType()->isReferenceType()) &&
      !named->getType()->isDependentType()) {
    bind_name(context_.range(*local.initializer), !named->isStaticLocal());
    return no_variable;
  }

  FullExpression expression(context_, local.origin, true);
  const bool unscoped = (expr.has_extended || expr.has_closures) && !share_extended(local, out);
  TokenRope referent = local.synthesized_initializer.empty() ? TokenRope(local.initializer_text)
                                                             : local.synthesized_initializer;
  if (&expr != &built && local.synthesized_initializer.empty())
    referent = local.initializer_text.inner();
  if (unscoped) {
    referent = expression.value(expr);
    if (names_a_slot(expr)) {
      expression.append_unscoped(out);
      bind_name(referent);
      return no_variable;
    }
  }

  Variable slot;
  slot.name = context_.make_unique_name(local.name + "_slot");
  slot.declared_name = local.name;
  slot.origin = local.origin;
  slot.type =
      local.type.is_deduced() ? concat("decltype((", referent, "))&&") : local.type.written();
  slot.has_destructor = false;
  slot.slot_size = context_.coroutine.pointer_size;
  slot.pinned = local.is_pinned;
  Target target;
  target.id = context_.add(slot);
  target.holds_scalar = true;
  if (unscoped) {
    expression.declare(target.id);
    expression.step(concat(slot.name, ".set(", referent, ");"), target.id);
    expression.append_unscoped(out);
  } else {
    out.emplace_back(Node::Kind::declaration, local.origin);
    out.back().variable = target.id;
    initialize(local, target, out);
  }
  context_.coroutine.variables[target.id].alive.after = context_.coroutine.current_label();
  if (local.decl != nullptr) context_.bind(*local.decl, target.id);
  bind_name(slot.name + ".take()");
  return target.id;
}

// An initializer that is lowered once per pack length cannot declare anything for the scope.
bool DeclarationLowerer::share_extended(Local& local, Nodes& out) {
  if (local.initializer == nullptr || pack_variants(context_, *local.initializer).size() == 1)
    return false;
  if (local.type.is_deduced() && context_.lambdas.any_in(local.initializer_text)) {
    if (const auto type = context_.spelling.common_type(get_types(local.instantiations)))
      local.type = TypePattern::exactly(*type);
  }
  ExprNode whole = ExprBuilder(context_).build(*local.initializer);
  const bool is_closure = !local.is_reference && share_captures(whole);
  FullExpression expression(context_, local.origin, is_closure);
  expression.declare_extended(whole, local.extended.emplace());
  if (is_closure) {
    local.type = TypePattern::exactly(local.type.deduce(expression.own_text(whole)));
    local.closure_factory = whole.closure_factory;
  }
  expression.append_unscoped(out);
  if (local.type.is_deduced() && whole.form == Form::braces)
    local.synthesized_initializer = expression.own_text(whole);

  TokenRope types;
  for (const auto& [place, id] : *local.extended) types += context_.coroutine.variables[id].type;
  if (local.type.is_deduced()) {
    types += local.synthesized_initializer.empty() ? TokenRope(local.initializer_text)
                                                   : local.synthesized_initializer;
  }
  if (llvm::any_of(types.pieces(), [this](const Fragment& piece) {
        return piece.kind == Fragment::Kind::source && context_.lambdas.any_in(piece.range);
      })) {
    context_.report(local.origin, diag::err_pack_initializer_with_lambda, local.name);
  }
  return true;
}

Variable DeclarationLowerer::plan_object(const Local& local, Target& target, bool is_bypassed) {
  const std::vector<clang::QualType> types = get_types(local.instantiations);
  const auto any_instance = [&](auto holds) { return llvm::any_of(local.instantiations, holds); };
  const auto any_type = [&](auto holds) { return llvm::any_of(types, holds); };
  const std::optional<unsigned> size =
      context_.scalar_size(get_types(types, [&](clang::QualType type) {
        return local.must_not_throw ? type.getNonReferenceType() : type;
      }));

  Variable variable;
  variable.declared_name = local.name;
  variable.origin = local.origin;
  variable.has_destructor = types.empty() || any_type([](clang::QualType type) {
                              return type.isDestructedType() != clang::QualType::DK_none;
                            });
  variable.pinned =
      local.is_pinned || variable.has_destructor ||
      any_instance([this](const clang::VarDecl* each) { return context_.escapes.escapes(*each); });
  variable.maybe_unused = local.decl != nullptr && local.decl->hasAttr<clang::UnusedAttr>();
  const bool aligned =
      any_instance([](const clang::VarDecl* each) { return each->getMaxAlignment() != 0; });
  variable.has_unique_name = has_unique_name(local);
  if (!aligned && !local.must_not_throw && !any_type(has_hidden_destructor))
    variable.slot_size = context_.compute_slot_size(types);
  const std::string slot_name = context_.make_unique_name(local.name + "_slot");
  // A suspension point saves scalars by their names.
  const bool hidden = context_.is_redeclared(local.name, {local.origin + 1, local.scope_end});
  const auto* written = dyn_cast_or_null<clang::VarDecl>(local.decl);
  if (size && !variable.pinned && !is_bypassed && !aligned && !hidden &&
      (written == nullptr || keep_const_qualifier(context_, *written))) {
    variable.storage = Variable::Storage::native_scalar;
    variable.name = local.name;
    variable.slot_name = slot_name;
    variable.size = *size;
    target.kind = Target::Kind::scalar;
  } else {
    variable.name = slot_name;
  }
  if (is_result(local.decl)) {
    variable.storage = Variable::Storage::part;
    variable.arguments = abi("get_result_address(") + context_.coroutine.frame() + ")";
    variable.pinned = true;
    result_guards_[local.decl] = slot_name;
  }

  target.is_variable = true;
  target.is_direct = local.is_direct;
  target.holds_scalar = size.has_value();
  target.is_generic = any_type([](clang::QualType type) {
                        return type->isReferenceType() || is_initializer_list(type);
                      }) &&
                      !local.must_not_throw;
  target.is_array = any_type([](clang::QualType type) { return type->isArrayType(); });
  target.is_vector = any_type([](clang::QualType type) { return type->isVectorType(); });
  target.copies_array = target.is_array && local.type.is_deduced();
  target.has_hidden_destructor = any_type(has_hidden_destructor);
  if (local.type.is_simple() && !local.hides_its_type && type_overlay_ == nullptr)
    target.type = local.type.written();
  target.is_self_referential =
      local.decl != nullptr && llvm::any_of(context_.references[local.decl], [&](TokenIndex token) {
        return local.initializer_text.contains(token);
      });
  variable.is_constructed_across_suspend =
      target.is_self_referential && context_.points.any_in(local.initializer_text);
  return variable;
}

TokenRope DeclarationLowerer::deduce(const Local& local, const TokenRope& initializer, Form form,
                                     const TokenRope& first_element,
                                     const std::function<void(Node)>& add) {
  if (!local.type.is_deduced()) return local.type.written();
  const std::vector<clang::QualType> types = get_types(local.instantiations);
  if (local.type.is_class_template()) {
    if (local.initializer == nullptr && local.synthesized_initializer.empty())
      return local.type.deduce("{}");
    return local.type.deduce(form == Form::expression ? concat("(", initializer, ")")
                                                      : initializer);
  }
  if (context_.builtin_type(types)) {
    if (const auto type = context_.spelling.common_type(types)) return *type;
  }
  if (local.type.has_complex_declarator() ||
      (form == Form::braces && !local.is_direct)) {  // let the compiler do it
    const std::string probe = context_.make_unique_name("deduce");
    Node node(Node::Kind::barrier, local.origin,
              concat("[[maybe_unused]] auto ", probe, " = [&] { [[maybe_unused]] ",
                     local.declaration, local.is_direct ? "" : " = ", initializer, "; return ",
                     abi("Identity<decltype("), local.name, ")>{}; };"));
    node.has_no_evaluated_uses = true;
    add(std::move(node));
    return "typename decltype(" + probe + "())::type";
  }
  if (!types.empty() && types[0]->isArrayType())
    return local.type.deduce_array(form == Form::expression ? initializer : first_element);
  const auto* named = local.initializer != nullptr
                          ? dyn_cast<clang::DeclRefExpr>(&strip_implicit_nodes(
                                *strip_initializer_brackets(local.initializer)))
                          : nullptr;
  if (local.type.is_decltype_auto() && named != nullptr &&
      context_.declared_types.count(named->getDecl()) != 0) {
    return context_.declared_types[named->getDecl()];
  }
  return local.type.deduce(form == Form::expression ? initializer : first_element);
}

void DeclarationLowerer::name_object(const Local& local, VariableId id, TokenRope type,
                                     const std::function<void(Node)>& add) {
  keep_declared_type(local.decl, type, add);
  const std::vector<clang::QualType> types = get_types(local.instantiations);
  unsigned alignment = 0;
  for (const clang::VarDecl* instantiation : local.instantiations)
    alignment = std::max(alignment, instantiation->getMaxAlignment() / 8);
  if (!context_.coroutine.variables[id].is_scalar()) {
    type =
        slot_arguments(context_, type, llvm::any_of(types, has_hidden_destructor), alignment, add);
  } else if (llvm::any_of(types, [](clang::QualType each) { return each.isConstQualified(); })) {
    const auto builtin = context_.builtin_type(types);
    type = builtin ? TokenRope(*builtin) : concat(abi("Value<"), type, ">");
  } else if (!local.type.is_deduced() && local.has_suffix) {
    type = concat(abi("Type<"), type, ">");
  }
  context_.coroutine.variables[id].type = type;
}

VariableId DeclarationLowerer::declare_object(Local& local, Nodes& out) {
  Target target;
  const bool is_bypassed = divert_jumps(local, out);
  const VariableId id = target.id = context_.add(plan_object(local, target, is_bypassed));
  if (local.decl != nullptr) context_.bind(*local.decl, id);
  const bool unused =
      local.decl == nullptr
          ? local.is_pinned
          : llvm::all_of(context_.references[local.decl],
                         [this](TokenIndex reference) {
                           return context_.unevaluated_references.contains(reference);
                         }) ||
                is_result(local.decl);
  Node naming(Node::Kind::barrier, local.origin,
              std::string(unused ? "[[maybe_unused]] " : "") + "auto& " + local.name + " = *" +
                  context_.coroutine.variables[id].name + ";");
  // A reference has nothing to name until it is bound.
  const bool named_first = target.kind == Target::Kind::slot && !target.is_generic;
  context_.coroutine.variables[id].is_named = named_first;
  naming.is_hoistable = named_first && has_unique_name(local);

  const bool initialized = local.initializer != nullptr || !local.synthesized_initializer.empty();
  ExprNode expr = initialized ? build_initializer(local) : ExprNode();
  if ((expr.has_extended || (expr.has_closures && local.type.is_deduced())) &&
      !share_extended(local, out)) {
    // Its type or its value needs things that its initializer declares, so it comes after them.
    const auto is_reference = [](const clang::VarDecl* each) {
      return each->getType()->isReferenceType();
    };
    if (expr.has_extended && llvm::any_of(local.instantiations, is_reference)) {
      context_.report(local.origin, diag::err_reference_in_some_instantiations, local.name);
    }
    FullExpression expression(context_, local.origin, true);
    target.is_declared = false;
    expression.into(expr, target);
    const Form form = FullExpression::form(expr);
    const TokenRope first = form != Form::expression && !expr.operands.empty()
                                ? expression.text(expr.operands[0])
                                : TokenRope();
    const auto add = [&](Node node) { expression.declare(std::move(node)); };
    name_object(local, id, deduce(local, expression.own_text(expr), form, first, add), add);
    expression.declare_with_parts(id);
    if (named_first) expression.declare(naming);
    expression.append_unscoped(out);
  } else {
    const TokenRange text = local.initializer_text;
    const bool bracketed = local.is_direct || context_.tokens.is(text.begin, tok::l_brace);
    const Form form = !bracketed || text.empty()                     ? Form::expression
                      : context_.tokens.is(text.begin, tok::l_brace) ? Form::braces
                                                                     : Form::parentheses;
    const auto add = [&](Node node) { out.push_back(std::move(node)); };
    name_object(local, id,
                deduce(local, text.empty() ? local.synthesized_initializer : text, form,
                       bracketed ? text.inner() : text, add),
                add);
    out.emplace_back(Node::Kind::declaration, local.origin);
    out.back().variable = id;
    if (named_first) out.push_back(naming);
    initialize(local, target, out);
  }
  if (target.is_generic) out.push_back(naming);
  context_.coroutine.variables[id].alive.after = context_.coroutine.current_label();
  return id;
}

}  // namespace fermata
