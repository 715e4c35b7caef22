// Which functions will suspend depends on other files, and a second parse would double the cost. So
// this assumes that all the project's functions do, runs the tool's own analysis and checks, and
// records which function each result depends on.
#include "annotate/summarize.h"

#include <clang/AST/Mangle.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/SetVector.h>

#include "annotate/indirect_calls.h"
#include "annotate/project_files.h"
#include "check/check.h"
#include "check/library.h"
#include "check/substitutions.h"
#include "diagnostics/table.h"
#include "frontend/attributes.h"
#include "frontend/llvm_versions.h"

namespace fermata {
namespace {

using FunctionIndex = Summary::FunctionIndex;

// Finds the project's functions that could have the attribute, and its calls of templates.
class DeclarationCollector : public AstVisitor {
 public:
  explicit DeclarationCollector(ProjectFiles& files) : files_(files) {
    ShouldVisitTemplateInstantiations = true;
    ShouldWalkTypesOfTypeLocs = false;
  }

  bool TraverseDecl(const clang::Decl* decl) override {
    if (decl == nullptr ||
        (!isa<clang::TranslationUnitDecl>(decl) && !files_.may_be_editable(decl->getLocation())) ||
        is_in_runtime(decl))
      return true;
    if (const auto* declarator = dyn_cast<clang::DeclaratorDecl>(decl)) {
      const auto first =
          first_names_.try_emplace(declarator->getInnerLocStart(), decl->getLocation()).first;
      if (first->second != decl->getLocation()) shared_declarations.insert(first->first);
    }
    const auto* function = dyn_cast<clang::FunctionDecl>(decl);
    if (function != nullptr && !is_lambda(function) && !function->isDeleted() &&
        !isa<clang::CXXDeductionGuideDecl>(function))
      functions.insert(function->getMostRecentDecl());
    return AstVisitor::TraverseDecl(decl);
  }

  bool VisitExpr(const clang::Expr* expression) override {
    const clang::FunctionDecl* callee = isa<clang::CallExpr, clang::CXXConstructExpr>(expression)
                                            ? get_callee(*expression)
                                            : nullptr;
    if (callee != nullptr && callee->isTemplateInstantiation()) template_calls.insert(expression);
    return true;
  }

  llvm::SetVector<const clang::FunctionDecl*> functions;
  llvm::SetVector<const clang::Expr*> template_calls;
  // Where a declaration with several declarators begins.
  llvm::DenseSet<clang::SourceLocation> shared_declarations;

 private:
  ProjectFiles& files_;
  llvm::DenseMap<clang::SourceLocation, clang::SourceLocation> first_names_;
};

// While it exists, the functions that were added are suspend functions.
class SuspendAssumption {
 public:
  SuspendAssumption() = default;
  SuspendAssumption(const SuspendAssumption&) = delete;
  SuspendAssumption& operator=(const SuspendAssumption&) = delete;
  ~SuspendAssumption() {
    for (const auto& [decl, mark] : marks_) {
      llvm::erase(decl->getAttrs(), mark);
      if (decl->getAttrs().empty()) decl->dropAttrs();
    }
  }

  void add_function(const clang::FunctionDecl& function) {
    auto& decl = const_cast<clang::FunctionDecl&>(*function.getMostRecentDecl());
    marks_.emplace_back(&decl, add_attribute(decl, AttributeKind::suspend));
  }

 private:
  std::vector<std::pair<clang::Decl*, clang::Attr*>> marks_;
};

const clang::FunctionDecl* get_definition_or_self(const clang::FunctionDecl* function) {
  const clang::FunctionDecl* definition = function->getDefinition();
  return definition != nullptr ? definition : function;
}

// With no template arguments, since one Summary::Function may stand for all instantiations.
std::string get_display_name(const clang::FunctionDecl& function) {
  if (is_lambda(&function)) return "(lambda)";
  std::string name = get_first_written_declaration(function).getNameAsString();
  for (const clang::DeclContext* scope = function.getParent(); scope != nullptr;
       scope = scope->getParent()) {
    const auto* named = dyn_cast<clang::NamedDecl>(scope);
    if (named != nullptr && named->getIdentifier() != nullptr && !scope->isInlineNamespace())
      name.insert(0, named->getName().str() + "::");
  }
  return name;
}

llvm::SmallVector<const clang::CXXMethodDecl*> get_overridden_methods(
    const clang::FunctionDecl& function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function.getCanonicalDecl());
  if (method == nullptr) return {};
  return llvm::SmallVector<const clang::CXXMethodDecl*>(method->overridden_methods());
}

class Summarizer {
 public:
  Summarizer(const ParsedUnit& unit, llvm::StringRef root_directory)
      : unit_(unit),
        files_(unit.context.getSourceManager(), root_directory),
        declarations_(files_),
        symbol_names_(unit.context) {}

