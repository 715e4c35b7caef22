#include "check/substitutions.h"

#include <clang/Lex/Lexer.h>
#include <clang/Rewrite/Core/Rewriter.h>
#include <llvm/Support/Path.h>

#include "check/library.h"
#include "frontend/llvm_versions.h"

namespace fermata {
namespace {

constexpr char function_value_header[] = "fermata/base/function_value.hpp";
constexpr char visit_header[] = "fermata/inference/visit.hpp";
constexpr char invoke_header[] = "fermata/inference/invoke.hpp";

// Whether the template takes the argument as `T`, `T&`, `const T&` or `T&&`, or in such a pack.
bool deduces_whole_type(const clang::FunctionDecl& callee, std::size_t index) {
  const clang::FunctionTemplateDecl* primary = callee.getPrimaryTemplate();
  if (primary == nullptr) return false;
  for (const auto& [position, parameter] :
       llvm::enumerate(primary->getTemplatedDecl()->parameters())) {
    if (position != index && !parameter->isParameterPack()) continue;
    const clang::QualType type =
        parameter->getType().getNonPackExpansionType().getNonReferenceType();
    return type->isTemplateTypeParmType();
  }
  return false;
}

}  // namespace

bool erases_type(const clang::FunctionDecl& callee) {
  return is_in_standard_library(&callee) &&
         (has_name(&callee, {"async"}) ||
          has_name(dyn_cast<clang::CXXRecordDecl>(callee.getParent()),
                   {"function", "move_only_function", "packaged_task", "thread", "jthread"}));
}

bool accepts_function_name(const clang::FunctionDecl& callee, std::size_t index) {
  return (callee.isInStdNamespace() && has_name(&callee, {"mem_fn"})) ||
         (deduces_whole_type(callee, index) && !erases_type(callee));
}

// The tables of std::visit are the only plain callers in that header.
bool is_call_from_visit_table(const CallSite& site, const SuspendAnalysis& analysis) {
  if (site.caller == nullptr || analysis.suspends(*site.caller) ||
      !is_in_standard_library(site.caller))
    return false;
  const clang::SourceManager& sources = site.caller->getASTContext().getSourceManager();
  return llvm::sys::path::filename(
             sources.getFilename(sources.getExpansionLoc(site.caller->getLocation()))) == "variant";
}

namespace {

// Generated code includes the header of libc++'s std::__invoke, so that cannot get a lowered copy.
bool calls_builtin_invoke(const CallSite& site) {
  return has_name(site.callee, {"__invoke"}) && site.callee->getParent()->isInlineNamespace() &&
         site.callee->isInStdNamespace();
}

class Substituter : public AstVisitor {
 public:
  Substituter(const ParsedUnit& unit, const SuspendAnalysis& analysis, Substitutions& substitutions)
      : unit_(unit),
        sources_(unit.context.getSourceManager()),
        analysis_(analysis),
        substitutions_(substitutions),
        rewriter_(sources_, unit.context.getLangOpts()) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool run() {
    for (const FunctionReference& reference : analysis_.references())
      unconverted_names_.insert(reference.name->getExprLoc());
    for (const CallSite& site : analysis_.suspend_calls()) {
      replaces_visit_ = replaces_visit_ || is_call_from_visit_table(site, analysis_);
      if (calls_builtin_invoke(site))
        replace_callee(cast<clang::CallExpr>(*site.call), "::fermata_library::invoke",
                       invoke_header);
    }
    if (replaces_visit_ || !unconverted_names_.empty()) TraverseAST(unit_.context);
    for (const clang::BinaryOperator* access : member_accesses_) bind_member(*access);
    insert_includes();
    for (const auto& [file, buffer] :
         llvm::make_range(rewriter_.buffer_begin(), rewriter_.buffer_end())) {
      substitutions_.texts_by_file[sources_.getFileEntryRefForID(file)->getName().str()] = {
          buffer.begin(), buffer.end()};
    }
    return !replaced_.empty();
  }

  bool VisitCallExpr(const clang::CallExpr* call) override {
    const clang::FunctionDecl* callee = call->getDirectCallee();
    if (callee == nullptr) return true;
    const bool is_standard = callee->isInStdNamespace();
    if (is_standard && has_name(callee, {"mem_fn"})) {
      wrap_name(*call->getArg(0), *call);
    } else if (is_standard && has_name(callee, {"visit"})) {
      if (replaces_visit_) replace_callee(*call, "::fermata_library::visit", visit_header);
    } else {
      wrap_arguments(*callee, CallOperands(*call).arguments);
    }
    return true;
  }

  bool VisitCXXConstructExpr(const clang::CXXConstructExpr* construction) override {
    wrap_arguments(*construction->getConstructor(), get_arguments(*construction));
    return true;
  }

  bool VisitBinaryOperator(const clang::BinaryOperator* operation) override {
    if (operation->isPtrMemOp()) member_accesses_.push_back(operation);
    return true;
  }

 private:
  void wrap_arguments(const clang::FunctionDecl& callee,
                      llvm::ArrayRef<const clang::Expr*> arguments) {
    for (const auto& [index, argument] : llvm::enumerate(arguments)) {
      if (accepts_function_name(callee, index)) wrap_name(*argument, *argument);
    }
  }

  // Replaces `whole` if `value` is `f`, `&f` or `&T::f`.
  void wrap_name(const clang::Expr& value, const clang::Expr& whole) {
    const clang::Expr& written = *value.IgnoreImplicit();
    const clang::DeclRefExpr* name = find_suspend_name(&written);
    if (name == nullptr || !unconverted_names_.contains(name->getExprLoc())) return;
    const auto& function = cast<clang::FunctionDecl>(*name->getDecl());
    if (!has_declared_types_when_lowered(function)) return;
    const std::string text = unit_.tokens.text(unit_.tokens.range(written.getSourceRange()));
    if (replace(whole.getSourceRange(), "::fermata::abi::function_value<" + text + ">",
                function_value_header))
      wrapped_types_.insert(written.getType().getCanonicalType());
  }

