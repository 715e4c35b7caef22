#include "lower/returns.h"

#include "check/check.h"
#include "diagnostics/table.h"
#include "frontend/walk.h"

namespace fermata {
namespace {

bool is_moved_from(const InstantiatedExpr& view) {
  Exprs wrappers;
  strip_implicit_nodes(*view.outer, &wrappers);
  return view.core->isXValue() ||
         (!wrappers.empty() && isa<clang::ImplicitCastExpr>(wrappers.back()) &&
          wrappers.back()->isXValue());
}

const clang::Expr* operand_that_may_move(const clang::Stmt& statement) {
  if (const auto* exit = dyn_cast<clang::ReturnStmt>(&statement)) return exit->getRetValue();
  const auto* thrown = dyn_cast<clang::CXXThrowExpr>(&statement);
  return thrown != nullptr ? thrown->getSubExpr() : nullptr;
}

bool extends_a_temporary(const clang::VarDecl& variable) {
  return any_evaluated(variable.getInit(), [](const clang::Stmt& inner) {
    const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(&inner);
    return temporary != nullptr && temporary->getExtendingDecl() != nullptr;
  });
}

const clang::VarDecl* get_returned_variable(const clang::ReturnStmt& statement) {
  return statement.getRetValue() != nullptr ? named_variable(*statement.getRetValue()) : nullptr;
}

bool may_be_nothrow(const clang::FunctionDecl* function) {
  const auto* type = function->getType()->getAs<clang::FunctionProtoType>();
  return clang::isUnresolvedExceptionSpec(type->getExceptionSpecType()) || type->isNothrow();
}

bool constructs_object_with_throwing_destructor(const clang::Stmt& node) {
  const auto* value = dyn_cast<clang::Expr>(&node);
  if (value == nullptr || !value->isPRValue() || value->getType().isNull()) return false;
  const clang::CXXRecordDecl* record =
      value->getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  const clang::CXXDestructorDecl* destructor =
      record != nullptr && record->hasDefinition() ? record->getDestructor() : nullptr;
  return destructor != nullptr && !may_be_nothrow(destructor);
}

// [class.copy.elision]
bool can_be_result(const clang::VarDecl* variable) {
  const clang::QualType type = variable->getType();
  const clang::QualType result =
      cast<clang::FunctionDecl>(variable->getDeclContext())->getReturnType();
  return variable->getKind() == clang::Decl::Var && variable->hasLocalStorage() &&
         !variable->isExceptionVariable() && type->isRecordType() && !type.isVolatileQualified() &&
         variable->getASTContext().hasSameUnqualifiedType(type, result) &&
         !variable->isConstexpr() && variable->getMaxAlignment() == 0;
}

}  // namespace

ReturnLowerer::ReturnLowerer(Context& context, const ResultType& result, TokenRope type_name)
    : context_(context),
      result_(result),
      type_name_(std::move(type_name)),
      has_throw_operand_(
          context.function.getReturnType()->isReferenceType() &&
          llvm::any_of(return_statements(context.function), [](const clang::ReturnStmt* exit) {
            return any_evaluated(exit, llvm::IsaPred<clang::CXXThrowExpr>);
          })) {
  const auto has_throwing_destructor = [](const clang::FunctionDecl* function) {
    return any_evaluated(function->getBody(), constructs_object_with_throwing_destructor);
  };
  if (!result.needs_deferred_deduction() && !result.is_void && !result.in_register &&
      llvm::any_of(context.instantiations.functions(), has_throwing_destructor))
    handler_prologue_ =
        concat(abi("Return<"), type_name_, ">::abandon(", context.coroutine.frame(), ");");
}

bool ReturnLowerer::must_outlive_call(const clang::VarDecl& written) const {
  return written.hasLocalStorage() &&
         llvm::any_of(context_.instantiations.of(written), [this](const clang::VarDecl* each) {
           return each->getType().isDestructedType() || each->hasAttr<clang::CleanupAttr>() ||
                  context_.escapes.escapes(*each) ||
                  (!isa<clang::ParmVarDecl>(each) && extends_a_temporary(*each));
         });
}

void ReturnLowerer::find_tail_calls() {
  // An exception that leaves a noexcept function must meet its frame.
  if (llvm::any_of(context_.instantiations.functions(), may_be_nothrow) ||
      context_.function.isMain())
    return;
  const bool safe = llvm::none_of(
      context_.function.parameters(),
      [this](const clang::ParmVarDecl* parameter) { return must_outlive_call(*parameter); });
  if (safe) find_tail_calls(context_.function.getBody(), true, result_.is_void);
}

// Returns whether what follows in the same scope is still safe.
bool ReturnLowerer::find_tail_calls(const clang::Stmt* statement, bool safe, bool is_last) {
  if (statement == nullptr || !safe || isa<clang::CXXTryStmt, clang::CXXForRangeStmt>(statement))
    return safe;
  if (const auto* declaration = dyn_cast<clang::DeclStmt>(statement)) {
    return llvm::none_of(declaration->decls(), [this](const clang::Decl* decl) {
      return isa<clang::VarDecl>(decl) && must_outlive_call(cast<clang::VarDecl>(*decl));
    });
  }
  if (const auto* exit = dyn_cast<clang::ReturnStmt>(statement)) {
    if (exit->getRetValue() != nullptr) consider_tail_call(*exit, *exit->getRetValue());
    return true;
  }
  if (const auto* expression = dyn_cast<clang::Expr>(statement)) {
    if (is_last) consider_tail_call(*expression, *expression);
    return true;
  }
  const auto* block = dyn_cast<clang::CompoundStmt>(statement);
  const auto* branch = dyn_cast<clang::IfStmt>(statement);
  for (const clang::Stmt* child : statement->children()) {
    const bool ends =
        is_last &&
        ((block != nullptr && child == block->body_back()) ||
         (branch != nullptr && (child == branch->getThen() || child == branch->getElse())));
    safe = find_tail_calls(child, safe, ends);
  }
  return safe || !isa<clang::LabelStmt, clang::SwitchCase, clang::AttributedStmt>(statement);
}

void ReturnLowerer::consider_tail_call(const clang::Stmt& statement, const clang::Expr& value) {
  const TokenRange text = context_.range(value);
  if (!context_.tokens.is(text.end - 1, tok::r_paren) || !context_.points.contains(text.end - 1) ||
      context_.points.any_in({text.begin, text.end - 1}))
    return;
  const InstantiatedExprs& views = context_.instantiations.of(value);
  const bool same_result = llvm::all_of(views, [this](const InstantiatedExpr& view) {
    return is_suspend_call(context_, *view.core) &&
           context_.ast.hasSameType(
               lowered_result_type(*cast<clang::CallExpr>(view.core)->getDirectCallee()),
               lowered_result_type(*view.instantiation));
  });
  if (!same_result || !pack_variants(context_, value)[0].sizes.empty()) return;
  const ExprNode expr = ExprBuilder(context_).build(value);
  const auto effects =
      llvm::count_if(expr.operands, [](const ExprNode& operand) { return operand.has_effects; });
  const auto readers = llvm::count_if(expr.operands, [](const ExprNode& operand) {
    return operand.spill_kind != SpillKind::rematerialize;
  });
  const bool is_order_observable = effects > 0 && readers > 1;
  if (expr.callee_forms.empty() || expr.kind != ExprNode::Kind::call ||
      expr.is_dependent_suspend_call || expr.has_temporaries || is_order_observable ||
      expr.diagnostic)
    return;
  tail_calls_[&statement] = &value;
  for (TokenSet* set : {&context_.points, &context_.unlowered, &context_.split_points})
    set->erase(text.end - 1);
}

ResultGuards ReturnLowerer::find_result_variables() const {
  const std::vector<const clang::ReturnStmt*> exits = return_statements(context_.function);
  const auto* body = dyn_cast<clang::CompoundStmt>(context_.function.getBody());
  ResultGuards variables;
  for (const clang::ReturnStmt* exit : exits) {
    const clang::VarDecl* variable = get_returned_variable(*exit);
    if (variable == nullptr || variable->getDeclContext() != &context_.function) continue;
    const std::vector<const clang::VarDecl*> instantiations = context_.instantiations.of(*variable);
    const bool is_elidable = !instantiations.empty() && llvm::all_of(instantiations, can_be_result);
    // All compilers elide a variable of the outermost block that every return statement names. Some
    // elide others, which matters if the alternative is a copy.
    const auto is_declared_here = [&](const clang::Stmt* statement) {
      return isa<clang::DeclStmt>(statement) &&
             llvm::is_contained(cast<clang::DeclStmt>(statement)->decls(), variable);
    };
    const auto returns_variable = [&](const clang::ReturnStmt* other) {
      return get_returned_variable(*other) == variable;
    };
    const auto would_be_copied = [](const clang::VarDecl* each) {
      return each->isNRVOVariable() &&
             classify_move_constructor(each->getType()) == MoveConstructibility::copies;
    };
    if (is_elidable && (llvm::any_of(instantiations, would_be_copied) ||
                        (body != nullptr && llvm::all_of(exits, returns_variable) &&
                         llvm::any_of(body->body(), is_declared_here)))) {
      variables.try_emplace(variable);
    }
  }
  return variables;
}

bool ReturnLowerer::is_sometimes_reference(const clang::VarDecl& variable) const {
  return !variable.getType()->isReferenceType() &&
         llvm::any_of(get_types(context_.instantiations.of(variable)),
                      [](clang::QualType type) { return type->isReferenceType(); });
}

void ReturnLowerer::ask_for_declared_types() {
  for_each_evaluated(context_.function.getBody(), [&](const clang::Stmt& statement) {
    const clang::Expr* operand = operand_that_may_move(statement);
    const clang::VarDecl* variable = operand != nullptr ? named_variable(*operand) : nullptr;
    if (variable != nullptr &&
        (result_.needs_deferred_deduction() || is_sometimes_reference(*variable)))
      context_.declared_type_uses[variable];
    return true;
  });
}

void ReturnLowerer::keep_implicit_moves(bool locals_too) {
  for_each_evaluated(context_.function.getBody(), [&](const clang::Stmt& statement) {
    keep_move(operand_that_may_move(statement), isa<clang::ReturnStmt>(statement), locals_too);
    return true;
  });
}

void ReturnLowerer::keep_move(const clang::Expr* operand, bool is_return, bool locals_too) {
  const clang::VarDecl* variable = operand != nullptr ? named_variable(*operand) : nullptr;
  if (variable == nullptr || (!locals_too && !isa<clang::ParmVarDecl>(variable))) return;
  InstantiatedExprs views = context_.instantiations.of(*operand);
  llvm::erase_if(views, [&](const InstantiatedExpr& view) {
    const bool binds_result = is_return && view.instantiation->getReturnType()->isReferenceType();
    return !view.core->getType()->isRecordType() && !binds_result;
  });
  if (llvm::none_of(views, is_moved_from)) return;
  const TokenRange name = context_.range(*strip_implicit_nodes(*operand).IgnoreParens());
  TokenRope moved = concat("std::move(", name, ")");
  const auto lowered = context_.declared_types.find(variable);
  const TokenRope declared =
      lowered != context_.declared_types.end() ? lowered->second : concat("decltype(", name, ")");
  const bool deduces = is_return && !locals_too && result_.declared.is_deduced();
  if (is_sometimes_reference(*variable)) {
    moved = concat(abi("move_unless_reference<"), declared, ">(", name, ")");
  } else if (is_return && !deduces && !llvm::all_of(views, is_moved_from)) {
    moved = concat(abi("move_if_eligible<"), type_name_, ">(", name, ")");
  }
  if (deduces)
    moved = concat("static_cast<", declared, ">(", moved, ")");  // not an rvalue reference
  context_.edits.replace(name, moved);
}

TokenRope ReturnLowerer::tail_call(const clang::Expr& value, bool has_frame) {
  const TokenRange text = context_.range(value);
  const TokenIndex arguments = context_.tokens.partner(text.end - 1) + 1;
  const CoroutineBody& coroutine = context_.coroutine;
  const std::string caller =
      has_frame ? coroutine.frame() + ".caller" : coroutine.prefix + "caller";
  const std::vector<CalleeForm> forms =
      plan_callee_forms(context_, cast<clang::CallExpr>(strip_implicit_nodes(value)),
                        context_.instantiations.of(value), false, false);
  const TokenRope call = concat(
      forms[0].apply(TokenRange{text.begin, arguments}), "{", caller, ", ", abi("tail}"),
      arguments + 1 < text.end || context_.given_arguments.contains(text.end - 1) ? ", " : "",
      TokenRange{arguments, text.end});
  return has_frame ? concat("return ", abi("finish_as("), coroutine.frame(), ", ", call, ");")
                   : concat("return ", call, ";");
}

TokenRope ReturnLowerer::finish(const TokenRope& value, bool has_frame) const {
  const CoroutineBody& coroutine = context_.coroutine;
  if (value.empty() || result_.is_void) {
    const TokenRope exit =
        has_frame ? "return " + abi("finished;") : "return " + abi("Step<void>{};");
    return value.empty() ? exit : concat("{ ", value, "; ", exit, " }");
  }
  if (has_frame && result_.in_register && !has_throw_operand_)
    return concat("return ", abi("finish<"), type_name_, ">(", coroutine.frame(), ", ", value,
                  ");");
  const TokenRope type = type_name_.empty() ? result_.declared.written() : type_name_;
  return concat("return ",
                has_frame ? abi("finish_with(") + coroutine.frame()
                          : abi("complete(") + coroutine.prefix + "caller",
                ", [&]()", context_.lambda_attributes, " -> ", type, " { return ", value, "; });");
}

// Outside a template it is still compiled, but takes no part in deducing the result type.
bool ReturnLowerer::is_discarded(const clang::ReturnStmt& exit) const {
  return result_.declared.is_deduced() && !context_.function.isDependentContext() &&
         context_.instantiations.reaching(context_.tokens.index(exit.getReturnLoc())).empty();
}

void ReturnLowerer::edit_in_place(bool has_frame, const ResultGuards& result_guards) {
  const Tokens& tokens = context_.tokens;
  const auto whole = [&](const clang::Stmt& statement) {
    return TokenRange{tokens.index(statement.getBeginLoc()), statement_end(tokens, statement)};
  };
  for_each_evaluated(context_.function.getBody(), [&](const clang::Stmt& statement) {
    const auto* handler = dyn_cast<clang::CXXCatchStmt>(&statement);
    if (handler != nullptr && has_frame && !handler_prologue_.empty())
      context_.edits.insert_after(tokens.index(handler->getHandlerBlock()->getBeginLoc()),
                                  concat(" ", handler_prologue_));
    return true;
  });
  for (const auto& [statement, value] : tail_calls_)
    context_.edits.replace(whole(*statement), tail_call(*value, has_frame));
  for (const clang::ReturnStmt* exit : return_statements(context_.function)) {
    const TokenRange text = whole(*exit);
    if (tail_calls_.count(exit) != 0 || context_.split_points.any_in(text)) continue;
    if (is_discarded(*exit)) {
      context_.edits.replace(
          text, concat("{ static_cast<void>(", text.inner().empty() ? TokenRope("0") : text.inner(),
                       "); ", abi("never<void>(); }")));
      continue;
    }
    if (const auto guard = result_guards.find(get_returned_variable(*exit));
        guard != result_guards.end()) {
      const std::string finish_call = "return " + abi("finish_in_place(") + guard->second + ");";
      context_.edits.replace(
          text,
          result_.needs_deferred_deduction()
              ? concat("{ using ", type_name_, " [[maybe_unused]] = ", abi("NoteResult<"),
                       context_.coroutine.prefix, "tag, ",
                       spell_returned_variable_type(*exit->getRetValue()), ">; ", finish_call, " }")
              : TokenRope(finish_call));
      continue;
    }
    TokenRope value = text.inner();
    for (TokenIndex token = text.begin + 1; token < text.end - 1; token = tokens.skip(token)) {
      if (tokens.is(token, tok::comma)) value = concat("(", text.inner(), ")");
    }
    const bool jumps_inside =
        any_evaluated(exit->getRetValue(), llvm::IsaPred<clang::ReturnStmt, clang::GotoStmt>);
    if (jumps_inside && !(has_frame && result_.in_register) && !result_.is_void) {
      context_.report(text.begin, diag::err_returned_statement_expression_jumps);
    }
    context_.edits.replace(text, finish(value, has_frame));
  }
}

TokenRope ReturnLowerer::spell_returned_variable_type(const clang::Expr& value) const {
  const auto* name = dyn_cast<clang::DeclRefExpr>(&strip_implicit_nodes(value));
  if (name != nullptr && result_.declared.is_decltype_auto() &&
      context_.declared_types.count(name->getDecl()) != 0) {
    return context_.declared_types[name->getDecl()];
  }
  // Its token may be edited to move it.
  return result_.declared.deduce(context_.tokens.text(context_.range(value)));
}

TokenRope ReturnLowerer::spell_deduced_type_record(FullExpression& expression, ExprNode& expr,
                                                   const clang::Expr& value) {
  const TokenRope type =
      named_variable(value) != nullptr
          ? spell_returned_variable_type(value)
          : result_.declared.deduce(expr.has_closures ? expression.own_text(expr)
                                                      : TokenRope(context_.range(value)));
  return concat("using ", type_name_, " [[maybe_unused]] = ", abi("NoteResult<"),
                context_.coroutine.prefix, "tag, ", type, ">;");
}

void ReturnLowerer::lower(const clang::ReturnStmt& statement, Nodes& out) {
  const clang::Expr& value = *statement.getRetValue();
  const TokenIndex origin = context_.range(value).begin;
  const bool covariant =
      llvm::any_of(context_.instantiations.functions(), [this](const clang::FunctionDecl* each) {
        return !context_.ast.hasSameType(each->getReturnType(), lowered_result_type(*each));
      });
  lower_full_expression(context_, value, out, [&](FullExpression& expression, ExprNode& expr) {
    if (result_.needs_deferred_deduction()) expression.hoist_closures();
    const auto name_type = [&] {
      if (result_.needs_deferred_deduction())
        expression.declare(
            {Node::Kind::alias, origin, spell_deduced_type_record(expression, expr, value)});
    };
    if (result_.is_void || is_discarded(statement)) {
      expression.discard(expr);
      return expression.step(finish({}, true), no_variable, false);
    }
    if (result_.in_register || covariant) {
      expr.ignores_value_category = true;
      const TokenRope rest = expression.value(expr);
      name_type();
      return expression.step(finish(rest, true), no_variable, false);
    }
    Variable slot;
    slot.name = context_.make_unique_name("returned");
    slot.storage = Variable::Storage::part;
    slot.part_guard = "Return";
    slot.type = type_name_;
    slot.origin = origin;
    slot.has_destructor = false;
    Target target;
    target.id = context_.add(slot);
    target.type = type_name_;
    target.is_generic = !result_.is_object;
    target.is_declared = false;
    expression.into(expr, target);
    name_type();
    expression.declare_with_parts(target.id);
    expression.step(finish({}, true), no_variable, false);
  });
}

TokenRope ReturnLowerer::fall_off(bool has_frame) const {
  if (context_.function.isMain()) return finish("0", has_frame);
  if (result_.is_void) return finish({}, has_frame);
  const bool may_be_void = llvm::any_of(
      context_.instantiations.functions(),
      [](const clang::FunctionDecl* each) { return each->getReturnType()->isVoidType(); });
  if (!has_frame && !may_be_void) return {};
  if (!has_frame)
    return concat("if constexpr (std::is_void_v<", type_name_, ">) return ", abi("Step<void>{};"));
  if (result_.needs_deferred_deduction())
    return "return " + abi(may_be_void ? "finished;" : "fall_off<int>();");
  return concat("return ", abi("fall_off<"), type_name_, ">();");
}

}  // namespace fermata
