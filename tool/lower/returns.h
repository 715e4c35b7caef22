// Return statements, and the calls that may take over their function's continuation.
#pragma once

#include "lower/full_expression.h"
#include "lower/result_type.h"

namespace fermata {

// The variables that are built in the caller's slot, each with the name of its guard.
using ResultGuards = std::map<const clang::Decl*, std::string>;

class ReturnLowerer {
 public:
  // `type_name` names the result type inside the body.
  ReturnLowerer(Context& context, const ResultType& result, TokenRope type_name);

  // Takes the tail calls out of the suspension points.
  void find_tail_calls();
  [[nodiscard]] bool is_tail_call(const clang::Stmt& statement) const {
    return tail_calls_.count(&statement) != 0;
  }
  // The variables that compilers would build in the caller's slot. Their guards have no names yet.
  [[nodiscard]] ResultGuards find_result_variables() const;

  // Comes before the variables are lowered, whose declared types a return statement may need.
  void ask_for_declared_types();
  // Makes `return x;` and `throw x;` move as they did: for all variables, or parameters only.
  void keep_implicit_moves(bool locals_too);
  // Edits the return statements that need not be taken apart.
  void edit_in_place(bool has_frame, const ResultGuards& result_guards);
  void lower(const clang::ReturnStmt& statement, Nodes& out);
  // The first statement of each handler; empty if no destructor can throw after a return statement
  // has constructed the result.
  [[nodiscard]] const TokenRope& get_handler_prologue() const { return handler_prologue_; }
  // What stands for the closing brace; empty if it cannot be reached.
  [[nodiscard]] TokenRope fall_off(bool has_frame) const;

 private:
  bool find_tail_calls(const clang::Stmt* statement, bool safe, bool is_last);
  void consider_tail_call(const clang::Stmt& statement, const clang::Expr& value);
  [[nodiscard]] bool must_outlive_call(const clang::VarDecl& written) const;
  [[nodiscard]] TokenRope tail_call(const clang::Expr& value, bool has_frame);
  [[nodiscard]] TokenRope finish(const TokenRope& value, bool has_frame) const;
  [[nodiscard]] bool is_sometimes_reference(const clang::VarDecl& variable) const;
  [[nodiscard]] bool is_discarded(const clang::ReturnStmt& exit) const;
  void keep_move(const clang::Expr* operand, bool is_return, bool locals_too);
  [[nodiscard]] TokenRope spell_returned_variable_type(const clang::Expr& value) const;
  TokenRope spell_deduced_type_record(FullExpression& expression, ExprNode& expr,
                                      const clang::Expr& value);

  Context& context_;
  const ResultType& result_;
  TokenRope type_name_;
  // Before release 10, GCC binds a reference to `condition ? lvalue : throw error` only in a return
  // statement.
  bool has_throw_operand_;
  TokenRope handler_prologue_;
  std::map<const clang::Stmt*, const clang::Expr*> tail_calls_;
};

}  // namespace fermata
