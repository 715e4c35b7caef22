// Visits what the user wrote under a node, types and nested declarations included.
#pragma once

#include "frontend/clang.h"

namespace fermata {

// Each callback returns whether to look inside the node.
struct Walk {
  std::function<bool(const clang::Stmt&)> on_statement;
  std::function<bool(const clang::Decl&)> on_declaration;
  std::function<bool(clang::TypeLoc)> on_type;

  void over(const clang::Stmt* statement) const;
  void over(clang::TypeLoc type) const;
};

// Whether the node's operands are never evaluated, as those of `sizeof`.
bool is_unevaluated(const clang::Stmt& statement);

// The only operand of `_Generic` or `__builtin_choose_expr` that is evaluated; else null.
const clang::Expr* get_selected_operand(const clang::Stmt& statement);

// Calls `visit` for the node and all that the same function evaluates under it: the captures of
// a lambda, but not its body. `visit` returns whether to look inside.
void for_each_evaluated(const clang::Stmt* statement,
                        const std::function<bool(const clang::Stmt&)>& visit);

bool any_evaluated(const clang::Stmt* statement,
                   const std::function<bool(const clang::Stmt&)>& matches);

}  // namespace fermata
