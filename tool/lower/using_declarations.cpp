#include "lower/using_declarations.h"

#include <llvm/ADT/MapVector.h>

#include "diagnostics/table.h"
#include "frontend/lowered_name.h"

namespace fermata {
namespace {

class UsingLowerer {
 public:
  UsingLowerer(const ParsedUnit& unit, const SuspendAnalysis& analysis,
               llvm::ArrayRef<const clang::FunctionDecl*> deleted_overloads)
      : unit_(unit), analysis_(analysis) {
    for (const clang::FunctionDecl* function : deleted_overloads)
      deleted_overloads_.insert(function->getLocation());
  }

  // `instantiations` are those of one written declaration.
  void lower(llvm::ArrayRef<const clang::UsingDecl*> instantiations, Edits& edits) const {
    const auto has_lowered_name = [this](const clang::UsingDecl* declaration) {
      return llvm::any_of(declaration->shadows(), [this](const clang::UsingShadowDecl* shadow) {
        return is_lowered(*shadow);
      });
    };
    if (llvm::all_of(instantiations, has_lowered_name))
      return add_declarator(*instantiations.front(), edits);
    for (const clang::UsingDecl* declaration :
         llvm::make_filter_range(instantiations, has_lowered_name)) {
      const auto* record = dyn_cast<clang::CXXRecordDecl>(declaration->getDeclContext());
      if (record != nullptr && is_inherited_anyway(*record, *declaration)) continue;
      unit_.reporter.report(declaration->getLocation(), diag::err_using_in_some_instantiations,
                            declaration->getDeclName());
    }
  }

 private:
  // A lambda that is a base class keeps the name operator().
  [[nodiscard]] bool is_lowered(const clang::NamedDecl& decl) const {
    const clang::FunctionDecl* function = decl.getUnderlyingDecl()->getAsFunction();
    return function != nullptr && !is_lambda(function) &&
           !isa<clang::CXXConstructorDecl>(function) &&
           (analysis_.has_lowered_declaration(*function) ||
            deleted_overloads_.contains(function->getFirstDecl()->getLocation()));
  }

  // Whether lookup finds the same lowered functions without the using-declaration.
  [[nodiscard]] bool is_inherited_anyway(const clang::CXXRecordDecl& record,
                                         const clang::UsingDecl& declaration) const {
    std::set<const clang::DeclContext*> scopes;
    for (const clang::NamedDecl* member : record.lookup(declaration.getDeclName())) {
      if (!is_lowered(*member)) continue;
      if (member->getUnderlyingDecl()->getAccess() != clang::AS_public) return false;
      scopes.insert(member->getUnderlyingDecl()->getDeclContext());
    }
    return scopes.size() == 1 &&
           llvm::all_of(record.bases(), [](const clang::CXXBaseSpecifier& base) {
             return base.getAccessSpecifier() == clang::AS_public;
           });
  }

  void add_declarator(const clang::UsingDecl& declaration, Edits& edits) const {
    const Tokens& tokens = unit_.tokens;
    const TokenRange qualifier = tokens.range(declaration.getQualifierLoc().getSourceRange());
    const auto lowered =
        llvm::find_if(declaration.shadows(),
                      [this](const clang::UsingShadowDecl* shadow) { return is_lowered(*shadow); });
    TokenIndex end = qualifier.end + (tokens.is(qualifier.end, tok::kw_operator) ? 2 : 0);
    while (!tokens.is(end, tok::comma, tok::semi, tok::eof)) ++end;
    edits.insert_before(end,
                        concat(", ", tokens.text(qualifier),
                               get_lowered_name(*(*lowered)->getUnderlyingDecl()->getAsFunction()),
                               tokens.is(end - 1, tok::ellipsis) ? "..." : ""));
  }

  const ParsedUnit& unit_;
  const SuspendAnalysis& analysis_;
  llvm::DenseSet<clang::SourceLocation> deleted_overloads_;
};

}  // namespace

void lower_using_declarations(const ParsedUnit& unit, const SuspendAnalysis& analysis,
                              llvm::ArrayRef<const clang::FunctionDecl*> deleted_overloads,
                              Edits& edits) {
  llvm::MapVector<clang::SourceLocation, std::vector<const clang::UsingDecl*>> by_location;
  for (const clang::UsingDecl* declaration : analysis.get_using_declarations())
    by_location[declaration->getLocation()].push_back(declaration);
  const UsingLowerer lowerer(unit, analysis, deleted_overloads);
  for (const auto& [location, instantiations] : by_location) lowerer.lower(instantiations, edits);
}

}  // namespace fermata
