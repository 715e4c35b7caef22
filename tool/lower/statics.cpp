#include "lower/statics.h"

#include "check/check.h"
#include "diagnostics/table.h"
#include "frontend/walk.h"
#include "lower/declarator.h"

namespace fermata {
namespace {

bool is_in_generic_lambda(const clang::Decl& decl, const clang::FunctionDecl& outermost) {
  for (const clang::DeclContext* scope = decl.getDeclContext(); scope != &outermost;
       scope = scope->getParent()) {
    const auto* closure = dyn_cast<clang::CXXRecordDecl>(scope);
    if (closure != nullptr && closure->isGenericLambda()) return true;
  }
  return false;
}

void share(Context& context, const clang::DeclStmt& statement, std::vector<TokenRope>& tags) {
  const Tokens& tokens = context.tokens;
  const TokenRange text{tokens.with_leading_attributes(tokens.index(statement.getBeginLoc())),
                        statement_end(tokens, statement)};
  const auto is_plain_variable = [](const clang::Decl* decl) {
    return decl->getKind() == clang::Decl::Var;
  };
  if (!llvm::all_of(statement.decls(), is_plain_variable) ||
      is_in_generic_lambda(**statement.decl_begin(), context.function)) {
    return context.report(
        text.begin, diag::err_static_not_shareable,
        cast<clang::VarDecl>(*llvm::find_if(statement.decls(), has_static_state)));
  }
  TokenIndex next =
      declarator_begin(tokens, text.begin, tokens.index((*statement.decl_begin())->getLocation()));
  const TokenRange specifiers{text.begin, next};
  std::vector<TokenRope> declarations;
  for (const clang::Decl* decl : statement.decls()) {
    const auto& variable = cast<clang::VarDecl>(*decl);
    const TokenRange declarator = find_declarator(tokens, variable, {next, text.end - 1});
    next = declarator.end + 1;
    const std::string name = variable.getNameAsString();
    const std::string tag = "fermata_static_" + std::to_string(tags.size() + 1);
    const bool per_thread = variable.getTLSKind() != clang::VarDecl::TLS_None;
    const std::string inner = context.make_unique_name(name);
    auto renaming = std::make_shared<Edits>();
    renaming->replace(TokenRange::single(tokens.index(variable.getLocation())), inner);
    for (const TokenIndex reference : context.references[&variable])
      renaming->replace(TokenRange::single(reference), inner);
    tags.emplace_back("struct " + tag + ";");
    declarations.push_back(
        concat("[[maybe_unused]] ", per_thread ? "thread_local" : "static", " auto& ", name, " = ",
               abi("shared_static<"), tag, per_thread ? ", true" : "", ">([&]() -> auto& { ",
               specifiers, " ", TokenRope(declarator, renaming), "; return ", inner, "; });"));
    if (!variable.getType()->isReferenceType())
      context.set_declared_type(variable, abi("Unref<decltype(") + name + ")>");
  }
  context.edits.replace(text, join(declarations, " "));
}

}  // namespace

bool is_header_template(const Context& context) {
  return context.function.isDependentContext() &&
         !context.ast.getSourceManager().isInMainFile(context.function.getLocation());
}

std::vector<TokenRope> share_statics(Context& context) {
  std::vector<TokenRope> tags;
  const auto is_visible = [](const clang::FunctionDecl* each) {
    return each->isExternallyVisible();
  };
  if (!is_header_template(context) || llvm::none_of(context.instantiations.functions(), is_visible))
    return tags;
  Walk walk;
  walk.on_statement = [&](const clang::Stmt& statement) {
    const auto* declaration = dyn_cast<clang::DeclStmt>(&statement);
    if (declaration != nullptr && llvm::any_of(declaration->decls(), has_static_state))
      share(context, *declaration, tags);
    return true;
  };
  walk.over(context.function.getBody());
  return tags;
}

}  // namespace fermata
