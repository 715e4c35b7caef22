#include "lower/respelling.h"

#include <llvm/ADT/StringExtras.h>

#include "frontend/walk.h"

namespace fermata {
namespace {

using Text = std::optional<std::string>;

// Whether the function's scope gets another declaration of its name after `use`.
bool has_later_overload(const clang::FunctionDecl& function, clang::SourceLocation use) {
  const clang::SourceManager& sources = function.getASTContext().getSourceManager();
  return !function.isCXXClassMember() &&
         llvm::any_of(function.getDeclContext()->getRedeclContext()->lookup(function.getDeclName()),
                      [&](const clang::NamedDecl* overload) {
                        const clang::SourceLocation first =
                            overload->getCanonicalDecl()->getLocation();
                        return first.isValid() && sources.isBeforeInTranslationUnit(use, first);
                      });
}

bool is_found_by_arguments(const clang::CXXOperatorCallExpr& call) {
  const clang::DeclContext* scope = call.getDirectCallee()->getEnclosingNamespaceContext();
  return llvm::any_of(call.arguments(), [&](const clang::Expr* argument) {
    const clang::TagDecl* tag = argument->getType()->getAsTagDecl();
    return tag != nullptr && scope->InEnclosingNamespaceSetOf(tag->getEnclosingNamespaceContext());
  });
}

bool uses_function_name(const clang::Expr* expression) {
  return any_evaluated(expression, [](const clang::Stmt& node) {
    const auto* builtin = dyn_cast<clang::SourceLocExpr>(&node);
    return builtin != nullptr
               ? is_function_name(*builtin)
               : isa<clang::Expr>(node) && names_calling_function(cast<clang::Expr>(node));
  });
}

}  // namespace

bool is_function_name(const clang::SourceLocExpr& builtin) {
  return llvm::is_contained(
      {clang::SourceLocIdentKind::Function, clang::SourceLocIdentKind::FuncSig,
       clang::SourceLocIdentKind::SourceLocStruct},
      builtin.getIdentKind());
}

const clang::SourceLocExpr* get_current_location_builtin(const clang::Stmt& call) {
  const auto* method =
      isa<clang::CallExpr>(call)
          ? dyn_cast_or_null<clang::CXXMethodDecl>(cast<clang::CallExpr>(call).getDirectCallee())
          : nullptr;
  if (method == nullptr || !method->getParent()->isInStdNamespace()) return nullptr;
  const Exprs defaults = default_arguments(cast<clang::Expr>(call));
  const auto* builtin = defaults.size() == 1
                            ? dyn_cast<clang::SourceLocExpr>(&strip_implicit_nodes(*defaults[0]))
                            : nullptr;
  return builtin != nullptr && builtin->getIdentKind() == clang::SourceLocIdentKind::SourceLocStruct
             ? builtin
             : nullptr;
}

bool names_calling_function(const clang::Expr& call) {
  if (const clang::InitListExpr* list = find_init_list(call)) {
    return llvm::any_of(list->inits(), [](const clang::Expr* element) {
      const auto* preset = dyn_cast_or_null<clang::CXXDefaultInitExpr>(element);
      return preset != nullptr && uses_function_name(preset->getExpr());
    });
  }
  return llvm::any_of(default_arguments(call), uses_function_name);
}

class Respeller::Rewriter {
 public:
  Rewriter(const Respeller& owner, const Exprs& operands)
      : owner_(owner), tokens_(owner.tokens_), spelling_(owner.spelling_), operands_(operands) {}

  Text rewrite(const clang::Expr& expression) {
    Walk walk;
    walk.on_type = [this](clang::TypeLoc type) { return visit_type(type); };
    walk.on_statement = [this](const clang::Stmt& node) { return visit_statement(node); };
    walk.over(&expression);

    const TokenRange range = get_range(expression);
    if (!is_spellable_ || range.empty()) return std::nullopt;
    std::string text;
    for (TokenIndex token = range.begin; token < range.end;) {
      const auto found = replacements_.find(token);
      const bool is_replaced = found != replacements_.end();
      if (token != range.begin && (tokens_.follows_space(token) || is_replaced)) text += ' ';
      text += prefixes_[token] + (is_replaced ? found->second.text : tokens_.text(token).str());
      token = is_replaced ? found->second.end : token + 1;
      text += suffixes_[token - 1];
    }
    return text;
  }

 private:
  struct Replacement {
    TokenIndex end;
    std::string text;
  };

