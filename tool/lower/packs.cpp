#include "lower/packs.h"

#include "diagnostics/table.h"
#include "frontend/walk.h"
#include "lower/expr_builder.h"

namespace fermata {
namespace {

const clang::Expr* get_expansion_pattern(const clang::Stmt& node) {
  if (const auto* fold = dyn_cast<clang::CXXFoldExpr>(&node)) return fold->getPattern();
  const auto* expansion = dyn_cast<clang::PackExpansionExpr>(&node);
  return expansion != nullptr ? expansion->getPattern() : nullptr;
}

struct PackReference {
  TokenIndex token;
  const char* selector;  // how to name one element; null if it cannot be
  bool is_call;
};

std::vector<PackReference> find_pack_references(const Context& context,
                                                const clang::Expr& pattern) {
  std::vector<PackReference> found;
  Walk walk;
  walk.on_statement = [&](const clang::Stmt& node) {
    const auto* expression = dyn_cast<clang::Expr>(&node);
    if (expression != nullptr && !expression->containsUnexpandedParameterPack()) return false;
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(&node);
        name != nullptr && name->getDecl()->isParameterPack()) {
      const bool constant = isa<clang::NonTypeTemplateParmDecl>(name->getDecl());
      found.push_back({context.tokens.index(name->getLocation()), constant ? "nth_constant" : "nth",
                       !constant});
    } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&node)) {
      // It would capture the whole pack, which is harmless only by reference.
      const bool by_reference =
          lambda->getCaptureDefault() != clang::LCD_ByCopy &&
          llvm::none_of(lambda->explicit_captures(), [](const clang::LambdaCapture& capture) {
            return capture.capturesVariable() && capture.getCapturedVar()->isParameterPack();
          });
      if (!by_reference)
        found.push_back({context.tokens.index(lambda->getBeginLoc()), nullptr, false});
    }
    return true;
  };
  walk.on_type = [&](clang::TypeLoc type) {
    if (!type.getType()->containsUnexpandedParameterPack()) return false;
    if (type.getAs<clang::TemplateTypeParmTypeLoc>())
      found.push_back({context.tokens.index(type.getBeginLoc()), "Nth", false});
    if (const auto specialization = type.getAs<clang::TemplateSpecializationTypeLoc>();
        specialization &&
        specialization.getTypePtr()->getTemplateName().containsUnexpandedParameterPack() &&
        specialization.getTypePtr()->getTemplateName().getAsTemplateDecl() != nullptr) {
      found.push_back({context.tokens.index(type.getBeginLoc()), nullptr, false});
    }
    return true;
  };
  walk.over(&pattern);
  return found;
}

class VariantFinder {
 public:
  VariantFinder(Context& context, const clang::Expr& root)
      : context_(context),
        range_(context.range(root)),
        extends_temporaries_(ExprBuilder(context).build(root).has_extended) {
    collect(root, nullptr);
  }

  [[nodiscard]] std::vector<PackVariant> variants() const {
    std::map<std::vector<unsigned>, std::set<const clang::FunctionDecl*>> distinct;
    for (const clang::FunctionDecl* instantiation :
         context_.instantiations.reaching(range_.begin)) {
      std::vector<unsigned> lengths;
      for (const Expansion& expansion : expansions_) {
        const unsigned repeats =
            expansion.outer != nullptr ? count(*expansion.outer, instantiation) : 1;
        lengths.push_back(repeats != 0 ? count(*expansion.pattern, instantiation) / repeats : 0);
      }
      distinct[lengths].insert(instantiation);
    }
    std::vector<PackVariant> variants;
    for (const auto& [lengths, instantiations] : distinct) {
      std::vector<TokenRope> tests;
      PackSizes sizes;
      for (const auto& [expansion, length] : llvm::zip(expansions_, lengths)) {
        sizes[expansion.node] = length;
        if (expansion.outer != nullptr && sizes.at(expansion.outer_node) == 0) continue;
        const std::string size = pack_length(context_, *expansion.pattern);
        if (size.empty())
          context_.report(context_.range(*expansion.node).begin, diag::err_pack_unnamed);
        tests.emplace_back(size + " == " + std::to_string(length));
      }
      variants.push_back({join(tests, " && "), sizes, instantiations});
    }
    if (variants.empty()) variants.emplace_back();
    return variants;
  }

 private:
  struct Expansion {
    const clang::Expr* node;
    const clang::Expr* pattern;
    const clang::Expr* outer_node;
    const clang::Expr* outer;  // the pattern that repeats this one
  };

