// Finds the suspend functions of a translation unit, and every use of one.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/MapVector.h>

#include "frontend/callee.h"

namespace fermata {

// What an expression is part of.
enum class EvaluationContext : std::uint8_t {
  body,
  unevaluated,
  default_argument,
  member_initializer,
  constructor_initializer,
  static_initializer,
  exempt,  // inside the runtime's branch for plain callables
};

struct CallSite {
  const clang::Expr* call;  // or a construction
  const clang::FunctionDecl* callee;
  const clang::FunctionDecl* caller;  // null outside any function
  EvaluationContext context;
};

// A declaration or lambda as the user wrote it, which may be a template.
struct WrittenFunction {
  const clang::FunctionDecl* decl;
  const clang::LambdaExpr* lambda;
  // A template with no attribute. It stays as it is, and gets a lowered copy.
  bool is_inferred = false;
};

// A function that is named other than to call it.
struct FunctionReference {
  const clang::Expr* name;
  const clang::FunctionDecl* function;
  bool is_unevaluated = false;
};

// The name of a suspend function that a Function, CopyableFunction or FunctionPointer is made from.
struct WrappedName {
  const clang::DeclRefExpr* name;
  const clang::CXXRecordDecl* wrapper;
};

// The suspend function's name in `f`, `&f` or `&T::f`; null for any other expression.
const clang::DeclRefExpr* find_suspend_name(const clang::Expr* value);

class SuspendAnalysis {
 public:
  explicit SuspendAnalysis(const clang::ASTContext& context);

  // For a function that is not a template's pattern; lambdas are inferred.
  [[nodiscard]] bool suspends(const clang::FunctionDecl& function) const;
  // Whether lowered code calls its lowered form, though this instantiation may be plain.
  [[nodiscard]] bool is_called_lowered(const clang::FunctionDecl& function) const {
    return suspends(function) || copied_instantiations_.contains(&function);
  }
  // Whether its declaration, or that of its template, has a lowered one beside it.
  [[nodiscard]] bool has_lowered_declaration(const clang::FunctionDecl& function) const;
  [[nodiscard]] bool has_inferred_template(clang::DeclarationName name) const {
    return inferred_names_.contains(name);
  }
  // Whether it has no attribute, and needs none to call a suspend function.
  [[nodiscard]] bool is_inferable(const clang::FunctionDecl& function) const;
  // By its own attribute, or one that it inherits.
  [[nodiscard]] static bool is_declared_suspend(const clang::FunctionDecl& function);
  // Whether any instantiation of this lambda's call operator suspends.
  [[nodiscard]] bool lambda_ever_suspends(const clang::CXXRecordDecl& closure) const;
  [[nodiscard]] bool has_free_suspend_function(clang::DeclarationName name) const {
    return free_function_names_.contains(name);
  }
  // Whether it is generic or has default arguments, and forwarding its arguments would change a
  // call: a class derives from it, a call has template arguments, or an argument is braced or a
  // null constant.
  [[nodiscard]] bool needs_exact_signature(const clang::CXXRecordDecl& closure) const;
  // Whether its declared signature cannot be deduced from that of the lowered closure.
  [[nodiscard]] bool has_forwarding_wrapper(const clang::CXXRecordDecl& closure) const;
  // Whether the caller builds this by-value parameter in its own frame, because a move would copy
  // it in some instantiation.
  [[nodiscard]] bool is_passed_in_place(const clang::ParmVarDecl& parameter) const;
  // Whether its lowered form is an overload of operator(), which a using-declaration can bring into
  // a derived class.
  [[nodiscard]] bool has_overloaded_call(const clang::CXXRecordDecl& closure) const {
    return inherited_closures_.contains(closure.getLocation()) || needs_exact_signature(closure);
  }
  // Whether plain code calls the lambda as it is written, because it cannot move the result.
  [[nodiscard]] bool keeps_original_lambda(const clang::CXXRecordDecl& closure) const {
    return unmodified_closures_.contains(closure.getLocation());
  }
  // Whether another file may share an instantiation of this lambda and not lower it.
  [[nodiscard]] bool is_shared_between_files(const clang::CXXRecordDecl& closure) const;
  // The lambda itself, or what each instantiation of the templates around it makes of it.
  [[nodiscard]] std::vector<const clang::LambdaExpr*> get_lambda_instantiations(
      const clang::CXXRecordDecl& closure) const {
    return lambda_instantiations_.lookup(closure.getLocation());
  }
  // The calls of plain instantiations of suspend lambdas that stay as they are written.
  [[nodiscard]] const std::vector<CallSite>& get_plain_lambda_calls() const {
    return plain_lambda_calls_;
  }
  // The suspend functions and lambdas that are not templates or in one, and the instantiations.
  [[nodiscard]] const std::vector<const clang::FunctionDecl*>& get_lowering_candidates() const {
    return candidates_;
  }
  // Those outside templates, and the instantiations of the others.
  [[nodiscard]] const std::vector<const clang::UsingDecl*>& get_using_declarations() const {
    return using_declarations_;
  }
  // Whether `std::` or `fermata::` may mean something else in some scope.
  [[nodiscard]] bool hides_namespaces() const { return hides_namespaces_; }
  // The call that makes a lambda or an instantiation suspend, if it has no attribute.
  [[nodiscard]] const CallSite* reason(const clang::FunctionDecl& lambda) const;

