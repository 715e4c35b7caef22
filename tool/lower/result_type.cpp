#include "lower/result_type.h"

#include "diagnostics/table.h"
#include "frontend/walk.h"
#include "lower/expr_builder.h"

namespace fermata {
namespace {

// Whether the expression means the same before the body.
bool can_be_hoisted(const Context& context, const clang::Expr& value) {
  const TokenRange body = context.tokens.range(context.function.getBody()->getSourceRange());
  const TokenRange text = context.range(value);
  std::set<llvm::StringRef> names;
  for (TokenIndex token = text.begin; token < text.end; ++token) {
    if (context.tokens.is(token, tok::identifier)) names.insert(context.tokens.text(token));
  }
  bool possible = !any_evaluated(&value, llvm::IsaPred<clang::LambdaExpr, clang::StmtExpr>) &&
                  !context.function_name_uses.any_in(text);
  Walk walk;
  walk.on_declaration = [&](const clang::Decl& decl) {
    const auto* named = dyn_cast<clang::NamedDecl>(&decl);
    const bool earlier =
        TokenRange{body.begin, text.begin}.contains(context.tokens.index(decl.getLocation()));
    const bool is_using = isa<clang::UsingDirectiveDecl, clang::BaseUsingDecl>(decl);
    if (earlier && named != nullptr &&
        (is_using || (named->getIdentifier() != nullptr && names.count(named->getName()) != 0))) {
      possible = false;
    }
    return possible;
  };
  walk.on_statement = [&](const clang::Stmt& statement) {
    const auto* branch = dyn_cast<clang::IfStmt>(&statement);
    if (branch != nullptr && branch->isConstexpr() &&
        context.tokens.range(branch->getSourceRange()).contains(text.begin)) {
      possible = false;
    }
    return possible;
  };
  walk.over(context.function.getBody());
  return possible;
}

}  // namespace

std::vector<const clang::ReturnStmt*> return_statements(const clang::FunctionDecl& function) {
  std::vector<const clang::ReturnStmt*> found;
  for_each_evaluated(function.getBody(), [&](const clang::Stmt& statement) {
    if (const auto* exit = dyn_cast<clang::ReturnStmt>(&statement)) found.push_back(exit);
    return true;
  });
  return found;
}

bool calls_itself(const Context& context) {
  return llvm::any_of(
      context.instantiations.functions(), [&](const clang::FunctionDecl* instantiation) {
        return llvm::any_of(context.analysis.calls_from(*instantiation), [&](const CallSite* site) {
          return site->callee->getCanonicalDecl() == instantiation->getCanonicalDecl();
        });
      });
}

std::optional<TokenRope> spell_in_place_result(Context& context, const TypePattern& declared,
                                               const clang::Expr& value) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(&strip_implicit_nodes(value));
  const auto* parameter = name != nullptr ? dyn_cast<clang::ParmVarDecl>(name->getDecl()) : nullptr;
  if (!declared.is_decltype_auto() || parameter == nullptr ||
      context.declared_types.count(parameter) == 0 ||
      !context.analysis.is_passed_in_place(*parameter)) {
    return std::nullopt;
  }
  return context.declared_types[parameter];
}

ResultType plan_result_type(Context& context, const TypePattern& declared,
                            const std::shared_ptr<const Edits>& renaming) {
  const std::vector<clang::QualType> types =
      get_types(context.instantiations.functions(),
                [](const clang::FunctionDecl* each) { return lowered_result_type(*each); });
  const auto all = [&](auto holds) { return !types.empty() && llvm::all_of(types, holds); };
  ResultType result;
  result.declared = declared;
  result.is_void = all([](clang::QualType type) { return type->isVoidType(); });
  result.in_register = all(
      [&](clang::QualType type) { return type->isReferenceType() || context.scalar_size({type}); });
  result.is_object = all([](clang::QualType type) { return type->isRecordType(); });
  const auto spell = [&result](const TokenRope& type) {
    result.spelled = result.spelled_with_own_names = type;
    return result;
  };
  if (!declared.is_deduced()) return spell(declared.written());
  if (const auto builtin = context.builtin_type(types)) return spell(*builtin);

  const std::vector<const clang::ReturnStmt*> exits = return_statements(context.function);
  if (llvm::none_of(exits,
                    [](const clang::ReturnStmt* exit) { return exit->getRetValue() != nullptr; })) {
    return spell("void");
  }
  const clang::Expr* first = exits[0]->getRetValue();
  if (first != nullptr && !declared.has_complex_declarator() && can_be_hoisted(context, *first)) {
    // The name alone, since the token may get edited to move the parameter.
    const auto* name = dyn_cast<clang::DeclRefExpr>(&strip_implicit_nodes(*first));
    const bool is_parameter = name != nullptr && isa<clang::ParmVarDecl>(name->getDecl());
    if (const std::optional<TokenRope> type = spell_in_place_result(context, declared, *first))
      return spell(*type);
    const TokenRange text = context.range(*first);
    result.spelled = declared.deduce(TokenRope(text, renaming));
    result.spelled_with_own_names =
        declared.deduce(is_parameter ? TokenRope(context.tokens.text(text)) : TokenRope(text));
    return result;
  }
  if (!declared.has_complex_declarator() && !calls_itself(context)) return result;
  const Spelling before_body(context.function, context.function.getBody()->getSourceRange());
  if (const auto type = before_body.common_type(types)) return spell(*type);
  context.reporter.report(context.function.getLocation(), diag::err_result_type_needed_early,
                          describe_function(context.function));
  return spell("void");
}

}  // namespace fermata