  Summary summarize() && {
    declarations_.TraverseAST(unit_.context);
    std::optional<SuspendAssumption> assumption(std::in_place);
    for (const clang::FunctionDecl* function : declarations_.functions) {
      if (diagnose_unsupported_declaration({get_definition_or_self(function), nullptr}) == nullptr)
        assumption->add_function(*function);
    }
    indirect_calls_ = find_indirect_calls(declarations_.template_calls.getArrayRef());
    for (const clang::Expr* call : llvm::make_first_range(indirect_calls_.callees_by_call))
      assumption->add_function(*get_callee(*call));
    const SuspendAnalysis analysis(unit_.context);
    add_declarations(analysis);
    add_calls(analysis);
    add_mentions(analysis);
    add_body_blockers(analysis);
    assumption.reset();
    // Describing a function adds those that it overrides, and its template.
    for (FunctionIndex index = 0; index < functions_.size(); ++index)
      summary_.functions.push_back(describe(index, analysis));
    return std::move(summary_);
  }

 private:
  // An error, and the location of its first note.
  struct Rejection {
    clang::SourceLocation location;
    Diagnostic error;
    clang::SourceLocation note_location;
  };

  std::vector<Rejection> record_rejections(
      llvm::function_ref<void(const ParsedUnit&)> check) const {
    std::vector<Rejection> rejections;
    Reporter recorder(unit_.context.getDiagnostics(),
                      [&](clang::SourceLocation location, const Diagnostic& diagnostic) {
                        if (!diagnostic.is_note()) {
                          rejections.push_back({location, diagnostic, {}});
                        } else if (rejections.back().note_location.isInvalid()) {
                          rejections.back().note_location = location;
                        }
                      });
    check({unit_.context, unit_.tokens, recorder, unit_.macros});
    return rejections;
  }

  [[nodiscard]] std::string format_message(const Diagnostic& diagnostic) const {
    return diagnostic.format_message(unit_.context.getDiagnostics());
  }

  FunctionIndex get_index(const clang::FunctionDecl& function) {
    const auto [entry, is_new] =
        indices_.try_emplace(function.getCanonicalDecl(), functions_.size());
    if (is_new) functions_.push_back(function.getCanonicalDecl());
    return entry->second;
  }

  // Another file may call these, or declare them again, even if this one calls nothing.
  void add_declarations(const SuspendAnalysis& analysis) {
    for (const clang::FunctionDecl* function : declarations_.functions) {
      if (function->isDependentContext()) get_index(*function);
    }
    for (const clang::FunctionDecl* function : analysis.get_lowering_candidates()) {
      if (is_lambda(function) || is_in_runtime(function)) continue;
      if (!function->isTemplateInstantiation() || !get_overridden_methods(*function).empty())
        get_index(*function);
    }
  }

  // The call is a suspension point if any of them is a suspend function.
  std::vector<FunctionIndex> get_callee_indices(const CallSite& site) {
    std::vector<FunctionIndex> indices{get_index(*site.callee)};
    for (const clang::FunctionDecl* callee : indirect_calls_.callees_by_call.lookup(site.call))
      indices.push_back(get_index(*callee));
    return indices;
  }

  void add_blocker(const CallSite& site, clang::SourceLocation location,
                   const Diagnostic& diagnostic) {
    using Kind = Summary::Blocker::Kind;
    const bool has_caller =
        site.caller != nullptr && site.context != EvaluationContext::default_argument;
    for (const FunctionIndex callee : get_callee_indices(site)) {
      summary_.blockers.push_back({diagnostic.is_warning() ? Kind::call_warning : Kind::call,
                                   callee, files_.describe_location(location),
                                   format_message(diagnostic),
                                   has_caller ? get_display_name(*site.caller) : "",
                                   files_.describe_location(site.call->getExprLoc())});
    }
  }

