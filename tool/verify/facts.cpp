#include "verify/facts.h"

#include <clang/AST/RecordLayout.h>

#include "check/check.h"
#include "frontend/callee.h"
#include "frontend/llvm_versions.h"
#include "frontend/walk.h"
#include "lower/respelling.h"

namespace fermata {
namespace {

class FactCollector : public AstVisitor {
 public:
  FactCollector(const clang::ASTContext& context, const SuspendAnalysis* analysis)
      : context_(context),
        sources_(context.getSourceManager()),
        analysis_(analysis),
        policy_(context.getPrintingPolicy()) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
    policy_.AnonymousTagLocations = false;
  }

  bool VisitFunctionDecl(const clang::FunctionDecl* function) override {
    if (function->isDependentContext() || !function->doesThisDeclarationHaveABody() ||
        is_in_runtime(function) ||
        (analysis_ != nullptr && !analysis_->is_called_lowered(*function)))
      return true;
    for_each_evaluated(function->getBody(), [this](const clang::Stmt& node) {
      if (const auto* call = dyn_cast<clang::CallExpr>(&node)) add_call(*call);
      if (isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr>(node))
        add_constant(cast<clang::Expr>(node));
      if (const auto* branch = dyn_cast<clang::IfStmt>(&node);
          branch != nullptr && branch->isConstexpr())
        add_constant(*branch->getCond());
      // The hidden statements of a range-based for have no line of their own.
      if (const auto* loop = dyn_cast<clang::CXXForRangeStmt>(&node)) {
        hidden_locations_.insert(loop->getColonLoc());
        hidden_locations_.insert(loop->getRangeInit()->getBeginLoc());
      }
      return true;
    });
    return true;
  }

  bool TraverseLambdaExpr(const clang::LambdaExpr* lambda) override {
    for (const clang::Expr* capture : lambda->capture_inits()) TraverseStmt(capture);
    if (const clang::FunctionTemplateDecl* generic = lambda->getDependentCallOperator())
      return TraverseDecl(generic);
    return TraverseDecl(lambda->getCallOperator());
  }

  bool VisitCXXRecordDecl(const clang::CXXRecordDecl* record) override {
    if (!record->isThisDeclarationADefinition() || record->isDependentContext() ||
        record->isInvalidDecl() || record->getIdentifier() == nullptr || record->isEmpty() ||
        sources_.isInSystemHeader(record->getLocation()) || is_in_runtime(record) ||
        !has_portable_size(tag_type(*record)))
      return true;
    const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(record);
    std::string offsets;
    for (unsigned index = 0; index < layout.getFieldCount(); ++index)
      offsets += " " + std::to_string(layout.getFieldOffset(index));
    add(record->getLocation(), "class '" + record->getNameAsString() + "' has " +
                                   std::to_string(layout.getSize().getQuantity()) +
                                   " bytes, alignment " +
                                   std::to_string(layout.getAlignment().getQuantity()) +
                                   " and bit offsets [" + offsets + " ]");
    return true;
  }

  Facts take_facts() { return std::move(facts_); }

 private:
  void add(clang::SourceLocation location, std::string fact) {
    const clang::PresumedLoc position = sources_.getPresumedLoc(location);
    if (position.isValid())
      facts_[{position.getFilename(), position.getLine()}].insert(std::move(fact));
  }

  [[nodiscard]] std::string spell(clang::QualType type) const {
    return type.getCanonicalType().getAsString(policy_);
  }

  void add_call(const clang::CallExpr& call) {
    const clang::FunctionDecl* callee = call.getDirectCallee();
    if (callee == nullptr || is_lambda(callee) || isa<clang::CXXConversionDecl>(callee) ||
        callee->getBuiltinID() != 0 || get_current_location_builtin(call) != nullptr ||
        callee->getOverloadedOperator() == clang::OO_Arrow ||
        hidden_locations_.contains(call.getExprLoc()) ||
        (analysis_ != nullptr && analysis_->has_lowered_declaration(*callee)))
      return;
    const std::string selection = "a call selects '" + callee->getNameAsString() + "'";
    add(get_call_location(call), selection + (call.isLValue()   ? ", and is an lvalue"
                                              : call.isXValue() ? ", and is an xvalue"
                                                                : ", and is a prvalue"));
    // A stringized macro argument may contain a substitute, which the output no longer has.
    const auto is_stringized = [](const clang::Expr* argument) {
      return isa<clang::StringLiteral>(argument->IgnoreParenImpCasts()) &&
             argument->getExprLoc().isMacroID();
    };
    if (llvm::any_of(call.arguments(), is_stringized)) return;
    // A suspend lambda or function has another type once it is lowered.
    if (const std::string type = spell(callee->getType());
        !llvm::StringRef(type).contains("(lambda") &&
        !llvm::StringRef(type).contains("fermata::abi::"))
      add(get_call_location(call), selection + " of type '" + type + "'");
  }

  void add_constant(const clang::Expr& expression) {
    if (const std::optional<llvm::APSInt> value = expression.getIntegerConstantExpr(context_))
      add(expression.getExprLoc(),
          "a constant expression has the value " + llvm::toString(*value, 10));
  }

  const clang::ASTContext& context_;
  const clang::SourceManager& sources_;
  const SuspendAnalysis* analysis_;
  clang::PrintingPolicy policy_;
  llvm::DenseSet<clang::SourceLocation> hidden_locations_;
  Facts facts_;
};

}  // namespace

Facts collect_facts(const clang::ASTContext& context, const SuspendAnalysis* analysis) {
  FactCollector collector(context, analysis);
  collector.TraverseAST(context);
  return collector.take_facts();
}

}  // namespace fermata
