// Local variables with a suspension point in their scope.
//
//   int n = 1;          int n; n = 1;                       a jump may pass this
//   Thing t(x);         Local<Thing> slot; auto& t = *slot; slot.built(::new (slot.place())
//   Thing(x)); Thing& r = f();     Local<Thing&> slot; slot.set(f()); Thing& r = slot.take(); const
//   int k = 3;    as it is, and run again on every resume
#pragma once

#include "lower/declarator.h"
#include "lower/full_expression.h"
#include "lower/jumps.h"
#include "lower/returns.h"

namespace fermata {

// A resume assigns a scalar that is not in the frame, so its declaration has no `const`. Edits the
// uses that could tell; false, with no edits, if some cannot be edited.
bool keep_const_qualifier(Context& context, const clang::VarDecl& written);

class DeclarationLowerer {
 public:
  // Builds the variables in `result_guards` as the result, and names their guards there.
  DeclarationLowerer(Context& context, std::vector<Jump>& jumps, ResultGuards& result_guards)
      : context_(context), jumps_(jumps), result_guards_(result_guards) {}

  // `text` excludes the semicolon. False if the statement can stay as it is.
  bool lower(const clang::DeclStmt& statement, TokenRange text, TokenIndex scope_end, Nodes& out);

  // The body may continue in a thread that has not yet initialized the thread-locals of a
  // statement.
  bool must_run_again(const clang::DeclStmt& statement, TokenIndex scope_end) const;

  struct Iterators {
    TokenRope begin;
    TokenRope end;
  };
  Iterators lower_range(const clang::CXXForRangeStmt& loop, Nodes& out);
  void lower_loop_variable(const clang::CXXForRangeStmt& loop, TokenRange text,
                           const TokenRope& iterator, TokenIndex scope_end, Nodes& out);
  // Gives the handler's new parameter declaration.
  TokenRope lower_caught(const clang::VarDecl& caught, TokenRange text, Nodes& out);

 private:
  struct Local {
    std::string name;
    TokenIndex origin = no_token;
    const clang::ValueDecl* decl = nullptr;  // what the user's references refer to
    std::vector<const clang::VarDecl*> instantiations;
    TypePattern type;
    TokenRope declaration;  // as the user wrote it, without the initializer
    TokenIndex scope_end = no_token;
    bool is_reference = false;
    bool is_pinned = false;
    bool hides_its_type = false;  // as in `item item;`
    bool has_suffix = false;      // part of its type stands after its name
    bool must_not_throw = false;  // the copy of an exception

    const clang::Expr* initializer = nullptr;
    TokenRange initializer_text;  // without `=`
    TokenRope synthesized_initializer;
    TokenRope synthesized_operand;  // of the call in it
    bool is_direct = false;
    std::optional<ExtendedSlots> extended;
    std::string
        closure_factory;  // of the closure that initializes it, if all lengths of a pack share that
  };

  Local describe(const clang::VarDecl& variable, const TokenList& type_specifiers,
                 const TokenRope& specifiers, TokenRange declarator);
  Local hidden(llvm::StringRef hint, TokenIndex origin,
               std::vector<const clang::VarDecl*> instantiations, bool is_reference);
  TokenRope unknown_bound(const Local& local);
  void apply_type_attributes(Local& local, Nodes& out);
  [[nodiscard]] bool is_result(const clang::Decl* decl) const {
    return result_guards_.count(decl) != 0;
  }

  [[nodiscard]] bool has_unique_name(const Local& local) const {
    return context_.is_name_unique(local.name, {local.origin, local.scope_end});
  }
  void declare(Local& local, Nodes& out);
  void declare_constant(const Local& local, const TokenRope& declaration, Nodes& out);
  VariableId declare_reference(Local& local, Nodes& out);
  VariableId declare_object(Local& local, Nodes& out);
  void declare_bindings(const clang::DecompositionDecl& written, const Local& whole, Nodes& out);
  Variable plan_object(const Local& local, Target& target, bool is_bypassed);
  void name_object(const Local& local, VariableId id, TokenRope type,
                   const std::function<void(Node)>& add);
  TokenRope deduce(const Local& local, const TokenRope& initializer, Form form,
                   const TokenRope& first_element, const std::function<void(Node)>& add);
  bool divert_jumps(const Local& local, Nodes& out);
  void keep_declared_type(const clang::ValueDecl* decl, const TokenRope& type,
                          const std::function<void(Node)>& add);

  bool share_extended(Local& local, Nodes& out);
  ExprNode build_initializer(const Local& local);
  void initialize(const Local& local, const Target& target, Nodes& out);

  Context& context_;
  std::vector<Jump>& jumps_;
  ResultGuards& result_guards_;
  std::shared_ptr<const Edits> type_overlay_;  // names a type that the statement defines
};

}  // namespace fermata
