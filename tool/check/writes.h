// What one statement does to the pointers and views that a variable holds.
#pragma once

#include "check/borrows.h"

namespace fermata {

struct Write {
  std::vector<const clang::Expr*> values;  // what it stores
  MemberPath path;                         // the subobject of those values that was asked for
  bool replaces_contents = false;          // the earlier contents are gone, or no longer known
};

// The effect of `statement`, without its operands, on the subobject of `variable` at `path`.
Write classify_write(const clang::Stmt& statement, const clang::VarDecl& variable,
                     const MemberPath& path);

// Whether the callee can modify the argument at `index`, which it takes by reference.
bool is_mutable_argument(const CallOperands& call, std::size_t index);

}  // namespace fermata
