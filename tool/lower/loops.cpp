// Lowers loops. A test or an increment that suspends moves into the body.
#include <llvm/Support/SaveAndRestore.h>

#include "lower/statement_lowerer.h"

namespace fermata {

void StatementLowerer::add_exit_unless(const TokenRope& test, TokenIndex origin, Nodes& out) {
  out.emplace_back(Node::Kind::statement, origin,
                   concat("if (!static_cast<bool>(", test, ")) break;"));
  out.back().jumps.breaks = true;
}

// The body as a block, where `continue` leads to whatever is added after it.
void StatementLowerer::add_body_and_label(const clang::Stmt& body, TokenIndex begin, Nodes& out) {
  std::string label;
  const llvm::SaveAndRestore outer(continue_label_, &label);
  Node block(Node::Kind::block, begin);
  block.body = lower_body(body, begin);
  out.push_back(std::move(block));
  if (label.empty()) return;
  out.emplace_back(Node::Kind::label, no_token, label + ":");
  out.back().jumps.labels = {label};
}

Nodes StatementLowerer::lower_loop_body(const clang::Stmt& body, TokenIndex begin) {
  const llvm::SaveAndRestore outer(continue_label_, static_cast<std::string*>(nullptr));
  return lower_body(body, begin);
}

void StatementLowerer::lower_loop(const Loop& loop, TokenRange text, Nodes& out) {
  const TokenRange increment = loop.increment != nullptr
                                   ? TokenRange{loop.test_text.end + 1, loop.body_begin - 1}
                                   : TokenRange();
  const bool test_moves =
      loop.declaration != nullptr || context_.split_points.any_in(loop.test_text);
  const bool increment_moves =
      loop.increment != nullptr &&
      (loop.declaration != nullptr || context_.split_points.any_in(increment));
  const TokenRope test = test_moves ? TokenRope() : loop.test_text;
  const bool is_plain_while = loop.increment == nullptr && !test.empty();

  Node node(Node::Kind::loop, text.begin);
  node.code = is_plain_while ? concat("while (", test, ")")
                             : concat("for (;", test.empty() ? "" : " ", test, ";",
                                      increment_moves || increment.empty() ? TokenRope()
                                                                           : concat(" ", increment),
                                      ")");
  node.jumps.falls_through = !test.empty();
  if (test_moves) {
    add_exit_unless(
        lower_condition({loop.declaration, loop.test, loop.test_text}, "bool", text.end, node.body),
        loop.test_text.begin, node.body);
  }
  if (increment_moves) {
    add_body_and_label(*loop.body, loop.body_begin, node.body);
    add_comments({increment.begin, increment.end + 1}, node.body);
    lower_expression(*loop.increment, node.body);
  } else {
    llvm::move(lower_loop_body(*loop.body, loop.body_begin), std::back_inserter(node.body));
  }
  out.push_back(std::move(node));
}

void StatementLowerer::lower_for(const clang::ForStmt& loop, TokenRange text, Nodes& out) {
  const TokenIndex closing = at(loop.getRParenLoc());
  TokenRange test{lower_init(loop.getInit(), at(loop.getLParenLoc()) + 1, text.end, out), 0};
  for (test.end = test.begin; !tokens_.is(test.end, tok::semi);) test.end = tokens_.skip(test.end);
  lower_loop({loop.getConditionVariableDeclStmt(), loop.getCond(), test, loop.getInc(),
              loop.getBody(), closing + 1},
             text, out);
}

void StatementLowerer::lower_do(const clang::DoStmt& loop, TokenRange text, Nodes& out) {
  const TokenIndex keyword = at(loop.getWhileLoc());
  const TokenRange test{keyword + 2, at(loop.getRParenLoc())};
  Node node(Node::Kind::loop, at(loop.getDoLoc()), "for (;;)");
  node.tests_last = node.jumps.falls_through = !context_.split_points.any_in(test);
  if (node.tests_last) {
    node.code = TokenRange{keyword, text.end};
    node.body = lower_loop_body(*loop.getBody(), node.origin + 1);
  } else {
    add_body_and_label(*loop.getBody(), node.origin + 1, node.body);
    add_exit_unless(lower_condition({nullptr, loop.getCond(), test}, "bool", text.end, node.body),
                    test.begin, node.body);
  }
  out.push_back(std::move(node));
}

void StatementLowerer::lower_range_for(const clang::CXXForRangeStmt& loop, TokenRange text,
                                       Nodes& out) {
  const TokenIndex closing = at(loop.getRParenLoc());
  const TokenRange variable{lower_init(loop.getInit(), at(loop.getForLoc()) + 2, text.end, out),
                            at(loop.getColonLoc())};
  add_comments({variable.begin, closing + 1}, out);
  Node node(Node::Kind::loop, at(loop.getForLoc()));
  if (!context_.points.any_in({variable.begin, text.end})) {
    node.code = concat("for (", TokenRange{variable.begin, closing + 1});
    node.body = lower_loop_body(*loop.getBody(), closing + 1);
    return out.push_back(std::move(node));
  }
  const auto [begin, end] = declarations_.lower_range(loop, out);
  InstantiatedExprs tests;
  InstantiatedExprs increments;
  for (const clang::CXXForRangeStmt* each : context_.instantiations.of(loop)) {
    tests.push_back({each->getCond(), &strip_implicit_nodes(*each->getCond()), nullptr});
    increments.push_back({each->getInc(), &strip_implicit_nodes(*each->getInc()), nullptr});
  }
  const bool test_suspends = has_suspension_point(context_, tests);
  const bool increment_suspends = has_suspension_point(context_, increments);
  const TokenRope test = concat(begin, " != ", end);
  const TokenRope increment = concat("++", begin);
  node.code = concat("for (;", test_suspends ? TokenRope() : concat(" ", test), ";",
                     increment_suspends ? TokenRope() : concat(" ", increment), ")");
  if (test_suspends) {
    ExprNode expr = ExprBuilder(context_).synthesize(test, tests, node.origin, {begin, end});
    FullExpression expression(context_, node.origin, false);
    const TokenRope rest = expression.value(expr);
    expression.append_to(node.body);
    const bool is_scoped = expression.needs_scope();
    add_exit_unless(rest, node.origin, is_scoped ? node.body.back().body : node.body);
  }
  Node iteration(Node::Kind::block, node.origin);
  declarations_.lower_loop_variable(loop, variable, begin, text.end,
                                    increment_suspends ? iteration.body : node.body);
  if (increment_suspends) {
    add_body_and_label(*loop.getBody(), closing + 1, iteration.body);
    node.body.push_back(std::move(iteration));
    ExprNode expr = ExprBuilder(context_).synthesize(increment, increments, node.origin, {begin});
    FullExpression expression(context_, node.origin, false);
    expression.discard(expr);
    expression.append_to(node.body);
  } else {
    llvm::move(lower_loop_body(*loop.getBody(), closing + 1), std::back_inserter(node.body));
  }
  out.push_back(std::move(node));
}

}  // namespace fermata
