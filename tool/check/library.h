// What the checks know of the types and functions of the standard library and the runtime.
#pragma once

#include "frontend/callee.h"

namespace fermata {

using Names = std::initializer_list<llvm::StringRef>;

bool has_name(const clang::NamedDecl* decl, Names names);
// At any depth of namespaces and classes.
bool is_in_standard_library(const clang::Decl* decl);

// A pointer, an iterator, or a class such as std::string_view, std::span and
// std::reference_wrapper.
bool is_view(clang::QualType type);
// A standard container, std::unique_ptr, std::optional or std::variant. Not std::shared_ptr.
bool is_owner(clang::QualType type);
// A flow, a sequence or a type-erased callable: it keeps the callables that it is made from.
bool stores_callables(clang::QualType type);
// Whether a value of the type can refer to another object.
bool can_borrow(clang::QualType type);
// Whether `container` is a standard class template with `element` among its arguments.
bool has_element_type(clang::QualType container, clang::QualType element);

// A call, with the object of a member function or member operator set apart.
struct CallOperands {
  explicit CallOperands(const clang::CallExpr& call);

  const clang::FunctionDecl* callee;    // null for an indirect call
  const clang::Expr* object = nullptr;  // a pointer for `->`
  clang::QualType object_type;          // before any conversion to a base
  llvm::ArrayRef<const clang::Expr*> arguments;
};

}  // namespace fermata