  // The bodies that were made from a written one: its instantiations, or else itself.
  [[nodiscard]] std::vector<const clang::FunctionDecl*> instantiations(
      const clang::FunctionDecl& written) const;
  // The members that were made from a member of a class template.
  [[nodiscard]] std::vector<const clang::CXXMethodDecl*> get_virtual_instantiations(
      const clang::FunctionDecl& written) const;

  // What must be lowered, in the order of the text.
  [[nodiscard]] const std::vector<WrittenFunction>& functions() const { return functions_; }
  [[nodiscard]] const std::vector<CallSite>& suspend_calls() const { return calls_; }
  [[nodiscard]] std::vector<const CallSite*> calls_from(const clang::FunctionDecl& caller) const {
    return calls_by_caller_.lookup(&caller);
  }
  [[nodiscard]] const std::vector<FunctionReference>& references() const { return references_; }
  [[nodiscard]] auto get_wrapped_names() const { return llvm::make_second_range(wrapped_names_); }
  // Those that are written with [[fermata::no_suspend]] or [[fermata::blocking]].
  [[nodiscard]] const std::vector<const clang::Decl*>& get_marked_declarations() const {
    return marked_declarations_;
  }
  [[nodiscard]] const std::vector<const clang::FunctionDecl*>& explicit_instantiations() const {
    return explicit_instantiations_;
  }
  // The first use of an instantiation, and the function that holds it.
  [[nodiscard]] std::pair<const clang::FunctionDecl*, clang::SourceLocation> first_use(
      const clang::FunctionDecl& instantiation) const;

 private:
  class Visitor;

  // In inference.cpp.
  void infer_suspend_functions();
  void select_copied_instantiations();
  [[nodiscard]] bool must_pass_in_place(const clang::ParmVarDecl& parameter,
                                        const clang::FunctionDecl& function) const;
  void find_in_place_parameters();
  void add_wrapped_names(const clang::CXXConstructExpr& construction, bool is_in_instantiation);
  void add_wrapped_name(const clang::DeclRefExpr& variable, bool is_in_instantiation);
  void remove_unwrappable_names();
  void find_plain_lambda_calls();
  [[nodiscard]] bool can_copy_lambda(const clang::CXXRecordDecl& closure) const;
  [[nodiscard]] bool must_lower(const WrittenFunction& function) const;

  template <class T>
  using ByLocation = llvm::DenseMap<clang::SourceLocation, std::vector<const T*>>;

  std::vector<WrittenFunction> functions_;
  std::vector<CallSite> calls_;
  std::vector<const clang::FunctionDecl*> candidates_;  // suspend functions, and all lambdas
  llvm::DenseMap<const clang::FunctionDecl*, std::vector<const CallSite*>> calls_by_caller_;
  std::vector<FunctionReference> references_;
  std::vector<const clang::FunctionDecl*> explicit_instantiations_;
  llvm::DenseSet<clang::DeclarationName> free_function_names_;
  std::vector<const clang::Decl*> marked_declarations_;
  llvm::MapVector<clang::SourceLocation, WrappedName> wrapped_names_;
  ByLocation<clang::FunctionDecl> instantiations_by_body_;
  ByLocation<clang::CXXMethodDecl> virtual_instantiations_;
  ByLocation<clang::LambdaExpr> lambda_instantiations_;
  std::vector<CallSite> plain_lambda_calls_;
  llvm::DenseMap<const clang::FunctionDecl*, CallSite> inferred_functions_;  // with the reason
  llvm::DenseSet<const clang::FunctionDecl*> addressed_instantiations_;
  // The instantiations of templates with no attribute that a lowered copy must serve.
  llvm::DenseSet<const clang::FunctionDecl*> copied_instantiations_;
  llvm::DenseSet<clang::SourceLocation> inferred_templates_;  // by their first declarations
  llvm::DenseSet<clang::DeclarationName> inferred_names_;
  // Where each specialization is named as a friend, as in `friend void swap<>(T&, T&);`.
  llvm::DenseMap<const clang::Decl*, std::vector<clang::SourceLocation>> friend_locations_;
  llvm::DenseSet<clang::SourceLocation> suspend_closures_;
  llvm::DenseSet<clang::SourceLocation> inherited_closures_;
  llvm::DenseSet<clang::SourceLocation> unmodified_closures_;
  llvm::DenseSet<clang::SourceLocation> unforwardable_closures_;
  std::vector<const clang::UsingDecl*> using_declarations_;
  llvm::DenseSet<clang::SourceLocation> in_place_parameters_;
  bool hides_namespaces_ = false;
  llvm::DenseMap<const clang::FunctionDecl*,
                 std::pair<const clang::FunctionDecl*, clang::SourceLocation>>
      first_uses_;
};

}  // namespace fermata
