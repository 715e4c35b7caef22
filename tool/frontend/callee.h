// Questions about the function that a call has picked.
#pragma once

#include "frontend/clang.h"

namespace fermata {

bool is_lambda(const clang::FunctionDecl* function);

// For diagnostics: "lambda", "function 'f'", "constructor of 'T'" or "destructor of 'T'".
std::string describe_function(const clang::FunctionDecl& function);

// The nearest function around a lambda that is no lambda itself; null if there is none.
const clang::FunctionDecl* named_function_around(const clang::FunctionDecl& lambda);

// Whether code outside that function could name the lambda's type.
bool may_leave_function(const clang::FunctionDecl& lambda);

// The first declaration of the template that the function was instantiated from; else its own.
const clang::FunctionDecl& get_first_written_declaration(const clang::FunctionDecl& function);

// Null for a declaration that is in no namespace.
const clang::NamespaceDecl* find_outermost_namespace(const clang::Decl* decl);

// Whether it is declared in the namespace fermata, or in one inside that.
bool is_in_runtime(const clang::Decl* decl);

// These take a call or a construction. The callee of an indirect call is null.
const clang::FunctionDecl* get_callee(const clang::Expr& call);
llvm::ArrayRef<const clang::Expr*> get_arguments(const clang::Expr& call);

// Whether it is an overloaded operator that is spelled other than with `()`.
bool is_operator_syntax(const clang::Expr& call);

// What identifies a call in the source: its operator, or else its closing parenthesis.
clang::SourceLocation get_call_location(const clang::Expr& call);

// The class in which the callee was looked up; null for a free function.
const clang::CXXRecordDecl* class_searched(const clang::CallExpr& call);

// Whether a template that takes `A&&` could pass the argument on unchanged.
bool can_be_forwarded(const clang::Expr* argument);

// Whether a template could deduce the parameters from the callee's address.
bool has_single_signature(const clang::CallExpr& call);

}  // namespace fermata