  void add_calls(const SuspendAnalysis& analysis) {
    for (const CallSite& site : analysis.suspend_calls()) {
      if (is_call_from_visit_table(site, analysis)) continue;
      const bool is_in_body = site.context == EvaluationContext::body && site.caller != nullptr;
      if (is_in_body && analysis.suspends(*site.caller)) {
        for (const FunctionIndex callee : get_callee_indices(site)) {
          summary_.dependencies.push_back({Summary::Dependency::Kind::call, get_index(*site.caller),
                                           callee,
                                           files_.describe_location(site.call->getExprLoc())});
        }
        continue;
      }
      // The error for the call would suggest the attribute that the caller cannot have.
      const DiagnosticKind* caller_error =
          is_in_body && declarations_.functions.contains(site.caller->getMostRecentDecl())
              ? diagnose_unsupported_declaration({site.caller, nullptr})
              : nullptr;
      if (caller_error != nullptr) {
        add_blocker(site, site.caller->getLocation(),
                    Diagnostic(*caller_error, describe_function(*site.caller)));
        continue;
      }
      for (const Rejection& rejection :
           record_rejections([&](const ParsedUnit& unit) { check_call(unit, analysis, site); }))
        add_blocker(site, rejection.location, rejection.error);
    }
  }

  void add_mentions(const SuspendAnalysis& analysis) {
    for (const FunctionReference& reference : analysis.references()) {
      if (indirect_calls_.accepted_names.contains(reference.name)) continue;
      for (const Rejection& rejection : record_rejections(
               [&](const ParsedUnit& unit) { check_reference(unit, analysis, reference); })) {
        for (const clang::FunctionDecl* function : get_mentioned_functions(reference, analysis)) {
          summary_.blockers.push_back({Summary::Blocker::Kind::address,
                                       get_index(*function),
                                       files_.describe_location(rejection.location),
                                       format_message(rejection.error),
                                       {},
                                       {}});
        }
      }
    }
  }

  static std::vector<const clang::FunctionDecl*> get_mentioned_functions(
      const FunctionReference& reference, const SuspendAnalysis& analysis) {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(reference.function);
    if (method == nullptr || !method->getParent()->isLambda()) return {reference.function};
    const clang::FunctionDecl* call_operator = method->getParent()->getLambdaCallOperator();
    if (!call_operator->isDependentContext()) return {call_operator};
    const clang::FunctionDecl* pattern = call_operator->getTemplateInstantiationPattern();
    return analysis.instantiations(pattern != nullptr ? *pattern : *call_operator);
  }

  // These checks name a suspension point in their first note.
  void add_body_blockers(const SuspendAnalysis& analysis) {
    llvm::DenseMap<clang::SourceLocation, std::vector<const CallSite*>> sites_by_location;
    llvm::SetVector<const clang::FunctionDecl*> callers;
    for (const CallSite& site : analysis.suspend_calls()) {
      if (site.context != EvaluationContext::body || site.caller == nullptr) continue;
      sites_by_location[site.call->getExprLoc()].push_back(&site);
      callers.insert(site.caller);
    }
    for (const Rejection& rejection :
         record_rejections([&](const ParsedUnit& unit) { check_locks(unit, analysis); })) {
      for (const CallSite* site : sites_by_location.lookup(rejection.note_location))
        add_blocker(*site, rejection.location, rejection.error);
    }
    for (const Rejection& rejection :
         record_rejections([&](const ParsedUnit& unit) { check_bodies(unit, analysis); })) {
      for (const CallSite* first_site : sites_by_location.lookup(rejection.note_location)) {
        for (const CallSite* site : analysis.calls_from(*first_site->caller))
          add_blocker(*site, rejection.location, rejection.error);
      }
    }
    for (const clang::FunctionDecl* caller : callers) {
      if (!files_.may_be_editable(caller->getLocation())) continue;
      for (const auto& [lock, call] : find_locked_calls(*caller, analysis)) {
        const clang::FunctionDecl* callee = call->getDirectCallee();
        add_blocker({call, callee, caller, EvaluationContext::body}, lock->getExprLoc(),
                    Diagnostic(diag::warn_mutex_locked, describe_function(*callee)));
      }
    }
  }

