// Finds the local objects that a value refers to, as far as one function and its lambdas show.
//
// Each result is a fact on some path. What cannot be followed, such as the result of a user's
// function, gives no result.
#pragma once

#include "check/function_index.h"
#include "check/library.h"

namespace fermata {

// The members that lead from an object to a subobject. Elements of arrays and containers add
// nothing; a null entry is a subobject that is not known.
using MemberPath = std::vector<const clang::FieldDecl*>;

// An object that is referred to.
struct Borrow {
  const clang::VarDecl* variable = nullptr;  // for a temporary, the one that extends it, if any
  const clang::MaterializeTemporaryExpr* temporary = nullptr;
  const clang::Expr* use = nullptr;  // the expression that names the object
  const clang::LambdaExpr* holder =
      nullptr;  // the closure, if the object is its copy of `variable`
  MemberPath path;
  bool is_on_heap = false;                        // it lies in memory that the variable owns
  const clang::LambdaCapture* capture = nullptr;  // the outermost one that leads to the object
};
using Borrows = std::vector<Borrow>;

class BorrowAnalysis {
 public:
  explicit BorrowAnalysis(FunctionIndex& index) : index_(index) {}

  // The objects that contain or own what `glvalue` designates.
  Borrows find_storage(const clang::Expr& glvalue);
  // The objects that the value of `expression`, or its subobject at `path`, refers to.
  Borrows find_referents(const clang::Expr& expression, const MemberPath& path = {});
  // Whether the function may give the memory of `borrow` to another owner, which then keeps it.
  bool may_change_owner(const Borrow& borrow);

 private:
  Borrows find_named_storage(const clang::DeclRefExpr& name);
  Borrows find_call_storage(const clang::CallExpr& expression);
  Borrows find_owned_storage(const CallOperands& call);
  Borrows find_viewed_storage(const clang::Expr& range);
  Borrows find_base_storage(const clang::Expr& base);

  Borrows find_contents(const Borrows& objects, const MemberPath& path);
  Borrows find_variable_contents(const clang::VarDecl& variable, const clang::Expr& use,
                                 const MemberPath& path);
  Borrows find_captured(const clang::LambdaExpr& lambda);
  Borrows find_in_list(const clang::Expr& list, llvm::ArrayRef<const clang::Expr*> elements,
                       const MemberPath& path);
  Borrows find_in_member(const clang::FieldDecl& field, const clang::Expr& initializer,
                         const MemberPath& path);
  Borrows find_in_construction(const clang::CXXConstructExpr& construction, const MemberPath& path);
  Borrows find_in_result(const clang::CallExpr& expression, const MemberPath& path);
  Borrows find_in_view_result(const CallOperands& call, clang::QualType type);
  Borrows find_in_arguments(llvm::ArrayRef<const clang::Expr*> arguments);

  // Memoized, which also ends the recursion in `pointer = pointer + 1`. Null `path`: storage.
  Borrows follow_definition(const clang::Expr& value, const MemberPath* path);
  std::vector<const clang::Expr*> find_initializers(const clang::VarDecl& variable) const;

  FunctionIndex& index_;
  std::map<std::pair<const clang::Expr*, std::optional<MemberPath>>, Borrows> definitions_;
};

}  // namespace fermata