  [[nodiscard]] bool has_declared_types_when_lowered(const clang::FunctionDecl& function) const {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
    const auto is_covariant = [&](const clang::CXXMethodDecl* overridden) {
      return !unit_.context.hasSameType(overridden->getReturnType(), function.getReturnType());
    };
    return (method == nullptr || llvm::none_of(method->overridden_methods(), is_covariant)) &&
           llvm::none_of(function.parameters(), [this](const clang::ParmVarDecl* parameter) {
             return analysis_.is_passed_in_place(*parameter);
           });
  }

  // `.*` cannot be overloaded. The replacement rejects a plain pointer, whose call it would change.
  void bind_member(const clang::BinaryOperator& access) {
    const clang::SourceLocation begin = access.getBeginLoc();
    if (!wrapped_types_.contains(
            access.getRHS()->getType().getCanonicalType().getUnqualifiedType()) ||
        begin.isMacroID() || access.getEndLoc().isMacroID() || sources_.isInSystemHeader(begin))
      return;
    const bool is_arrow = access.getOpcode() == clang::BO_PtrMemI;
    if (!replace(access.getOperatorLoc(), "), ", function_value_header)) return;
    rewriter_.InsertTextBefore(
        begin, is_arrow ? "::fermata::abi::bind_member(*(" : "::fermata::abi::bind_member((");
    rewriter_.InsertTextAfterToken(access.getEndLoc(), ")");
  }

  void replace_callee(const clang::CallExpr& call, const std::string& name, const char* header) {
    const auto* callee = dyn_cast<clang::DeclRefExpr>(call.getCallee()->IgnoreParenImpCasts());
    if (callee != nullptr) replace({callee->getBeginLoc(), callee->getLocation()}, name, header);
  }

  bool replace(clang::SourceRange range, const std::string& replacement, const char* header) {
    const clang::CharSourceRange text = clang::Lexer::makeFileCharRange(
        clang::CharSourceRange::getTokenRange(range), sources_, unit_.context.getLangOpts());
    if (text.isInvalid() || !replaced_.insert(text.getBegin()).second) return false;
    const llvm::StringRef original =
        clang::Lexer::getSourceText(text, sources_, unit_.context.getLangOpts());
    rewriter_.ReplaceText(text, replacement + std::string(original.count('\n'), '\n'));
    const TokenRange tokens = unit_.tokens.range(range);
    if (range.getBegin().isMacroID())
      substitutions_.originals_by_replacement[replacement] = unit_.tokens.text(tokens);
    TokenIndex& first_use = first_uses_.try_emplace(header, tokens.begin).first->second;
    first_use = std::min(first_use, tokens.begin);
    return true;
  }

  // Each before the top-level declaration that first needs it, after the user's configuration
  // macros.
  void insert_includes() {
    const Tokens& tokens = unit_.tokens;
    for (const auto& [header, use] : first_uses_) {
      TokenIndex begin = 0;
      for (const clang::Decl* decl : unit_.context.getTranslationUnitDecl()->decls()) {
        const TokenIndex candidate = tokens.index(decl->getBeginLoc());
        if (candidate <= use && !decl->isImplicit()) begin = std::max(begin, candidate);
      }
      while (begin > 0 && !tokens.is(begin - 1, tok::semi, tok::r_brace) &&
             !tok::isAnnotation(tokens.kind(begin - 1)))
        --begin;
      const clang::SourceLocation location = sources_.getExpansionLoc(tokens.location(begin));
      const clang::PresumedLoc position = sources_.getPresumedLoc(location);
      rewriter_.InsertTextBefore(location, "\n#include <" + header + ">\n#line " +
                                               std::to_string(position.getLine()) + "\n" +
                                               std::string(position.getColumn() - 1, ' '));
    }
  }

  const ParsedUnit& unit_;
  clang::SourceManager& sources_;
  const SuspendAnalysis& analysis_;
  Substitutions& substitutions_;
  clang::Rewriter rewriter_;
  bool replaces_visit_ = false;
  llvm::DenseSet<clang::SourceLocation> unconverted_names_;
  llvm::DenseSet<clang::SourceLocation> replaced_;
  llvm::DenseSet<clang::QualType> wrapped_types_;
  std::vector<const clang::BinaryOperator*> member_accesses_;
  std::map<std::string, TokenIndex> first_uses_;  // by header
};

}  // namespace

bool add_substitutions(const ParsedUnit& unit, const SuspendAnalysis& analysis,
                       Substitutions& substitutions) {
  return Substituter(unit, analysis, substitutions).run();
}

void restore_stringized_arguments(const ParsedUnit& unit, const Substitutions& substitutions,
                                  Edits& edits) {
  if (substitutions.originals_by_replacement.empty()) return;
  for (TokenIndex token = 0; token < unit.tokens.size(); ++token) {
    if (!unit.tokens.is(token, tok::string_literal) || !unit.tokens.location(token).isMacroID())
      continue;
    std::string text = unit.tokens.text(token).str();
    for (const auto& [replacement, original] : substitutions.originals_by_replacement) {
      for (std::size_t index = 0; (index = text.find(replacement, index)) != std::string::npos;)
        text.replace(index, replacement.size(), original);
    }
    if (text != unit.tokens.text(token))
      edits.replace(TokenRange::single(token), TokenRope::literal(text));
  }
}

}  // namespace fermata
