#include "frontend/parse.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>

#include "frontend/attributes.h"
#include "frontend/llvm_versions.h"
#include "frontend/macro_log.h"
#include "frontend/macro_swapper.h"

namespace fermata {
namespace {

// Functions are identified by location, which is the same in each parse with the same macros.
using FunctionLocations = std::set<clang::SourceLocation>;

class BodySkipper : public clang::ASTConsumer {
 public:
  explicit BodySkipper(const FunctionLocations& skipped_bodies) : skipped_bodies_(skipped_bodies) {}

  bool shouldSkipFunctionBody(clang::Decl* decl) override {
    return skipped_bodies_.count(decl->getLocation()) != 0;
  }

  // Clang passes each instantiated definition too.
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (const clang::Decl* decl : group) {
      const auto* function = dyn_cast<clang::FunctionDecl>(decl);
      is_skipped_body_used_ |=
          function != nullptr && function->hasSkippedBody() && !function->isTemplated();
    }
    return true;
  }

  [[nodiscard]] bool is_skipped_body_used() const { return is_skipped_body_used_; }

 private:
  const FunctionLocations& skipped_bodies_;
  bool is_skipped_body_used_ = false;
};

class Action : public clang::ASTFrontendAction {
 public:
  enum class Job : std::uint8_t { preprocess, parse };

  Action(Job job, ClangMacroScope scope, const UseUnit& use, FunctionLocations skipped_bodies = {})
      : job_(job), scope_(scope), use_(use), skipped_bodies_(std::move(skipped_bodies)) {}

  [[nodiscard]] bool is_complete() const { return is_complete_; }

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*compiler*/,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<BodySkipper>(skipped_bodies_);
  }

  void ExecuteAction() override {
    clang::CompilerInstance& compiler = getCompilerInstance();
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    const Tokens& tokens = tokens_.emplace(preprocessor);
    const MacroLog& macros = macros_.emplace(preprocessor);
    if (scope_ != ClangMacroScope::all_files) add_macro_swapper(preprocessor, scope_);
    if (job_ == Job::preprocess) {
      compiler.getDiagnostics().setFatalsAsError(true);  // to continue after a missing header
      preprocessor.IgnorePragmas();
      preprocessor.EnterMainSourceFile();
      preprocessor.LexTokensUntilEOF();
    } else {
      ASTFrontendAction::ExecuteAction();
    }
    is_complete_ = !static_cast<BodySkipper&>(compiler.getASTConsumer()).is_skipped_body_used();
    if (!is_complete_) return;
    Reporter reporter(compiler.getDiagnostics());
    use_({compiler.getASTContext(), tokens, reporter, macros});
  }

 private:
  Job job_;
  ClangMacroScope scope_;
  const UseUnit& use_;
  FunctionLocations skipped_bodies_;
  bool is_complete_ = true;
  std::optional<Tokens> tokens_;
  std::optional<MacroLog> macros_;
};

// The plain template whose body is being parsed; null if there is none.
const clang::FunctionDecl* find_open_template(const clang::Sema& sema) {
  const clang::FunctionDecl* outermost = nullptr;
  for (const clang::DeclContext* context = sema.CurContext; context != nullptr;
       context = context->getLexicalParent()) {
    if (const auto* function = dyn_cast<clang::FunctionDecl>(context)) outermost = function;
  }
  const bool is_plain_template = outermost != nullptr && outermost->isTemplated() &&
                                 !has_attribute(*outermost, AttributeKind::suspend);
  return is_plain_template && !sema.inTemplateInstantiation() ? outermost : nullptr;
}

class DiagnosticPrinter : public clang::TextDiagnosticPrinter {
 public:
  using TextDiagnosticPrinter::TextDiagnosticPrinter;

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
    if (!diagnostic.getLocation().isValid()) return;
    if (level == clang::DiagnosticsEngine::Error && compiler->hasSema()) {
      if (const clang::FunctionDecl* function = find_open_template(compiler->getSema()))
        invalid_templates.insert(function->getLocation());
    }
    const clang::SourceManager& sources = diagnostic.getSourceManager();
    involves_system_header |=
        sources.isInSystemHeader(sources.getSpellingLoc(diagnostic.getLocation()));
  }

  const clang::CompilerInstance* compiler = nullptr;
  bool involves_system_header = false;
  FunctionLocations invalid_templates;
};

struct ParseResult {
  std::string diagnostics;
  unsigned error_count = 0;
  bool has_compiled = false;
  bool involves_system_header = false;
  FunctionLocations invalid_templates;
};

