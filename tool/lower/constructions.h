// Calls of suspend constructors. See runtime/include/fermata/abi/construction.hpp.
#pragma once

#include "lower/expr_builder.h"

namespace fermata {

// The constructor calls in the body that have an argument list of their own, or that initialize a
// variable or a new-expression's object by default. Only those can be lowered.
llvm::DenseSet<const clang::Expr*> find_written_constructions(const Tokens& tokens,
                                                              const clang::FunctionDecl& function);

bool is_suspend_construction(const Context& context, const clang::Expr& core);
bool has_suspend_construction(const Context& context, const InstantiatedExprs& views);

// `text` describes the call.
void describe_construction(ExprNode& expr, const Context& context, const InstantiatedExprs& views,
                           TokenRange text);

// The lowered constructor takes `const T name` as `T&& name`. Adds the `const` to each use.
void restore_const_parameter(Context& context, const clang::ParmVarDecl& parameter,
                             Edits& initializer_edits);

}  // namespace fermata
