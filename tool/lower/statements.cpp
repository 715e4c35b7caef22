#include "lower/statements.h"

#include <llvm/Support/SaveAndRestore.h>

#include "frontend/walk.h"
#include "lower/jumps.h"
#include "lower/statement_lowerer.h"

namespace fermata {
namespace {

bool is_loop(const clang::Stmt& statement) {
  return isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(statement);
}

}  // namespace

void StatementLowerer::lower_function() {
  context_.lower_block = [this](const clang::CompoundStmt& block, bool with_last) {
    return lower_block(block, with_last);
  };
  const clang::Stmt& body = *context_.function.getBody();
  context_.coroutine.body = lower_body(body, tokens_.index(body.getBeginLoc()));
}

// A statement that is a scope of its own, without its braces.
Nodes StatementLowerer::lower_body(const clang::Stmt& statement, TokenIndex begin) {
  if (const auto* block = dyn_cast<clang::CompoundStmt>(&statement))
    return lower_block(*block, true);
  Nodes out;
  lower(statement, begin, end_of(statement), out);
  const auto code =
      llvm::find_if(out, [](const Node& node) { return node.kind != Node::Kind::comments; });
  if (code != out.end() && code->kind == Node::Kind::block &&
      &*code == &out.back()) {  // a scope of its own already
    Nodes inner = std::move(code->body);
    out.pop_back();
    llvm::move(inner, std::back_inserter(out));
  }
  return out;
}

Nodes StatementLowerer::lower_block(const clang::CompoundStmt& block, bool with_last) {
  Nodes out;
  const TokenIndex end = end_of(block);
  add_comments(TokenRange::single(at(block.getLBracLoc())), out);
  TokenIndex next = at(block.getLBracLoc()) + 1;
  for (const clang::Stmt* inner : llvm::drop_end(block.body(), with_last ? 0 : 1)) {
    lower(*inner, next, end, out);
    next = end_of(*inner);
  }
  add_comments(TokenRange::single(end - 1), out);
  return out;
}

void StatementLowerer::add_comments(TokenRange text, Nodes& out, bool with_trailing) {
  out.emplace_back(Node::Kind::comments, no_token,
                   with_trailing ? TokenRope::trailing_comment(text.end - 1) : TokenRope());
  out.back().tokens = text;
}

void StatementLowerer::lower(const clang::Stmt& statement, TokenIndex begin, TokenIndex scope_end,
                             Nodes& out) {
  const TokenRange text{begin, end_of(statement)};
  if (isa<clang::LabelStmt, clang::SwitchCase>(statement))
    return lower_label(statement, begin, scope_end, out);
  if (const auto* marked = dyn_cast<clang::AttributedStmt>(&statement)) {
    const clang::Stmt& inner = *marked->getSubStmt();
    if (context_.split_points.any_in(text) || isa<clang::LabelStmt, clang::SwitchCase>(inner)) {
      return lower(inner, at(inner.getBeginLoc()), scope_end, out);  // a hint, which may go
    }
  }
  if (const auto* declaration = dyn_cast<clang::DeclStmt>(&statement)) {
    Nodes lowered;
    if (!declarations_.lower(*declaration, {begin, text.end - 1}, scope_end, lowered)) {
      keep(statement, text, out);
      if (declarations_.must_run_again(*declaration, scope_end))
        out.back().kind = Node::Kind::barrier;
      return;
    }
    const bool has_body = any_evaluated(declaration, llvm::IsaPred<clang::LambdaExpr>) ||
                          !declaration->isSingleDecl();
    add_comments(has_body ? TokenRange::single(begin) : text, out, !has_body);
    llvm::move(lowered, std::back_inserter(out));
    if (has_body) add_comments(text, out);
    return;
  }
  if (!context_.split_points.any_in(text)) return keep(statement, text, out);

  if (isa<clang::Expr, clang::ReturnStmt>(statement)) {
    const bool has_body = any_evaluated(&statement, llvm::IsaPred<clang::LambdaExpr>);
    add_comments(has_body ? TokenRange::single(begin) : text, out, !has_body);
    if (const auto* exit = dyn_cast<clang::ReturnStmt>(&statement)) {
      returns_.lower(*exit, out);
    } else {
      lower_expression(cast<clang::Expr>(statement), out);
    }
    if (has_body) add_comments(text, out);
    return;
  }
  add_comments(TokenRange::single(begin), out);
  lower_compound(statement, text, out);
}

void StatementLowerer::lower_compound(const clang::Stmt& statement, TokenRange text, Nodes& out) {
  Node scope(Node::Kind::block, text.begin);
  if (isa<clang::CompoundStmt>(statement)) {
    scope.body = lower_body(statement, text.begin);
    return out.push_back(std::move(scope));
  }
  if (const auto* branch = dyn_cast<clang::IfStmt>(&statement)) {
    lower_if(*branch, text, scope.body);
  } else if (const auto* choice = dyn_cast<clang::SwitchStmt>(&statement)) {
    lower_switch(*choice, text, scope.body);
  } else if (const auto* loop = dyn_cast<clang::WhileStmt>(&statement)) {
    lower_loop({loop->getConditionVariableDeclStmt(),
                loop->getCond(),
                {at(loop->getLParenLoc()) + 1, at(loop->getRParenLoc())},
                nullptr,
                loop->getBody(),
                at(loop->getRParenLoc()) + 1},
               text, scope.body);
  } else if (const auto* counted = dyn_cast<clang::ForStmt>(&statement)) {
    lower_for(*counted, text, scope.body);
  } else if (const auto* repeated = dyn_cast<clang::DoStmt>(&statement)) {
    lower_do(*repeated, text, scope.body);
  } else if (const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(&statement)) {
    lower_range_for(*ranged, text, scope.body);
  } else if (const auto* attempt = dyn_cast<clang::CXXTryStmt>(&statement)) {
    lower_try(*attempt, scope.body);
  }
  const auto is_comment = [](const Node& node) { return node.kind == Node::Kind::comments; };
  const bool alone = llvm::count_if(scope.body, std::not_fn(is_comment)) == 1 &&
                     llvm::all_of(scope.body, [](const Node& node) { return node.caught.empty(); });
  alone ? void(llvm::move(scope.body, std::back_inserter(out))) : out.push_back(std::move(scope));
}

void StatementLowerer::keep(const clang::Stmt& statement, TokenRange text, Nodes& out) {
  add_comments(TokenRange::single(text.begin), out);
  out.back().keeps_pragmas = true;
  Node node(Node::Kind::statement, text.begin,
            concat(text, TokenRope::trailing_comment(text.end - 1)));
  node.declares = isa<clang::DeclStmt>(statement);
  note_jumps(&statement, node.jumps, false, false);
  node.jumps.falls_through =
      !isa<clang::ReturnStmt, clang::BreakStmt, clang::ContinueStmt, clang::GotoStmt>(statement);
  if (const auto* expression = dyn_cast<clang::Expr>(&statement))
    node.variable = assigned_scalar(*expression);
  out.push_back(std::move(node));
}

// The `x` of `x = value;`, whose earlier value is then dead. Its reference there is no use.
VariableId StatementLowerer::assigned_scalar(const clang::Expr& expression) {
  const auto* assignment = dyn_cast<clang::BinaryOperator>(&strip_implicit_nodes(expression));
  if (assignment == nullptr || assignment->getOpcode() != clang::BO_Assign ||
      !isa<clang::DeclRefExpr>(assignment->getLHS())) {
    return no_variable;
  }
  const auto use = context_.coroutine.uses.find(context_.range(*assignment->getLHS()).begin);
  if (use == context_.coroutine.uses.end() ||
      !context_.coroutine.variables[use->second].is_scalar())
    return no_variable;
  const VariableId id = use->second;
  context_.coroutine.uses.erase(use);
  return id;
}

void StatementLowerer::note_jumps(const clang::Stmt* statement, Jumps& jumps, bool in_loop,
                                  bool in_switch) {
  if (statement == nullptr || isa<clang::LambdaExpr>(statement)) return;
  if (isa<clang::BreakStmt>(statement)) jumps.breaks = jumps.breaks || (!in_loop && !in_switch);
  jumps.returns = jumps.returns || isa<clang::ReturnStmt>(statement);
  if (isa<clang::SwitchCase>(statement)) jumps.has_cases = jumps.has_cases || !in_switch;
  if (const auto* jump = dyn_cast<clang::GotoStmt>(statement))
    jumps.gotos.push_back(jump->getLabel()->getNameAsString());
  if (const auto* label = dyn_cast<clang::LabelStmt>(statement))
    jumps.labels.emplace_back(label->getName());
  if (isa<clang::ContinueStmt>(statement) && !in_loop) {
    jumps.continues = jumps.continues || continue_label_ == nullptr;
    if (continue_label_ != nullptr) {
      if (continue_label_->empty()) *continue_label_ = context_.make_unique_name("continue");
      context_.edits.replace(TokenRange::single(at(statement->getBeginLoc())),
                             "goto " + *continue_label_);
      jumps.gotos.push_back(*continue_label_);
    }
  }
  for (const clang::Stmt* child : statement->children()) {
    note_jumps(child, jumps, in_loop || is_loop(*statement),
               in_switch || isa<clang::SwitchStmt>(statement));
  }
}

void StatementLowerer::lower_expression(const clang::Expr& written, Nodes& out) {
  const TokenRange text = context_.range(written);
  if (!context_.split_points.any_in(text)) {
    out.emplace_back(Node::Kind::statement, text.begin, concat(text, ";"));
    return note_jumps(&written, out.back().jumps, false, false);
  }
  const VariableId assigned = assigned_scalar(written);
  lower_full_expression(context_, written, out, [&](FullExpression& expression, ExprNode& expr) {
    if (expr.kind != ExprNode::Kind::operation) return expression.discard(expr);
    expression.step(concat(expression.bare_value(expr), ";"), assigned);
  });
}

void StatementLowerer::lower_label(const clang::Stmt& statement, TokenIndex begin,
                                   TokenIndex scope_end, Nodes& out) {
  const auto* choice = dyn_cast<clang::SwitchCase>(&statement);
  const TokenIndex own = at(statement.getBeginLoc());
  const TokenIndex end = (choice != nullptr ? at(choice->getColonLoc()) : own + 1) + 1;
  add_comments({begin, end}, out);
  Node label(Node::Kind::label, own,
             concat(TokenRange{own, end}, TokenRope::trailing_comment(end - 1)));
  label.jumps.has_cases = choice != nullptr;
  if (choice == nullptr) label.jumps.labels = {cast<clang::LabelStmt>(statement).getName()};
  jumps_.add_label(std::move(label), out);
  const clang::Stmt& inner =
      choice != nullptr ? *choice->getSubStmt() : *cast<clang::LabelStmt>(statement).getSubStmt();
  if (!tokens_.is(end, tok::r_brace)) lower(inner, end, scope_end, out);
}

// Gives what is left to test, once all that suspends in the condition has run.
TokenRope StatementLowerer::lower_condition(const Condition& condition, const TokenRope& type,
                                            TokenIndex scope_end, Nodes& out) {
  add_comments({condition.text.begin, condition.text.end + 1}, out);
  if (condition.declaration != nullptr) {
    if (!declarations_.lower(*condition.declaration, condition.text, scope_end, out)) {
      out.emplace_back(Node::Kind::statement, condition.text.begin, concat(condition.text, ";"));
      out.back().declares = true;
    }
    const TokenIndex name = at(condition.declaration->getSingleDecl()->getLocation());
    return TokenRange::single(name);
  }
  if (!context_.split_points.any_in(condition.text)) return condition.text;

  // Temporaries die before the branch is taken, so their block needs a variable outside it.
  Variable outcome;
  outcome.name = context_.make_unique_name();
  outcome.slot_name = outcome.name + "_slot";
  outcome.type = type;
  outcome.has_unique_name = true;
  outcome.storage = Variable::Storage::native_scalar;
  outcome.origin = condition.text.begin;
  VariableId id = no_variable;
  TokenRope rest;
  Nodes steps;
  const bool varies = !pack_variants(context_, *condition.expression)[0].condition.empty();
  lower_full_expression(
      context_, *condition.expression, steps, [&](FullExpression& expression, ExprNode& expr) {
        expr.ignores_value_category = true;
        rest = expression.value(expr);
        if (!varies && !expression.needs_scope()) return;
        if (id == no_variable) id = context_.add(outcome);
        expression.step(concat(outcome.name, " = static_cast<", type, ">(", rest, ");"), id);
      });
  if (id != no_variable) {
    out.emplace_back(Node::Kind::declaration, outcome.origin);
    out.back().variable = id;
  }
  llvm::move(steps, std::back_inserter(out));
  return id != no_variable ? context_.coroutine.name(id) : rest;
}

// Gives the first token of what follows it in the parentheses.
TokenIndex StatementLowerer::lower_init(const clang::Stmt* init, TokenIndex begin,
                                        TokenIndex scope_end, Nodes& out) {
  if (init == nullptr) return tokens_.is(begin, tok::semi) ? begin + 1 : begin;
  lower(*init, begin, scope_end, out);
  return end_of(*init);
}

void StatementLowerer::lower_if(const clang::IfStmt& branch, TokenRange text, Nodes& out) {
  const bool constant = branch.isConstexpr() || branch.isConsteval();
  Node node(constant ? Node::Kind::constant_branch : Node::Kind::branch, at(branch.getIfLoc()));
  TokenIndex then = at(branch.getThen()->getBeginLoc());
  node.code = TokenRange{node.origin, then};
  if (!branch.isConsteval()) {
    then = at(branch.getRParenLoc()) + 1;
    const TokenIndex begin =
        lower_init(branch.getInit(), at(branch.getLParenLoc()) + 1, text.end, out);
    const TokenRope test = lower_condition(
        {branch.getConditionVariableDeclStmt(), branch.getCond(), {begin, then - 1}}, "bool",
        text.end, out);
    node.code = concat(constant ? "if constexpr (" : "if (", test, ")");
  }
  node.body = lower_body(*branch.getThen(), then);
  if (branch.getElse() != nullptr)
    node.other = lower_body(*branch.getElse(), at(branch.getElseLoc()) + 1);
  out.push_back(std::move(node));
}

void StatementLowerer::lower_switch(const clang::SwitchStmt& choice, TokenRange text, Nodes& out) {
  const TokenIndex closing = at(choice.getRParenLoc());
  const TokenRange subject{
      lower_init(choice.getInit(), at(choice.getLParenLoc()) + 1, text.end, out), closing};
  const InstantiatedExprs& views = context_.instantiations.of(*choice.getCond());
  const auto type =
      context_.spelling.common_type(get_types(views, [](const InstantiatedExpr& view) {
        const clang::QualType written = view.core->getType().getUnqualifiedType();
        return written->isRecordType() ? view.outer->IgnoreImpCasts()->getType() : written;
      }));
  const TokenRope test = lower_condition(
      {choice.getConditionVariableDeclStmt(), choice.getCond(), subject},
      type ? TokenRope(*type) : concat(abi("Value<decltype(("), subject, "))>"), text.end, out);
  Node node(Node::Kind::choice, at(choice.getSwitchLoc()), concat("switch (", test, ")"));
  Nodes body = lower_body(*choice.getBody(), closing + 1);
  node.body = jumps_.take_diverted_cases(choice);
  llvm::move(body, std::back_inserter(node.body));
  out.push_back(std::move(node));
}

void StatementLowerer::lower_try(const clang::CXXTryStmt& attempt, Nodes& out) {
  Node node(Node::Kind::try_block, at(attempt.getTryLoc()));
  node.body = lower_body(*attempt.getTryBlock(), node.origin + 1);
  for (unsigned i = 0; i < attempt.getNumHandlers(); ++i) {
    const clang::CXXCatchStmt& written = *attempt.getHandler(i);
    const TokenRange block = tokens_.range(written.getHandlerBlock()->getSourceRange());
    Node handler(Node::Kind::handler, at(written.getCatchLoc()));
    const TokenRange parameter{handler.origin + 2, block.begin - 1};
    TokenRope declaration = parameter;
    const Label before = context_.coroutine.current_label();
    if (context_.points.any_in(block) && written.getExceptionDecl() != nullptr) {
      declaration =
          declarations_.lower_caught(*written.getExceptionDecl(), parameter, handler.body);
    }
    handler.code = concat("catch (", declaration, ")");
    if (const TokenRope& prologue = returns_.get_handler_prologue(); !prologue.empty())
      handler.body.emplace_back(Node::Kind::statement, handler.origin, prologue);
    llvm::move(lower_body(*written.getHandlerBlock(), block.begin),
               std::back_inserter(handler.body));
    if (context_.points.any_in(block) && context_.coroutine.current_label() != before) {
      if (node.caught.empty()) node.caught = context_.make_unique_name("exception");
      handler.body.emplace(handler.body.begin(), Node::Kind::barrier, handler.origin,
                           "const " + abi("Handling ") + context_.make_unique_name("handling") +
                               "(" + node.caught + ");");
    }
    node.other.push_back(std::move(handler));
  }
  out.push_back(std::move(node));
}

void lower_statements(Context& context, ReturnLowerer& returns, ResultGuards& result_guards) {
  StatementLowerer(context, returns, result_guards).lower_function();
}

}  // namespace fermata
