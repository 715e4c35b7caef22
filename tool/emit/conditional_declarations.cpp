#include "emit/conditional_declarations.h"

#include <llvm/Support/Regex.h>

#include "check/library.h"
#include "diagnostics/table.h"
#include "frontend/macro_swapper.h"
#include "frontend/walk.h"

namespace fermata {
namespace {

// The part of a declaration that determines types: it has no attribute, initializer or body.
clang::SourceRange get_type_range(const clang::NamedDecl& decl) {
  const auto* declarator = dyn_cast<clang::DeclaratorDecl>(&decl);
  if (declarator == nullptr || declarator->getTypeSourceInfo() == nullptr)
    return decl.getSourceRange();
  const clang::TypeLoc type = declarator->getTypeSourceInfo()->getTypeLoc();
  return {type.getBeginLoc(),
          isa<clang::FunctionDecl>(decl) ? type.getEndLoc() : decl.getLocation()};
}

std::string remove_whitespace(std::string text) {
  llvm::erase_if(text, llvm::isSpace);
  return text;
}

class DeclarationChecker {
 public:
  DeclarationChecker(const ParsedUnit& unit, const TargetView& target_view, bool knows_compiler,
                     Edits& edits)
      : unit_(unit),
        sources_(unit.context.getSourceManager()),
        target_view_(target_view),
        knows_compiler_(knows_compiler),
        edits_(edits) {}

  [[nodiscard]] const std::string& get_marker_checks() const { return marker_checks_; }

  void check_function(const clang::FunctionDecl& function) {
    if (target_view_.skips(sources_.getExpansionLoc(function.getLocation()))) return;
    function_ = &function;
    for (const clang::ParmVarDecl* parameter : function.parameters())
      check_type(parameter->getType());
    for_each_evaluated(function.getBody(), [this](const clang::Stmt& statement) {
      if (const auto* expression = dyn_cast<clang::Expr>(&statement))
        check_type(expression->getType());
      if (const auto* name = dyn_cast<clang::DeclRefExpr>(&statement))
        check_declaration(*name->getDecl());
      if (const auto* member = dyn_cast<clang::MemberExpr>(&statement))
        check_declaration(*member->getMemberDecl());
      if (const auto* declaration = dyn_cast<clang::DeclStmt>(&statement)) {
        for (const clang::Decl* decl : declaration->decls()) {
          if (const auto* variable = dyn_cast<clang::VarDecl>(decl))
            check_type(variable->getType());
        }
      }
      return true;
    });
  }

 private:
  void check_type(clang::QualType type) {
    if (type.isNull()) return;
    if (const auto* alias = type->getAs<clang::TypedefType>()) {
      check_declaration(*alias->getDecl());
      check_type(alias->desugar());
    } else if (const clang::TagDecl* tag = type->getAsTagDecl()) {
      check_declaration(*tag);
    }
  }

  // A mismatch inside a function is reported with its `#if`.
  void check_declaration(const clang::NamedDecl& decl) {
    const clang::SourceLocation location = sources_.getExpansionLoc(decl.getLocation());
    if (!checked_.insert(&decl).second || decl.isImplicit() || location.isInvalid() ||
        decl.getParentFunctionOrMethod() != nullptr || is_in_runtime(&decl) ||
        (sources_.isInSystemHeader(location) && !is_library_alias(decl, location))) {
      return;
    }
    const TokenRange type = unit_.tokens.range(get_type_range(decl));
    if (!target_view_.skips(location)) {
      if (has_feature_tested_alternative(decl, type)) add_marker(decl);
    } else if (!target_view_.contains_tokens(type)) {
      unit_.reporter.report(location, diag::err_declaration_depends_on_compiler, decl.getDeclName(),
                            describe_function(*function_), knows_compiler_);
    }
  }

  // Generated code spells only the built-in types after a library's names; the compiler checks
  // the rest. The toolchain's own headers provide the same types to both compilers.
  [[nodiscard]] bool is_library_alias(const clang::NamedDecl& decl,
                                      clang::SourceLocation location) const {
    const auto* alias = dyn_cast<clang::TypedefNameDecl>(&decl);
    if (alias == nullptr || !alias->getUnderlyingType()->isBuiltinType()) return false;
    const clang::FileID file = sources_.getFileID(location);
    return llvm::none_of(unit_.tokens.inclusions(), [&](const Inclusion& inclusion) {
      return inclusion.entered == file &&
             is_toolchain_header(inclusion.spelled_name, inclusion.file.getName());
    });
  }

  [[nodiscard]] bool has_feature_tested_alternative(const clang::NamedDecl& decl,
                                                    TokenRange type) const {
    if (decl.getIdentifier() == nullptr || decl.getLocation().isMacroID() ||
        isa<clang::TagDecl>(decl))
      return false;
    const clang::FileID file = sources_.getFileID(decl.getLocation());
    const std::vector<llvm::StringRef> groups = unit_.tokens.get_skipped_groups(file);
    if (groups.empty() || !sources_.getBufferData(file).contains("__has_")) return false;
    const llvm::Regex name("(^|[^A-Za-z0-9_])" + llvm::Regex::escape(decl.getName()) +
                           "[^A-Za-z0-9_]");
    const std::string text = remove_whitespace(unit_.tokens.text(type));
    return llvm::any_of(groups, [&](llvm::StringRef group) { return name.match(group); }) &&
           llvm::none_of(groups, [&](llvm::StringRef group) {
             return llvm::StringRef(remove_whitespace(group.str())).contains(text);
           });
  }

  void add_marker(const clang::NamedDecl& decl) {
    const TokenIndex name = unit_.tokens.index(decl.getLocation());
    if (!marked_names_.insert(name).second) return;
    const std::string marker = "FERMATA_DECLARED_" + std::to_string(marked_names_.size());
    edits_.insert_before(
        name, concat(TokenRope::literal("\n#define " + marker + "\n"), TokenRope::line(0, name)));
    marker_checks_ +=
        "#ifndef " + marker + "\n#error " +
        string_literal("the compiler selects another declaration of '" + decl.getNameAsString() +
                       "' than fermata did; use it only in plain functions") +
        "\n#endif\n";
  }

  const ParsedUnit& unit_;
  const clang::SourceManager& sources_;
  const TargetView& target_view_;
  bool knows_compiler_;
  Edits& edits_;
  std::set<TokenIndex> marked_names_;
  std::string marker_checks_;
  const clang::FunctionDecl* function_ = nullptr;
  llvm::DenseSet<const clang::Decl*> checked_;
};

}  // namespace

std::string check_conditional_declarations(const ParsedUnit& unit, const SuspendAnalysis& analysis,
                                           const TargetView& target_view, bool knows_compiler,
                                           Edits& edits) {
  DeclarationChecker checker(unit, target_view, knows_compiler, edits);
  llvm::DenseSet<const clang::FunctionDecl*> checked;
  for (const CallSite& site : analysis.suspend_calls()) {
    if (site.context == EvaluationContext::body && checked.insert(site.caller).second)
      checker.check_function(*site.caller);
  }
  return checker.get_marker_checks();
}

}  // namespace fermata
