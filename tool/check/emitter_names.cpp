#include "check/emitter_names.h"

#include <clang/Lex/Lexer.h>

#include "diagnostics/table.h"
#include "frontend/llvm_versions.h"

namespace fermata {
namespace {

bool is_unnamed_emitter(const clang::ParmVarDecl& parameter) {
  const clang::CXXRecordDecl* record = parameter.getType()->getPointeeCXXRecordDecl();
  return parameter.getIdentifier() == nullptr && record != nullptr &&
         record->getQualifiedNameAsString() == "fermata::detail::Emitter";
}

class EmitterNameVisitor : public AstVisitor {
 public:
  explicit EmitterNameVisitor(const ParsedUnit& unit) : unit_(unit) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
  }

  bool VisitNamedDecl(const clang::NamedDecl* decl) override {
    const auto* function = dyn_cast<clang::FunctionDecl>(decl);
    if (function == nullptr || !function->doesThisDeclarationHaveABody()) return true;
    for (const clang::ParmVarDecl* parameter : function->parameters()) {
      if (is_unnamed_emitter(*parameter)) check_next_token(parameter->getEndLoc());
    }
    return true;
  }

 private:
  void check_next_token(clang::SourceLocation type_end) const {
    const clang::SourceManager& sources = unit_.context.getSourceManager();
    const std::optional<clang::Token> next = clang::Lexer::findNextToken(
        sources.getSpellingLoc(type_end), sources, unit_.context.getLangOpts());
    if (next && next->is(tok::raw_identifier) && next->getRawIdentifier() == "emit") {
      unit_.reporter.report(next->getLocation(), diag::err_emitter_name_is_macro);
    }
  }

  const ParsedUnit& unit_;
};

}  // namespace

void check_emitter_names(const ParsedUnit& unit) {
  if (!unit.context.Idents.get("emit").hadMacroDefinition()) return;
  EmitterNameVisitor(unit).TraverseDecl(unit.context.getTranslationUnitDecl());
}

}  // namespace fermata
