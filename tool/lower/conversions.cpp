// Implicit conversions and temporaries, as expressions around the written one.
#include "check/check.h"
#include "diagnostics/table.h"
#include "lower/expr_builder.h"
#include "lower/instantiation_keys.h"

namespace fermata {
namespace {

struct Step {
  enum class Kind : std::uint8_t {
    adjust,       // changes the type, with no effects, and may as well happen later
    copy,         // reads a scalar, or copies an object
    convert,      // calls a function of the user's
    arrow,        // calls operator->
    materialize,  // makes a temporary
    list,         // makes a std::initializer_list
    constant,     // the compiler evaluates all that is inside, as for a consteval call
  };
  Kind kind;
  const clang::Expr* node;
};
using Steps = std::vector<Step>;

std::optional<Step::Kind> classify_wrapper(const clang::Expr& wrapper) {
  if (const auto* cast = dyn_cast<clang::ImplicitCastExpr>(&wrapper)) {
    switch (cast->getCastKind()) {
      case clang::CK_LValueToRValue:
        return Step::Kind::copy;
      case clang::CK_NoOp:
      case clang::CK_ConstructorConversion:
      case clang::CK_UserDefinedConversion:
        return std::nullopt;
      default:
        return Step::Kind::adjust;
    }
  }
  if (const auto* construct = dyn_cast<clang::CXXConstructExpr>(&wrapper)) {
    const bool same_class =
        construct->getArg(0)->IgnoreImpCasts()->getType()->getAsCXXRecordDecl() ==
        construct->getType()->getAsCXXRecordDecl();
    return same_class ? Step::Kind::copy : Step::Kind::convert;
  }
  if (isa<clang::CXXMemberCallExpr>(wrapper)) return Step::Kind::convert;
  if (isa<clang::CXXOperatorCallExpr>(wrapper)) return Step::Kind::arrow;
  if (isa<clang::MaterializeTemporaryExpr>(wrapper)) return Step::Kind::materialize;
  if (isa<clang::CXXStdInitializerListExpr>(wrapper)) return Step::Kind::list;
  if (isa<clang::MemberExpr, clang::ArrayInitLoopExpr>(wrapper)) return Step::Kind::adjust;
  return std::nullopt;
}

Steps get_conversion_steps(const Context& context, const InstantiatedExpr& view) {
  Exprs wrappers;
  strip_implicit_nodes(*view.outer, &wrappers);
  wrappers.erase(llvm::find(wrappers, view.core), wrappers.end());
  Steps steps;
  for (const clang::Expr* wrapper : llvm::reverse(wrappers)) {
    if (const auto* constant = dyn_cast<clang::ConstantExpr>(wrapper);
        constant != nullptr && constant->isImmediateInvocation()) {
      steps = {{Step::Kind::constant, wrapper}};
      if (!context.ast.hasSameUnqualifiedType(wrapper->getType(), view.core->getType()))
        steps.push_back({Step::Kind::adjust, wrapper});
      continue;
    }
    const std::optional<Step::Kind> kind = classify_wrapper(*wrapper);
    if (!kind) continue;
    const bool continues =
        !steps.empty() && steps.back().kind == Step::Kind::adjust && *kind == Step::Kind::adjust;
    if (continues || *kind == Step::Kind::list) steps.pop_back();  // a list includes its array
    steps.push_back({*kind, wrapper});
  }
  if (context.in_place_arguments.contains(view.outer))
    steps.push_back({Step::Kind::materialize, view.outer});
  return steps;
}

bool has(const Steps& steps, Step::Kind kind) {
  return llvm::any_of(steps, [=](const Step& step) { return step.kind == kind; });
}

bool is_extended(const Step& step) {
  const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(step.node);
  return temporary != nullptr && temporary->getExtendingDecl() != nullptr;
}

// Whether the step makes a temporary of another type than the written expression has.
bool materializes_converted(const Steps& steps, std::size_t index) {
  return steps[index].kind == Step::Kind::materialize && index > 0 &&
         (steps[index - 1].kind == Step::Kind::adjust ||
          steps[index - 1].kind == Step::Kind::convert);
}

void mark_unnamed(ExprNode& temporary, clang::QualType type) {
  temporary.lacks_type_name = true;
  temporary.diagnostic = Diagnostic(diag::err_temporary_type_unnamed, type);
}

class Converter {
 public:
  Converter(const Context& context, const InstantiatedExprs& views)
      : context_(context), views_(views) {
    for (const InstantiatedExpr& view : views)
      steps_.push_back(get_conversion_steps(context, view));
  }

