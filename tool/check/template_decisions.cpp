#include "check/template_decisions.h"

#include "check/check.h"
#include "frontend/callee.h"
#include "frontend/llvm_versions.h"
#include "frontend/walk.h"

namespace fermata {
namespace {

class DecisionCollector : public AstVisitor {
 public:
  explicit DecisionCollector(const clang::ASTContext& context)
      : context_(context), sources_(context.getSourceManager()) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool VisitFunctionDecl(const clang::FunctionDecl* function) override {
    if (function->isTemplateInstantiation() && function->doesThisDeclarationHaveABody() &&
        is_users(*function))
      for_each_evaluated(function->getBody(),
                         [this](const clang::Stmt& node) { return visit(node); });
    return true;
  }

  TemplateDecisions decisions;

 private:
  [[nodiscard]] bool is_users(const clang::Decl& decl) const {
    const clang::NamespaceDecl* space = find_outermost_namespace(&decl);
    return !sources_.isInSystemHeader(decl.getLocation()) &&
           (space == nullptr || !space->getName().starts_with("fermata"));
  }

  void add(clang::SourceLocation location, const std::string& decision) {
    const clang::PresumedLoc position = sources_.getPresumedLoc(location);
    if (position.isValid()) decisions.emplace(position.getFilename(), position.getLine(), decision);
  }

  bool visit(const clang::Stmt& node) {
    if (const auto* declaration = dyn_cast<clang::DeclStmt>(&node)) {
      for (const clang::Decl* decl :
           llvm::make_filter_range(declaration->decls(), has_static_state))
        add(decl->getLocation(), "copy " + std::to_string(++copy_counts_[decl->getLocation()]));
    }
    const auto* expression = dyn_cast<clang::Expr>(&node);
    if (expression == nullptr) return true;
    if (const clang::FunctionDecl* callee = get_callee(*expression);
        callee != nullptr && is_users(*callee))
      add(expression->getExprLoc(),
          "callee " + std::to_string(sources_.getPresumedLineNumber(callee->getLocation())));
    clang::Expr::EvalResult value;
    if (isa<clang::DeclRefExpr, clang::UnaryExprOrTypeTraitExpr, clang::ConceptSpecializationExpr,
            clang::RequiresExpr>(node) &&
        expression->getType()->isIntegralOrEnumerationType() &&
        expression->EvaluateAsInt(value, context_))
      add(expression->getExprLoc(), "constant " + llvm::toString(value.Val.getInt(), 10));
    return true;
  }

  const clang::ASTContext& context_;
  const clang::SourceManager& sources_;
  llvm::DenseMap<clang::SourceLocation, unsigned> copy_counts_;
};

}  // namespace

TemplateDecisions collect_template_decisions(const clang::ASTContext& context) {
  DecisionCollector collector(context);
  collector.TraverseAST(context);
  return std::move(collector.decisions);
}

}  // namespace fermata
