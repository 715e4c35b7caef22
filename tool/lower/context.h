// What the stages that lower one function body share.
#pragma once

#include "check/suspend_analysis.h"
#include "frontend/parse.h"
#include "ir/coroutine_body.h"
#include "lower/escapes.h"
#include "lower/instantiation_map.h"
#include "lower/spelling.h"

namespace fermata {

// A set of places in the text, to ask which statements hold one.
class TokenSet {
 public:
  void insert(TokenIndex token) { tokens_.insert(token); }
  void erase(TokenIndex token) { tokens_.erase(token); }
  void erase(TokenRange range) {
    tokens_.erase(tokens_.lower_bound(range.begin), tokens_.lower_bound(range.end));
  }
  [[nodiscard]] bool empty() const { return tokens_.empty(); }
  [[nodiscard]] bool contains(TokenIndex token) const { return tokens_.count(token) != 0; }
  [[nodiscard]] bool any_in(TokenRange range) const {
    const auto first = tokens_.lower_bound(range.begin);
    return first != tokens_.end() && *first < range.end;
  }
  [[nodiscard]] const std::set<TokenIndex>& all() const { return tokens_; }

 private:
  std::set<TokenIndex> tokens_;
};

// What `decltype(name)` gives in the source, for the variables whose lowered declaration differs.
using DeclaredTypes = std::map<const clang::ValueDecl*, TokenRope>;

struct Context {
  Context(const ParsedUnit& parsed, const SuspendAnalysis& unit_analysis,
          const clang::FunctionDecl& written, Edits& unit_edits, DeclaredTypes& unit_declared_types,
          std::string prefix);

  // A name that nothing else has, made from `hint` or else from a number.
  std::string make_unique_name(llvm::StringRef hint = "");
  VariableId add(Variable variable);
  // From here on, the user's references to `decl` are uses of `id`.
  void bind(const clang::ValueDecl& decl, VariableId id);
  void set_declared_type(const clang::ValueDecl& decl, const TokenRope& type);
  // The token that stands for a call in `points`.
  [[nodiscard]] TokenIndex get_point_token(const clang::Expr& call) const;
  // Whether something else of that name is declared in the range, and so may hide it.
  [[nodiscard]] bool is_redeclared(const std::string& name, TokenRange scope) const;
  // Whether the function spells the name only inside `scope`, or as a member.
  [[nodiscard]] bool is_name_unique(const std::string& name, TokenRange scope) const;

  template <class... Arguments>
  void report(TokenIndex token, const Arguments&... arguments) const {
    reporter.report(token < tokens.size() ? tokens.location(token) : function.getLocation(),
                    arguments...);
  }
  [[nodiscard]] TokenRange range(const clang::Expr& expression) const {
    return tokens.range(written_range(strip_implicit_nodes(expression)));
  }
  [[nodiscard]] unsigned line(TokenIndex token) const {
    return token < tokens.size()
               ? ast.getSourceManager().getPresumedLineNumber(tokens.location(token))
               : 0;
  }
  // The size of the types, if they are all scalars that fit a register.
  [[nodiscard]] std::optional<unsigned> scalar_size(
      const std::vector<clang::QualType>& types) const;
  // The bytes of a slot for any of the types, if they are the same for all, and for any compiler.
  [[nodiscard]] std::optional<unsigned> compute_slot_size(
      const std::vector<clang::QualType>& types) const;
  // The types' one name, if that is a keyword or a few.
  [[nodiscard]] std::optional<std::string> builtin_type(
      const std::vector<clang::QualType>& types) const;

  const clang::ASTContext& ast;
  const Tokens& tokens;
  Reporter& reporter;
  const SuspendAnalysis& analysis;
  const clang::FunctionDecl& function;
  Edits& edits;
  InstantiationMap instantiations;
  Escapes escapes;
  Spelling spelling;
  CoroutineBody coroutine;

  // Lowers the statements of a statement expression, with or without the last.
  std::function<Nodes(const clang::CompoundStmt&, bool with_last)> lower_block;
  // Plain functions that a dependent call picks where its lowered form would pick a suspend one.
  std::vector<const clang::FunctionDecl*> competing_overloads;
  TokenSet qualified_members;  // calls of members that have had `this->` put in front
  bool has_bindings = false;   // structured ones

  bool has_jumps = false;    // a goto or a switch
  TokenSet lambdas;          // where each begins
  TokenSet points;           // see get_point_token; for each call that may suspend
  TokenSet unlowered;        // those that no stage has dealt with yet
  TokenSet given_arguments;  // closing parentheses with default arguments written in front
  TokenSet split_points;     // places that make the statements around them be taken apart
  std::map<const clang::ValueDecl*, std::vector<TokenIndex>> references;
  std::map<const clang::ValueDecl*, std::vector<TokenIndex>> captures;  // the explicit ones
  // Each `decltype(name)`, which must continue giving the declared type.
  std::map<const clang::ValueDecl*, std::vector<TokenRange>> declared_type_uses;
  // Each `return name;` of a lambda whose result type is `decltype(auto)`.
  std::map<const clang::ValueDecl*, std::vector<TokenIndex>> declared_type_returns;
  DeclaredTypes& declared_types;  // with those of the enclosing functions
  TokenSet function_name_uses;    // edits that need a declaration inside the function
  // Expressions that an edit encloses, so that their tokens must stay together.
  std::set<std::pair<TokenIndex, TokenIndex>> opaque_expressions;
  // For the variables with no initializer whose constructor's default arguments were written out.
  std::map<const clang::ValueDecl*, std::string> constructor_arguments;
  TokenSet unevaluated_references;
  TokenSet constant_references;  // those that a constant expression evaluates
  // The arguments that the caller must build in its frame; see SuspendAnalysis::is_passed_in_place.
  llvm::DenseSet<const clang::Expr*> in_place_arguments;
  std::string lambda_attributes;  // for each lambda that encloses code of the function
  std::map<TokenIndex, std::string> source_locations;  // the name of the constant for each call
  std::vector<TokenRope> leading_declarations;         // for the start of the function

 private:
  void find_range_loop_calls(const clang::CXXForRangeStmt& loop);
  void find_in_place_arguments(const clang::Expr& call);

  llvm::DenseMap<const clang::Expr*, TokenIndex> range_loop_calls_;  // with the loop's colon

  std::map<std::string, TokenSet> declared_names_;
  llvm::StringMap<TokenRange> identifier_spans_;  // from the first to the last occurrence
  std::set<std::string> names_;
  unsigned next_number_ = 0;
};

template <class Range, class Project>
std::vector<clang::QualType> get_types(const Range& range, Project project) {
  std::vector<clang::QualType> types;
  llvm::transform(range, std::back_inserter(types), project);
  return types;
}

inline std::vector<clang::QualType> get_types(const std::vector<const clang::VarDecl*>& variables) {
  return get_types(variables, [](const clang::VarDecl* variable) { return variable->getType(); });
}

inline std::vector<clang::QualType> get_types(const Exprs& expressions) {
  return get_types(expressions,
                   [](const clang::Expr* expression) { return expression->getType(); });
}

}  // namespace fermata
