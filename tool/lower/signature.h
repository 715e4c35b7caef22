// The declaration of a suspend function or lambda: as it is lowered, and as it is kept for
// unevaluated calls.
#pragma once

#include "check/suspend_analysis.h"
#include "frontend/parse.h"
#include "lower/declarator.h"

namespace fermata {

struct Parameter {
  const clang::ParmVarDecl* decl;
  std::string name;        // the user's; may be empty
  std::string outer_name;  // in the lowered declaration, if it is passed by value
  bool is_passed_in_place = false;
};

struct Wrapping {
  std::string before;
  std::string after;
};

class Signature {
 public:
  // `previous` is the declarator before this one in the same declaration, if there is one.
  Signature(const ParsedUnit& unit, const SuspendAnalysis& analysis,
            const WrittenFunction& function, const std::string& prefix, const Signature* previous);

  [[nodiscard]] const clang::FunctionDecl& get_function() const { return function_; }
  [[nodiscard]] const TypePattern& result() const { return result_; }
  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
  [[nodiscard]] TokenRange whole() const { return whole_; }
  [[nodiscard]] TokenRange body() const { return body_; }
  [[nodiscard]] bool is_followed_by_declarator() const { return followed_; }

  // Gives a by-value parameter its outer name, in the declaration and in `uses`.
  void rename_parameter(const Parameter& parameter, llvm::ArrayRef<TokenIndex> uses);
  [[nodiscard]] const std::shared_ptr<Edits>& renaming() const { return lowered_edits_; }
  [[nodiscard]] TokenRope exception_specification() const { return {exceptions_, lowered_edits_}; }

  // Each without its body or semicolon.
  [[nodiscard]] TokenRope lowered(bool is_always_inlined = false) const;
  [[nodiscard]] TokenRope kept(bool has_body, bool has_defaults = true) const;
  // For a plain function: makes a lowered call ill-formed where the plain call would pick this.
  [[nodiscard]] TokenRope spell_deleted_overload() const;
  // For a constructor: an overload that tells its parameter types; see abi::ConstructorParameters.
  [[nodiscard]] TokenRope spell_parameter_query() const;
  // An unevaluated call of the lowered function from the kept one.
  [[nodiscard]] TokenRope forwarding_call() const;

  // A lambda keeps its place in its expression, so its parts are edited one by one.
  void edit_lambda(Edits& edits, const TokenRope& body, const TokenRope& recursive_result,
                   const Wrapping& around) const;

 private:
  void find_parameters();
  void declare_as_reference(const clang::ParmVarDecl& parameter);
  void find_suffix(TokenIndex from);
  void find_declaration(const Signature* previous);
  void find_initializers();
  void find_lambda();
  void remove_virtual(Edits& edits) const;
  void allow_unused_parameters(Edits& edits) const;

  void remove_defaults(Edits& edits) const;
  void name_for_forwarding(Edits& edits) const;
  [[nodiscard]] TokenRope spell_template_arguments() const;
  [[nodiscard]] TokenRope spell_head_separator() const;
  [[nodiscard]] TokenRope lowered_result() const;
  [[nodiscard]] std::string forwarded_name(const clang::NamedDecl& decl, std::size_t index,
                                           const char* kind) const;

  // In lambdas.cpp.
  [[nodiscard]] TokenRope spell_lambda_head(const TokenRope& result) const;
  [[nodiscard]] TokenRope spell_signature_lambda() const;
  [[nodiscard]] TokenRope spell_forwarding_lambda() const;
  [[nodiscard]] std::vector<TokenRope> spell_reference_parameters() const;
  [[nodiscard]] TokenRope open_closure_wrapper(const TokenRope& result) const;
  [[nodiscard]] Wrapping isolate_lambda_numbering() const;

  const ParsedUnit& unit_;
  const SuspendAnalysis& analysis_;
  const Tokens& tokens_;
  const clang::FunctionDecl& function_;
  const clang::LambdaExpr* lambda_;
  std::string prefix_;

  TokenRange whole_;
  TokenRange head_;        // `template <...>`
  TokenRange specifiers_;  // with the attributes in front
  TokenRange declarator_;  // from after the specifiers to the body or semicolon
  TokenRange name_;
  TokenRange core_;  // from the name to the end of the function's own qualifiers
  TokenRange parentheses_;
  TokenRange exceptions_;
  TokenRange trailing_;      // the type behind `->`
  TokenRange rest_;          // `override`, `requires`, `= 0`
  TokenRange initializers_;  // of a constructor, with the colon
  TokenRange body_;
  bool followed_ = false;
  TypePattern result_;
  std::vector<Parameter> parameters_;
  std::shared_ptr<Edits> lowered_edits_ = std::make_shared<Edits>();
};

// Removes the attributes of these names.
void remove_attributes(const Tokens& tokens, TokenRange range,
                       llvm::ArrayRef<llvm::StringRef> names, Edits& edits);

}  // namespace fermata
