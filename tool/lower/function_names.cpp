#include "lower/function_names.h"

#include <llvm/ADT/StringExtras.h>

#include "diagnostics/table.h"
#include "frontend/walk.h"
#include "lower/respelling.h"

namespace fermata {
namespace {

std::string spell_name(const Context& context) {
  return string_literal(context.function.getNameAsString());
}

std::string spell_signature(const Context& context) {
  return string_literal(clang::PredefinedExpr::ComputeName(
      clang::PredefinedIdentKind::PrettyFunction, &context.function));
}

// What the builtin yields for the call that begins at `use`.
std::string spell_builtin(Context& context, const clang::SourceLocExpr& builtin, TokenIndex use) {
  if (builtin.getIdentKind() == clang::SourceLocIdentKind::Function)
    return "(+" + spell_name(context) + ")";
  if (builtin.getIdentKind() == clang::SourceLocIdentKind::FuncSig)
    return "(+" + spell_signature(context) + ")";
  std::string& name = context.source_locations[use];
  if (name.empty()) {
    name = context.make_unique_name("location");
    const clang::PresumedLoc location =
        context.ast.getSourceManager().getPresumedLoc(context.tokens.location(use));
    context.leading_declarations.push_back(concat(
        "[[maybe_unused]] static constexpr ", abi("SourceLocationData "), name, "{__FILE__, ",
        TokenRope::literal(spell_signature(context)), ", ", std::to_string(location.getLine()),
        ", ", std::to_string(location.getColumn()), "};"));
    context.function_name_uses.insert(use);
  }
  return "&" + name;
}

class FunctionNameKeeper {
 public:
  explicit FunctionNameKeeper(Context& context) : context_(context), tokens_(context.tokens) {}

  void run() {
    Walk walk;
    walk.on_statement = [&](const clang::Stmt& statement) {
      if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&statement)) {
        for (const clang::Expr* capture : written_operands(*lambda)) walk.over(capture);
        return false;
      }
      if (const auto* name = dyn_cast<clang::PredefinedExpr>(&statement)) {
        edit_predefined_name(*name);
      } else if (const auto* expression = dyn_cast<clang::Expr>(&statement);
                 expression != nullptr && &strip_implicit_nodes(*expression) == expression) {
        edit_expression(*expression);
      }
      return true;
    };
    walk.on_declaration = [this](const clang::Decl& decl) {
      if (const auto* variable = dyn_cast<clang::VarDecl>(&decl)) edit_variable(*variable);
      return !isa<clang::FunctionDecl, clang::RecordDecl>(decl);
    };
    walk.over(context_.function.getBody());
  }

 private:
  void edit_predefined_name(const clang::PredefinedExpr& name) {
    std::string value = spell_name(context_);
    // Programs read the template arguments from it, which only the compiler can spell.
    if (name.getIdentKind() == clang::PredefinedIdentKind::PrettyFunction)
      value = context_.function.isTemplated() ? "__PRETTY_FUNCTION__" : spell_signature(context_);
    std::string& alias = aliases_[value];
    if (alias.empty()) {
      alias = context_.make_unique_name("function");
      context_.leading_declarations.push_back(concat("[[maybe_unused]] static constexpr auto& ",
                                                     alias, " = ", TokenRope::literal(value), ";"));
    }
    context_.edits.replace(context_.range(name), alias);
    context_.function_name_uses.insert(context_.range(name).begin);
  }

  // The default arguments to write after the given ones, if all instantiations agree. Empty if none
  // names the function.
  std::string spell_arguments(const Exprs& calls, TokenIndex use) {
    if (llvm::none_of(calls, [](const clang::Expr* call) { return names_calling_function(*call); }))
      return "";
    const Respeller respeller = make_respeller(context_, use);
    std::set<std::optional<std::string>> texts;
    for (const clang::Expr* call : calls) texts.insert(respeller.spell_omitted_arguments(*call));
    if (texts.size() == 1 && *texts.begin()) return **texts.begin();
    context_.report(use, diag::err_function_name_in_default, &context_.function);
    return "";
  }

