// Clang's tree as the user wrote it: what is spelled, and what the compiler added around it.
#pragma once

#include <array>

#include "frontend/tokens.h"

namespace fermata {

using Exprs = std::vector<const clang::Expr*>;

// The written expression under the conversions and temporaries that Clang wrapped it in. Those
// are added to `wrappers`, the outermost first.
const clang::Expr& strip_implicit_nodes(const clang::Expr& outer, Exprs* wrappers = nullptr);

// The same for a pattern and its instantiations; for `T x(a, b)`, just the parentheses.
clang::SourceRange written_range(const clang::Expr& core);

// The evaluated operands that are spelled inside a core, with their wrappers.
Exprs written_operands(const clang::Expr& core);

// The call of a constructor or the list behind `T(a)`, `T{a}`, `(a)` or `{a}`, if there is one.
const clang::CXXConstructExpr* find_construction(const clang::Expr& core);
const clang::InitListExpr* find_init_list(const clang::Expr& core);
// That list, or the parenthesized one that initializes an aggregate.
const clang::Expr* get_aggregate_initializer(const clang::Expr& core);
// The same as find_construction, or the constructor call of a new-expression.
const clang::CXXConstructExpr* find_constructor_call(const clang::Expr& core);

// The array behind the std::initializer_list that a constructor takes from braces, or that is
// named before them.
const clang::MaterializeTemporaryExpr* find_list_array(const clang::Expr& core);
bool is_initializer_list(clang::QualType type);
Exprs default_arguments(const clang::Expr& core);
// Whether the braces of a nested list were left out.
bool is_elided(const clang::InitListExpr& nested);
// Whether the node is an initializer in parentheses, which is no expression of its own.
bool is_argument_list(const clang::Expr& core);

// The operand of `= x`, `(x)` or `{x}`.
const clang::Expr* strip_initializer_brackets(const clang::Expr* initializer);

// The variable that an expression names, through parentheses.
const clang::VarDecl* named_variable(const clang::Expr& outer);

// The expressions that a range-based for adds: begin, end, `!=`, `++` and `*`.
std::array<const clang::Expr*, 5> get_range_loop_calls(const clang::CXXForRangeStmt& loop);

// Whether a lambda's parameter can bind to a temporary, and its type can be copied out of the
// parameter list.
bool has_declared_referent(const clang::ParmVarDecl* parameter);

// The token after a statement, its semicolon included.
TokenIndex statement_end(const Tokens& tokens, const clang::Stmt& statement);

}  // namespace fermata