  ExprNode apply(ExprNode expr) {
    if (steps_.empty()) return expr;
    if (!llvm::all_of(steps_, [this](const Steps& steps) { return same(steps, steps_[0]); })) {
      return apply_differing(std::move(expr));
    }
    for (std::size_t index = 0; index < steps_[0].size(); ++index)
      expr = apply(std::move(expr), index);
    return expr;
  }

 private:
  [[nodiscard]] bool same(const Steps& left, const Steps& right) const {
    if (left.size() != right.size()) return false;
    for (std::size_t i = 0; i < left.size(); ++i) {
      const bool typed = left[i].kind == Step::Kind::convert || materializes_converted(left, i);
      if (left[i].kind != right[i].kind ||
          (typed && !context_.ast.hasSameUnqualifiedType(left[i].node->getType(),
                                                         right[i].node->getType()))) {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] Exprs nodes(std::size_t index) const {
    Exprs found;
    for (const Steps& steps : steps_) found.push_back(steps[index].node);
    return found;
  }

  [[nodiscard]] std::optional<std::string> name(const clang::Expr& node) const {
    return context_.spelling.type(context_.ast.getReferenceQualifiedType(&node));
  }

  static ExprNode adjusted(ExprNode expr) {
    const bool kept_as_is =
        expr.spill_kind == SpillKind::rematerialize || expr.spill_kind == SpillKind::none;
    const SpillKind spill_kind = kept_as_is ? expr.spill_kind : SpillKind::spill_operands;
    ExprNode outer = ExprNode::around(std::move(expr), ExprNode::Kind::operation, spill_kind);
    outer.converts = true;
    return outer;
  }

  [[nodiscard]] ExprNode copied(ExprNode expr, const Exprs& results) const {
    const bool constant =
        expr.spill_kind == SpillKind::rematerialize &&
        llvm::all_of(results, [this](const clang::Expr* each) {
          return each->getType()->isScalarType() && each->isCXX11ConstantExpr(context_.ast);
        });
    // Reading each arm of a ?: is the same as reading the whole, and works for bit-fields too.
    ExprNode* inner = &expr;
    while (inner->kind == ExprNode::Kind::parentheses) inner = inner->operands.data();
    if (inner->kind == ExprNode::Kind::choice && context_.scalar_size(get_types(results))) {
      describe_value(*inner, context_, results);
      inner->diagnostic.reset();
      for (ExprNode& arm : llvm::drop_begin(inner->operands)) arm = adjusted(std::move(arm));
    }
    ExprNode outer =
        ExprNode::around(std::move(expr), ExprNode::Kind::operation, SpillKind::object);
    describe_value(outer, context_, results);
    outer.copies = outer.converts = true;
    outer.has_effects = outer.has_effects || outer.spill_kind == SpillKind::object;
    if (constant) outer.spill_kind = SpillKind::rematerialize;
    return outer;
  }

  [[nodiscard]] ExprNode through_arrow(ExprNode expr, const Exprs& results) const {
    ExprNode outer =
        ExprNode::around(std::move(expr), ExprNode::Kind::operation, SpillKind::object);
    describe_value(outer, context_, results);
    outer.spelling = {{abi("arrow(")}, {{}, 0}, {")"}};
    outer.is_implicit = outer.has_effects = true;
    return outer;
  }

  [[nodiscard]] ExprNode materialized(ExprNode expr, const Exprs& temporaries,
                                      bool extended) const {
    ExprNode outer =
        ExprNode::around(std::move(expr), ExprNode::Kind::temporary, SpillKind::object);
    Exprs values;
    for (const clang::Expr* temporary : temporaries) {
      const auto* node = dyn_cast<clang::MaterializeTemporaryExpr>(temporary);
      values.push_back(node != nullptr ? node->getSubExpr() : temporary);
    }
    describe_value(outer, context_, values);
    outer.type = {};
    outer.spill_kind = SpillKind::object;
    outer.has_temporaries = true;
    outer.extended = extended;
    outer.has_extended = outer.has_extended || extended;
    return outer;
  }

  ExprNode apply(ExprNode expr, std::size_t index) {
    const Steps& steps = steps_[0];
    const clang::Expr& node = *steps[index].node;
    switch (steps[index].kind) {
      case Step::Kind::constant:
        expr.spill_kind = SpillKind::rematerialize;
        expr.has_temporaries = expr.has_effects = false;
        return expr;
      case Step::Kind::adjust:
        return adjusted(std::move(expr));
      case Step::Kind::copy: {
        // A bit-field promotes to less than a copy of it would.
        const bool promotes = views_[0].core->refersToBitField() && index + 1 < steps.size() &&
                              steps[index + 1].kind == Step::Kind::adjust;
        return copied(std::move(expr), nodes(promotes ? index + 1 : index));
      }
      case Step::Kind::convert: {
        ExprNode outer =
            ExprNode::around(std::move(expr), ExprNode::Kind::operation, SpillKind::object);
        describe_value(outer, context_, nodes(index));
        outer.converts = outer.has_effects = true;
        const std::optional<std::string> type = name(node);
        outer.type = type.value_or("");
        if (!type) outer.spill_kind = SpillKind::spill_operands;
        return outer;
      }
      case Step::Kind::arrow:
        return through_arrow(std::move(expr), nodes(index));
      case Step::Kind::materialize: {
        const bool needs_name =
            materializes_converted(steps, index) ||
            (expr.form != Form::expression && expr.kind != ExprNode::Kind::list);
        ExprNode outer = materialized(std::move(expr), nodes(index), is_extended(steps[index]));
        if (!needs_name) return outer;
        outer.is_converted = true;
        outer.is_bound_as_lvalue =
            llvm::all_of(nodes(index), [](const clang::Expr* each) { return each->isLValue(); });
        const auto type = spell_type_by_instantiation(context_, views_, get_types(nodes(index)));
        outer.type = type.value_or("");
        if (!type) mark_unnamed(outer, node.getType());
        return outer;
      }
      case Step::Kind::list: {
        Exprs arrays;
        for (const clang::Expr* list : nodes(index)) {
          arrays.push_back(
              cast<clang::CXXStdInitializerListExpr>(list)->getSubExpr()->IgnoreImpCasts());
        }
        return as_list(std::move(expr), context_, arrays);
      }
    }
    return expr;
  }

  // The instantiations disagree, so the expression is spilled in a way that suits whichever is
  // compiled.
  ExprNode apply_differing(ExprNode expr) {
    Exprs temporaries;
    Exprs results;
    bool extended = false;
    bool converted = false;
    bool all_copy = true;
    bool arrow = false;
    for (const auto& [view, steps] : llvm::zip(views_, steps_)) {
      for (std::size_t i = 0; i < steps.size(); ++i) {
        if (steps[i].kind != Step::Kind::materialize) continue;
        temporaries.push_back(steps[i].node);
        extended = extended || is_extended(steps[i]);
        converted = converted || materializes_converted(steps, i);
      }
      const bool copies = !steps.empty() && steps[0].kind == Step::Kind::copy;
      all_copy = all_copy && (copies || view.core->isPRValue()) && !has(steps, Step::Kind::convert);
      results.push_back(copies ? steps[0].node : view.core);
      converted = converted || has(steps, Step::Kind::list);
      arrow = arrow || has(steps, Step::Kind::arrow);
    }
    if (arrow) {
      if (!temporaries.empty()) expr = materialized(std::move(expr), temporaries, false);
      expr = through_arrow(std::move(expr), {});
      return temporaries.empty() ? expr : materialized(std::move(expr), temporaries, false);
    }
    if (temporaries.empty() && !converted) {
      return adjusted(all_copy && expr.form == Form::expression ? copied(std::move(expr), results)
                                                                : std::move(expr));
    }
    const Form form = expr.form;
    const bool source_would_die = converted && extended && expr.suspends;
    const bool is_in_place = llvm::any_of(
        views_, [this](const InstantiatedExpr& view) { return is_built_in_place(view); });
    if (converted) {
      expr = adjusted(std::move(expr));
    } else if (is_in_place && all_copy && form == Form::expression) {
      expr = copied(std::move(expr), results);
    }
    ExprNode outer = materialized(std::move(expr), temporaries, extended);
    outer.is_prvalue = false;
    outer.slot_size.reset();
    if (is_in_place && !llvm::all_of(views_, [this](const InstantiatedExpr& view) {
          return is_built_in_place(view) ||
                 (view.outer->isPRValue() &&
                  classify_move_constructor(view.outer->getType()) == MoveConstructibility::moves);
        })) {
      outer.diagnostic = Diagnostic(diag::err_argument_passing_differs);
    } else if (source_would_die) {
      mark_unnamed(outer, temporaries[0]->getType());
    } else if (form != Form::expression || converted) {
      tabulate_conversions(outer, form);
    }
    return outer;
  }

  [[nodiscard]] bool is_built_in_place(const InstantiatedExpr& view) const {
    return context_.in_place_arguments.contains(view.outer);
  }

  // Null where the written expression has the type itself.
  [[nodiscard]] std::vector<clang::QualType> get_temporary_types(Form form) const {
    std::vector<clang::QualType> types;
    for (const auto& [view, steps] : llvm::zip(views_, steps_)) {
      types.emplace_back();
      for (std::size_t i = 0; i < steps.size(); ++i) {
        const bool needs_name = steps[i].kind == Step::Kind::materialize &&
                                (form != Form::expression || is_built_in_place(view));
        if (needs_name || materializes_converted(steps, i)) types.back() = steps[i].node->getType();
      }
    }
    return types;
  }

  // Tells the type of the temporary from the type of the written expression, or else from the
  // template arguments.
  void tabulate_conversions(ExprNode& temporary, Form form) const {
    const std::vector<clang::QualType> types = get_temporary_types(form);
    std::map<clang::QualType, clang::QualType> targets;
    bool is_decided = form == Form::expression;
    std::string table;
    clang::QualType example = views_[0].outer->getType();
    for (const auto& [view, type] : llvm::zip(views_, types)) {
      const clang::QualType from =
          context_.ast.getReferenceQualifiedType(view.core).getCanonicalType();
      const clang::QualType to = type.isNull() ? from : type.getCanonicalType();
      const auto [known, added] = targets.emplace(from, to);
      is_decided = is_decided && known->second == to;
      if (!added || from == to) continue;
      example = type;
      const auto from_name = context_.spelling.type(from);
      const auto to_name = context_.spelling.type(to);
      is_decided = is_decided && from_name && to_name;
      table += ", " + from_name.value_or("") + ", " + to_name.value_or("");
    }
    const bool lacks_type = form != Form::expression &&
                            llvm::any_of(types, [](clang::QualType type) { return type.isNull(); });
    const auto by_arguments = lacks_type ? std::nullopt : spell_type_table(context_, views_, types);
    if (is_decided) {
      temporary.conversion_table = table;
    } else if (by_arguments && form == Form::expression) {
      temporary.instantiation_table = *by_arguments;
    } else if (by_arguments) {
      temporary.type = abi("Selected<void, ") + *by_arguments + ">";
    } else {
      mark_unnamed(temporary, example);
    }
  }

  const Context& context_;
  const InstantiatedExprs& views_;
  std::vector<Steps> steps_;
};

}  // namespace

ExprNode apply_conversions(ExprNode core, const Context& context, const InstantiatedExprs& views) {
  return Converter(context, views).apply(std::move(core));
}

}  // namespace fermata