  Summary::Function describe(FunctionIndex index, const SuspendAnalysis& analysis) {
    const clang::FunctionDecl& function = *get_definition_or_self(functions_[index]);
    const clang::FunctionDecl& written = get_first_written_declaration(function);
    const bool is_inferred = analysis.is_inferable(function);
    const bool is_editable = files_.may_be_editable(written.getLocation());

    Summary::Function description;
    description.name = get_display_name(function);
    description.location = files_.describe_location(written.getLocation());
    description.is_suspend = SuspendAnalysis::is_declared_suspend(function);
    if (is_inferred) {
      if (is_editable && !is_lambda(&function)) {
        summary_.dependencies.push_back({Summary::Dependency::Kind::instantiation, index,
                                         get_index(written), description.location});
      }
    } else {
      description.key = make_key(written, description.location);
      const auto overridden_methods = get_overridden_methods(function);
      for (const clang::CXXMethodDecl* overridden : overridden_methods)
        summary_.overrides.push_back({index, get_index(*overridden)});
      const bool is_annotated = has_attribute(written, AttributeKind::suspend) ||
                                has_attribute(written, AttributeKind::lowered);
      // Only its instantiations tell whether a member of a template overrides a function.
      if (is_editable && !is_annotated && overridden_methods.empty() &&
          !function.isDependentContext())
        description.insertion = find_insertion(written, description.name);
    }
    // An implicit instantiation with a body needs no other file.
    const bool is_linked = !function.isDefined() || function.getTemplateSpecializationKind() !=
                                                        clang::TSK_ImplicitInstantiation;
    if (is_linked && !is_lambda(&function) && !function.isDependentContext() &&
        function.isExternallyVisible() && !function.isMain() && !is_in_runtime(&function)) {
      summary_.symbols.push_back({index, symbol_names_.getName(&function), function.isDefined()});
    }
    return description;
  }

  static std::string make_key(const clang::FunctionDecl& written,
                              const Summary::Location& location) {
    if (written.getLocation().isFileID()) return location.text;
    // One expansion of a macro may declare several functions.
    return location.text + ' ' + get_display_name(written) + ' ' + written.getType().getAsString();
  }

  Summary::Insertion find_insertion(const clang::FunctionDecl& written, const std::string& name) {
    const clang::SourceManager& sources = unit_.context.getSourceManager();
    const clang::SourceLocation start = written.getInnerLocStart();
    // A macro may supply the specifiers, if it begins with them and does not hold the name as well.
    const bool is_in_macro =
        start.isMacroID() &&
        (!clang::Lexer::isAtStartOfMacroExpansion(start, sources, unit_.context.getLangOpts()) ||
         sources.getExpansionLoc(start) == sources.getExpansionLoc(written.getLocation()));
    const clang::FunctionTemplateDecl* generic = written.getDescribedFunctionTemplate();
    const bool is_friend =
        (generic != nullptr ? generic->getFriendObjectKind() : written.getFriendObjectKind()) !=
        clang::Decl::FOK_None;

    Summary::Insertion insertion = files_.make_insertion(start);
    if (is_in_macro) {
      insertion.error = format_message(Diagnostic(diag::err_declared_in_macro, name));
    } else if (is_friend && !written.isThisDeclarationADefinition()) {
      insertion.error = format_message(Diagnostic(diag::err_declared_as_friend, name));
    } else if (declarations_.shared_declarations.contains(start)) {
      insertion.error =
          format_message(Diagnostic(diag::err_shared_declaration, written.getDeclName()));
    }
    return insertion;
  }

  const ParsedUnit& unit_;
  ProjectFiles files_;
  DeclarationCollector declarations_;
  IndirectCalls indirect_calls_;
  clang::ASTNameGenerator symbol_names_;
  std::vector<const clang::FunctionDecl*> functions_;  // canonical, by FunctionIndex
  llvm::DenseMap<const clang::FunctionDecl*, FunctionIndex> indices_;
  Summary summary_;
};

}  // namespace

Summary summarize_unit(const ParsedUnit& unit, llvm::StringRef root_directory) {
  return Summarizer(unit, root_directory).summarize();
}

}  // namespace fermata