  [[nodiscard]] TokenRange get_range(const clang::Expr& expression) const {
    TokenRange range = tokens_.range(written_range(strip_implicit_nodes(expression)));
    if (tokens_.is(range.begin, tok::equal)) ++range.begin;  // Clang includes it in `= {}`
    return range;
  }

  std::string require(const Text& text) {
    is_spellable_ = is_spellable_ && text;
    return text.value_or("");
  }

  // Returns false, since nothing inside is spelled.
  bool replace(clang::SourceRange source, const Text& text) {
    const TokenRange range = tokens_.range(source);
    is_spellable_ = is_spellable_ && !range.empty();
    replacements_.try_emplace(range.begin, Replacement{range.end, require(text)});
    return false;
  }

  void enclose(const clang::Expr& expression, const std::string& before, const std::string& after) {
    const TokenRange range = get_range(expression);
    prefixes_[range.begin] += before;
    suffixes_[range.end - 1].insert(0, after);
  }

  bool visit_type(clang::TypeLoc type) {
    if (type.getAs<clang::QualifiedTypeLoc>() || type.getAs<clang::PointerTypeLoc>() ||
        type.getAs<clang::ReferenceTypeLoc>()) {
      return true;
    }
    return replace(type.getSourceRange(), spelling_.type(type.getType()));
  }

  bool visit_statement(const clang::Stmt& node) {
    if (llvm::is_contained(operands_, &node))
      return replace(written_range(strip_implicit_nodes(cast<clang::Expr>(node))),
                     std::string(1, operand_marker));
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(&node)) return visit_name(*name);
    if (const auto* literal = dyn_cast<clang::UserDefinedLiteral>(&node))
      return visit_literal(*literal);
    if (const auto* constant = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(&node)) {
      const clang::ASTContext& context = constant->getAssociatedDecl()->getASTContext();
      const std::optional<llvm::APSInt> number = constant->getIntegerConstantExpr(context);
      return replace(
          node.getSourceRange(),
          number ? spelling_.argument({context, *number, constant->getType()}) : std::nullopt);
    }
    if (const auto* member = dyn_cast<clang::MemberExpr>(&node)) {
      is_spellable_ = is_spellable_ && spelling_.is_accessible(*member->getMemberDecl());
      return !member->isImplicitAccess() ||
             replace(node.getSourceRange(),
                     owner_.object + "." + member->getMemberDecl()->getNameAsString());
    }
    if (isa<clang::CXXThisExpr>(node))
      return replace(node.getSourceRange(), "__builtin_addressof(" + owner_.object + ")");
    if (const auto* builtin = dyn_cast<clang::SourceLocExpr>(&node)) {
      return !is_function_name(*builtin) || !owner_.spell_function_name ||
             replace(node.getSourceRange(), owner_.spell_function_name(*builtin));
    }
    if (const clang::SourceLocExpr* builtin = get_current_location_builtin(node);
        builtin != nullptr && owner_.spell_function_name) {
      return replace(node.getSourceRange(),
                     abi("make_source_location(") + owner_.spell_function_name(*builtin) + ")");
    }
    if (const auto* construct = dyn_cast<clang::CXXConstructExpr>(&node))
      visit_construction(*construct);
    if (const auto* call = dyn_cast<clang::CallExpr>(&node)) visit_call(*call);
    is_spellable_ = is_spellable_ && !isa<clang::LambdaExpr, clang::SizeOfPackExpr>(node);
    return true;
  }

  bool visit_name(const clang::DeclRefExpr& name) {
    if (name.getDecl()->getIdentifier() == nullptr) return false;  // an operator
    replacements_.erase(tokens_.index(name.getBeginLoc()));
    replace({name.getBeginLoc(), name.getLocation()}, spelling_.declared(*name.getDecl()));
    const auto* function = dyn_cast<clang::FunctionDecl>(name.getDecl());
    if (function != nullptr && has_later_overload(*function, name.getLocation()))
      enclose(name, open_selection(*function), ")");
    return name.hasExplicitTemplateArgs();
  }

  // Selects one function of an overload set by its type.
  std::string open_selection(const clang::FunctionDecl& function) {
    return "static_cast<" + require(spelling_.type(function.getType())) + "&>(";
  }