  void edit_expression(const clang::Expr& written) {
    const TokenRange range = context_.range(written);
    if (range.empty() || !edited_.insert({range.begin, range.end}).second) return;
    if (const auto* builtin = dyn_cast<clang::SourceLocExpr>(&written)) {
      if (is_function_name(*builtin))
        context_.edits.replace(range,
                               TokenRope::literal(spell_builtin(context_, *builtin, range.begin)));
    }
    const InstantiatedExprs& views = context_.instantiations.of(written);
    Exprs calls;
    Exprs conversions;
    for (const InstantiatedExpr& view : views) {
      calls.push_back(view.core);
      Exprs wrappers;
      strip_implicit_nodes(*view.outer, &wrappers);
      llvm::copy_if(wrappers, std::back_inserter(conversions), [](const clang::Expr* wrapper) {
        return isa<clang::CXXConstructExpr>(wrapper) && names_calling_function(*wrapper);
      });
    }
    if (!calls.empty() && get_current_location_builtin(*calls[0]) != nullptr) {
      const auto text = make_respeller(context_, range.begin).spell(*calls[0]);
      context_.edits.replace(range, TokenRope::literal(text.value_or("")));
      context_.opaque_expressions.insert({range.begin, range.end});
    } else {
      add_arguments(calls, range);
    }
    if (!conversions.empty()) make_conversion_explicit(conversions, views.size(), range);
  }

  void add_arguments(const Exprs& calls, TokenRange range) {
    const std::string arguments = spell_arguments(calls, range.begin);
    const TokenIndex closing = range.end - 1;
    if (arguments.empty()) return;
    const auto is_operator = [](const clang::Expr* call) {
      const auto* overloaded = dyn_cast<clang::CXXOperatorCallExpr>(call);
      return overloaded != nullptr && overloaded->getOperator() != clang::OO_Call;
    };
    if (!tokens_.is(closing, tok::r_paren, tok::r_brace) || llvm::any_of(calls, is_operator))
      return context_.report(range.begin, diag::err_function_name_in_default, &context_.function);
    const bool has_arguments = !tokens_.is(closing - 1, tok::l_paren, tok::l_brace, tok::comma);
    context_.edits.insert_before(closing,
                                 TokenRope::literal((has_arguments ? ", " : "") + arguments));
    context_.given_arguments.insert(closing);
  }

  // `log("text")` becomes `log(Format("text", location))`.
  void make_conversion_explicit(const Exprs& conversions, std::size_t view_count,
                                TokenRange range) {
    const std::string arguments = spell_arguments(conversions, range.begin);
    const auto type = context_.spelling.common_type(get_types(conversions));
    if (!type || conversions.size() != view_count || context_.points.any_in(range))
      return context_.report(range.begin, diag::err_function_name_in_default, &context_.function);
    context_.edits.replace(range, concat(TokenRope::literal(abi("Type<") + *type + ">("), range,
                                         TokenRope::literal(", " + arguments + ")")));
    context_.opaque_expressions.insert({range.begin, range.end});
  }

  // `Timer timer;` becomes `Timer timer(location);`.
  void edit_variable(const clang::VarDecl& written) {
    Exprs constructions;
    for (const clang::VarDecl* instantiation : context_.instantiations.of(written)) {
      const clang::Expr* initializer = instantiation->getInit();
      if (initializer != nullptr && written_range(strip_implicit_nodes(*initializer)).isInvalid())
        constructions.push_back(&strip_implicit_nodes(*initializer));
    }
    const TokenIndex name = tokens_.index(written.getLocation());
    const std::string arguments = spell_arguments(constructions, name);
    if (arguments.empty()) return;
    if (llvm::any_of(constructions,
                     [](const clang::Expr* each) { return each->getType()->isArrayType(); })) {
      return context_.report(name, diag::err_function_name_in_default, &context_.function);
    }
    context_.edits.insert_after(name, TokenRope::literal("(" + arguments + ")"));
    context_.constructor_arguments[&written] = arguments;
  }

  Context& context_;
  const Tokens& tokens_;

  std::set<std::pair<TokenIndex, TokenIndex>> edited_;
  std::map<std::string, std::string> aliases_;  // by their values
};

}  // namespace

Respeller make_respeller(Context& context, TokenIndex use) {
  Respeller respeller(context.tokens, context.spelling);
  if (is_lambda(&context.function)) return respeller;
  respeller.spell_function_name = [&context, use](const clang::SourceLocExpr& builtin) {
    return spell_builtin(context, builtin, use);
  };
  return respeller;
}

void keep_function_names(Context& context) {
  if (!is_lambda(&context.function)) FunctionNameKeeper(context).run();
}

}  // namespace fermata