void remap_substituted_files(const ParseRequest& request, clang::PreprocessorOptions& options) {
  for (const auto& [path, text] : request.substituted_files)
    options.addRemappedFile(path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
}

ParseResult parse_once(const ParseRequest& request, const clang::CompilerInvocation& settings,
                       ClangMacroScope scope, const UseUnit& use,
                       const FunctionLocations& skipped_bodies) {
  const auto invocation = std::make_shared<clang::CompilerInvocation>(settings);
  invocation->getFrontendOpts().SkipFunctionBodies = !skipped_bodies.empty();
  clang::PreprocessorOptions& options = invocation->getPreprocessorOpts();
  remap_substituted_files(request, options);
  if (!request.replacement.empty()) {
    options.addRemappedFile(request.input,
                            llvm::MemoryBuffer::getMemBufferCopy(request.replacement).release());
    if (llvm::StringRef(request.replacement).split('\n').second.starts_with(without_forced_headers))
      options.Includes.clear();
  }
  if (scope != ClangMacroScope::all_files)
    predefine_swapped_macros(request.compiler_macros, options);

  std::string text;
  llvm::raw_string_ostream stream(text);
  stream.enable_colors(true);
  DiagnosticPrinter printer(stream, get_printer_options(*invocation));
  Action action(Action::Job::parse, scope, use, skipped_bodies);
  const auto compiler = new_compiler(invocation, &printer);
  printer.compiler = compiler.get();
  compiler->setVerboseOutputStream(stream);
  compiler->ExecuteAction(action);
  return {text, printer.getNumErrors(),
          action.is_complete() && !compiler->getDiagnostics().hasUncompilableErrorOccurred(),
          printer.involves_system_header, printer.invalid_templates};
}

// GCC accepts some errors in a template that is never instantiated, so Clang must skip its body.
// The target compiler still checks it.
ParseResult parse_with_macros(const ParseRequest& request,
                              const clang::CompilerInvocation& settings, ClangMacroScope scope,
                              const UseUnit& use) {
  ParseResult whole = parse_once(request, settings, scope, use, {});
  if (whole.has_compiled || whole.invalid_templates.empty() || request.compiler_macros.empty())
    return whole;
  ParseResult partial = parse_once(request, settings, scope, use, whole.invalid_templates);
  return partial.has_compiled ? partial : whole;
}

void predefine(const ParseRequest& request, clang::PreprocessorOptions& options) {
  std::vector<std::pair<std::string, bool>> macros;  // true: to undefine
  if (request.compiler_macros.empty()) {
    for (const char* name : {"__clang__", "__clang_major__", "__clang_minor__",
                             "__clang_patchlevel__", "__clang_version__", "__llvm__"}) {
      macros.emplace_back(name, true);
    }
    // Clang calls itself GCC 4.2.1, so any test of the version comes out the other way.
    for (const char* macro : {"__GNUC__=99", "__GNUG__=99", "__GNUC_MINOR__=99",
                              "__GNUC_PATCHLEVEL__=99", "__VERSION__=\"99\""}) {
      macros.emplace_back(macro, false);
    }
  } else {
    options.UsePredefines = false;
    for (const std::string& macro : request.compiler_macros) macros.emplace_back(macro, false);
  }
  options.Macros.insert(options.Macros.begin(), macros.begin(), macros.end());
}

}  // namespace

bool parse(const ParseRequest& request, Diagnostics diagnostics, const UseUnit& use) {
  clang::IgnoringDiagConsumer silence;
  const auto invocation =
      make_invocation(request, diagnostics == Diagnostics::hidden ? &silence : nullptr);
  if (invocation == nullptr) return false;

  const bool knows_compiler = !request.compiler_macros.empty();
  ParseResult best = parse_with_macros(
      request, *invocation,
      knows_compiler ? ClangMacroScope::toolchain_headers : ClangMacroScope::all_files, use);
  // If no attempt compiles, the one with the fewest errors has the fewest spurious ones.
  const auto retry = [&](ClangMacroScope scope) {
    ParseResult result = parse_with_macros(request, *invocation, scope, use);
    if (result.has_compiled || result.error_count < best.error_count) best = std::move(result);
  };
  if (knows_compiler && !best.has_compiled && best.involves_system_header)
    retry(ClangMacroScope::system_headers);
  if (knows_compiler && !best.has_compiled) retry(ClangMacroScope::all_files);

  if (diagnostics == Diagnostics::printed ||
      (diagnostics == Diagnostics::printed_if_compiled && best.has_compiled))
    llvm::errs() << best.diagnostics;
  return best.error_count == 0;
}

bool preprocess(const ParseRequest& request, const UseUnit& use) {
  clang::IgnoringDiagConsumer silence;
  const auto invocation = make_invocation(request, &silence);
  if (invocation == nullptr) return false;
  predefine(request, invocation->getPreprocessorOpts());
  remap_substituted_files(request, invocation->getPreprocessorOpts());
  bool used = false;
  const UseUnit note_and_use = [&](const ParsedUnit& unit) {
    used = true;
    use(unit);
  };
  Action action(Action::Job::preprocess, ClangMacroScope::all_files, note_and_use);
  new_compiler(invocation, &silence)->ExecuteAction(action);
  return used;
}

}  // namespace fermata