  [[nodiscard]] unsigned count(const clang::Expr& pattern,
                               const clang::FunctionDecl* instantiation) const {
    const clang::Expr* counted = &strip_implicit_nodes(pattern);
    // A fold has no node of its own in an instantiation.
    while (isa<clang::CXXFoldExpr>(counted))
      counted = &strip_implicit_nodes(*get_expansion_pattern(*counted));
    return static_cast<unsigned>(llvm::count_if(
        context_.instantiations.of(*counted),
        [=](const InstantiatedExpr& view) { return view.instantiation == instantiation; }));
  }

  [[nodiscard]] bool must_unroll(const clang::Expr& node, const clang::Expr& pattern) const {
    const TokenRange range = context_.range(node);
    if (context_.points.any_in(range)) return true;
    if (!context_.points.any_in(range_) && !extends_temporaries_) return false;
    const ExprNode element = ExprBuilder(context_).build(pattern);
    const bool is_last = !context_.points.any_in({range.end + 1, range_.end});
    if (element.has_temporaries || isa<clang::CXXFoldExpr>(node)) return true;
    if (element.spill_kind == SpillKind::rematerialize) return is_in_list(range);
    return !is_last || is_in_list(range);
  }

  // Elements of braces may have to be built in place.
  [[nodiscard]] bool is_in_list(TokenRange range) const {
    TokenIndex next = range.end;
    while (!context_.tokens.is(next, tok::r_brace, tok::r_paren, tok::r_square, tok::eof))
      next = context_.tokens.skip(next);
    return context_.tokens.is(next, tok::r_brace);
  }

  void collect(const clang::Expr& outer, const Expansion* enclosing) {
    const clang::Expr& core = strip_implicit_nodes(outer);
    const clang::Expr* pattern = get_expansion_pattern(core);
    if (pattern == nullptr) {
      for (const clang::Expr* operand : written_operands(core)) collect(*operand, enclosing);
      return;
    }
    if (!must_unroll(core, *pattern)) return;
    const Expansion expansion{&core, pattern, enclosing != nullptr ? enclosing->node : nullptr,
                              enclosing != nullptr ? enclosing->pattern : nullptr};
    expansions_.push_back(expansion);
    for (const clang::Expr* operand : written_operands(core)) {
      collect(*operand, operand == pattern ? &expansion : enclosing);
    }
  }

  Context& context_;
  TokenRange range_;
  bool extends_temporaries_;
  std::vector<Expansion> expansions_;
};

}  // namespace

std::vector<PackVariant> pack_variants(Context& context, const clang::Expr& full_expression) {
  if (!context.function.isDependentContext() ||
      !any_evaluated(&full_expression,
                     llvm::IsaPred<clang::PackExpansionExpr, clang::CXXFoldExpr>)) {
    return {PackVariant()};
  }
  return VariantFinder(context, full_expression).variants();
}

std::shared_ptr<const Edits> element_overlay(const Context& context, const clang::Expr& pattern,
                                             unsigned index, const Edits* outer) {
  const Tokens& tokens = context.tokens;
  auto overlay = outer != nullptr ? std::make_shared<Edits>(*outer) : std::make_shared<Edits>();
  for (const auto& [token, selector, is_call] : find_pack_references(context, pattern)) {
    if (selector == nullptr) {
      context.report(token, diag::err_pack_element_unselectable);
      continue;
    }
    const std::string number = std::to_string(index);
    const std::string name = tokens.text(token).str();
    if (tokens.is(token - 2, tok::kw_decltype) && tokens.is(token + 1, tok::r_paren)) {
      const TokenRange query{token - 2, token + 2};
      overlay->replace(query, concat(abi("Nth<"), number, ", ", query, "...>"));
    } else if (is_call) {
      overlay->replace(TokenRange::single(token), concat(abi("nth<"), number, ">(", name, "...)"));
    } else {
      // A qualifier may come to follow `->`, where Clang needs it to start at the global scope.
      const bool is_qualifier =
          tokens.is(token + 1, tok::coloncolon) && !tokens.is(token + 2, tok::star);
      overlay->replace(TokenRange::single(token),
                       concat(is_qualifier ? " ::" : "", abi(selector), "<", number, ", ", name,
                              "...>", *selector == 'n' ? "()" : ""));
    }
  }
  return overlay;
}

std::string pack_length(const Context& context, const clang::Expr& pattern) {
  for (const PackReference& reference : find_pack_references(context, pattern)) {
    if (reference.selector != nullptr)
      return "sizeof...(" + context.tokens.text(reference.token).str() + ")";
  }
  return "";
}

}  // namespace fermata