  // The literal operator may be in a namespace that only the other scope uses.
  bool visit_literal(const clang::UserDefinedLiteral& literal) {
    using Literal = clang::UserDefinedLiteral;
    const llvm::StringRef suffix = literal.getUDSuffix()->getName();
    const llvm::StringRef token = tokens_.text(tokens_.index(literal.getBeginLoc()));
    const std::string text = token.drop_back(suffix.size()).str();
    const clang::FunctionDecl& function = *literal.getDirectCallee();
    std::string call = require(spelling_.scope_of(function)) + "operator\"\"" + suffix.str();
    if (literal.getLiteralOperatorKind() == Literal::LOK_Template) {
      const clang::TemplateArgument& argument = function.getTemplateSpecializationArgs()->get(0);
      call += "<" + require(spelling_.argument(argument)) + ">()";
    } else if (literal.getLiteralOperatorKind() == Literal::LOK_Raw) {
      call += "(\"" + text + "\")";
    } else if (literal.getLiteralOperatorKind() == Literal::LOK_String) {
      const auto& characters = cast<clang::StringLiteral>(*literal.getArg(0)->IgnoreImpCasts());
      is_spellable_ = is_spellable_ && characters.getNumConcatenated() == 1;
      call += "(" + text + ", " + std::to_string(characters.getLength()) + ")";
    } else {
      const bool is_integer = literal.getLiteralOperatorKind() == Literal::LOK_Integer;
      const bool is_floating = literal.getLiteralOperatorKind() == Literal::LOK_Floating;
      call += "(" + text + (is_integer ? "ULL)" : is_floating ? "L)" : ")");
    }
    return replace(literal.getSourceRange(), call);
  }

  void add_omitted_arguments(const clang::Expr& call, clang::SourceLocation closing_location) {
    const TokenIndex closing = tokens_.index(closing_location);
    const bool has_arguments = !tokens_.is(closing - 1, tok::l_paren, tok::l_brace, tok::comma);
    prefixes_[closing] +=
        (has_arguments ? ", " : "") + require(owner_.spell_omitted_arguments(call));
  }

  void visit_construction(const clang::CXXConstructExpr& construct) {
    is_spellable_ = is_spellable_ && spelling_.is_accessible(*construct.getConstructor());
    if (!owner_.spell_function_name || !names_calling_function(construct)) return;
    if (const clang::SourceRange brackets = construct.getParenOrBraceRange(); brackets.isValid())
      return add_omitted_arguments(construct, brackets.getEnd());
    enclose(construct, abi("Type<") + require(spelling_.type(construct.getType())) + ">(",
            ", " + require(owner_.spell_omitted_arguments(construct)) + ")");
  }

  void visit_call(const clang::CallExpr& call) {
    const clang::FunctionDecl* function = call.getDirectCallee();
    if (function == nullptr) return;
    const bool is_selected = has_later_overload(*function, call.getExprLoc());
    const auto* overloaded = dyn_cast<clang::CXXOperatorCallExpr>(&call);
    if (overloaded == nullptr || function->isCXXClassMember()) {
      const bool names_function = owner_.spell_function_name && names_calling_function(call);
      if (names_function || (is_selected && !default_arguments(call).empty()))
        add_omitted_arguments(call, call.getRParenLoc());
      return;
    }
    const bool is_hidden_friend =
        function->getMostRecentDecl()->getFriendObjectKind() != clang::Decl::FOK_None;
    if (is_hidden_friend || (!is_selected && is_found_by_arguments(*overloaded))) return;
    // `a * b` becomes `::scope::operator*(a, b)`.
    is_spellable_ = is_spellable_ && overloaded->isInfixBinaryOp();
    const std::string name = require(spelling_.scope_of(*function)) + function->getNameAsString();
    enclose(call, (is_selected ? open_selection(*function) + name + ")" : name) + "(", ")");
    replace(overloaded->getOperatorLoc(), ",");
  }

  const Respeller& owner_;
  const Tokens& tokens_;
  const Spelling& spelling_;
  const Exprs& operands_;
  std::map<TokenIndex, Replacement> replacements_;
  std::map<TokenIndex, std::string> prefixes_;
  std::map<TokenIndex, std::string> suffixes_;
  bool is_spellable_ = true;
};

Text Respeller::spell(const clang::Expr& expression, const Exprs& operands) const {
  return Rewriter(*this, operands).rewrite(expression);
}

Text Respeller::spell_omitted_arguments(const clang::Expr& call) const {
  std::vector<std::string> texts;
  for (const clang::Expr* argument : default_arguments(call)) {
    const Text text = spell(*argument);
    if (!text) return std::nullopt;
    texts.push_back(*text);
  }
  return texts.empty() ? std::nullopt : Text(llvm::join(texts, ", "));
}

}  // namespace fermata
