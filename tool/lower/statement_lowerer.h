// The state that statements.cpp and loops.cpp share.
#pragma once

#include "lower/declarations.h"
#include "lower/returns.h"

namespace fermata {

class StatementLowerer {
 public:
  StatementLowerer(Context& context, ReturnLowerer& returns, ResultGuards& result_guards)
      : context_(context),
        tokens_(context.tokens),
        returns_(returns),
        jumps_(context),
        declarations_(context, jumps_.all(), result_guards) {}

  void lower_function();

 private:
  TokenIndex at(clang::SourceLocation location) const { return tokens_.index(location); }
  TokenIndex end_of(const clang::Stmt& statement) const {
    return statement_end(tokens_, statement);
  }

  Nodes lower_body(const clang::Stmt& statement, TokenIndex begin);
  Nodes lower_block(const clang::CompoundStmt& block, bool with_last);
  void add_comments(TokenRange text, Nodes& out, bool with_trailing = false);
  void lower(const clang::Stmt& statement, TokenIndex begin, TokenIndex scope_end, Nodes& out);
  void lower_compound(const clang::Stmt& statement, TokenRange text, Nodes& out);
  void keep(const clang::Stmt& statement, TokenRange text, Nodes& out);
  VariableId assigned_scalar(const clang::Expr& expression);
  void note_jumps(const clang::Stmt* statement, Jumps& jumps, bool in_loop, bool in_switch);
  void lower_expression(const clang::Expr& written, Nodes& out);
  void lower_label(const clang::Stmt& statement, TokenIndex begin, TokenIndex scope_end,
                   Nodes& out);
  struct Condition {
    const clang::DeclStmt* declaration;
    const clang::Expr* expression;
    TokenRange text;
  };

  TokenRope lower_condition(const Condition& condition, const TokenRope& type, TokenIndex scope_end,
                            Nodes& out);
  TokenIndex lower_init(const clang::Stmt* init, TokenIndex begin, TokenIndex scope_end,
                        Nodes& out);
  void lower_if(const clang::IfStmt& branch, TokenRange text, Nodes& out);
  void lower_switch(const clang::SwitchStmt& choice, TokenRange text, Nodes& out);
  struct Loop {
    const clang::DeclStmt* declaration;
    const clang::Expr* test;
    TokenRange test_text;
    const clang::Expr* increment;
    const clang::Stmt* body;
    TokenIndex body_begin;
  };

  void add_exit_unless(const TokenRope& test, TokenIndex origin, Nodes& out);
  void add_body_and_label(const clang::Stmt& body, TokenIndex begin, Nodes& out);
  Nodes lower_loop_body(const clang::Stmt& body, TokenIndex begin);
  void lower_loop(const Loop& loop, TokenRange text, Nodes& out);
  void lower_for(const clang::ForStmt& loop, TokenRange text, Nodes& out);
  void lower_do(const clang::DoStmt& loop, TokenRange text, Nodes& out);
  void lower_range_for(const clang::CXXForRangeStmt& loop, TokenRange text, Nodes& out);
  void lower_try(const clang::CXXTryStmt& attempt, Nodes& out);
  Context& context_;
  const Tokens& tokens_;
  ReturnLowerer& returns_;
  JumpLowerer jumps_;
  DeclarationLowerer declarations_;
  std::string* continue_label_ = nullptr;  // the label for `continue`, if the loop's end has moved
};

}  // namespace fermata
