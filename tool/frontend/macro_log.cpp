#include "frontend/macro_log.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "frontend/resource_directory.h"

namespace fermata {
namespace {

// The other builtin headers, such as <immintrin.h>, expand to builtins that only Clang has.
bool is_in_standard_builtin_header(clang::SourceLocation location,
                                   const clang::SourceManager& sources) {
  const llvm::StringRef path = sources.getFilename(sources.getSpellingLoc(location));
  const llvm::StringRef name = llvm::sys::path::filename(path).ltrim('_');
  return path.starts_with(get_resource_directory()) &&
         (name.starts_with("std") || name.starts_with("float") || name == "limits.h");
}

}  // namespace

std::string normalize_definition(llvm::StringRef text, const clang::LangOptions& language) {
  const auto [head, rest] = text.split(' ');
  const std::string body = rest.str();  // the lexer needs the terminating null
  clang::Lexer lexer({}, language, body.data(), body.data(), body.data() + body.size());
  std::string normalized = head.str();
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    normalized += ' ';
    normalized.append(lexer.getBufferLocation() - token.getLength(), token.getLength());
  }
  return normalized;
}

class MacroLog::Recorder : public clang::PPCallbacks {
 public:
  explicit Recorder(MacroLog& log) : log_(log) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                    clang::SourceRange range, const clang::MacroArgs* /*arguments*/) override {
    if (log_.preprocessor_.isParsingIfOrElifDirective()) return;
    log_.expansions_.push_back({name.getIdentifierInfo(), definition.getMacroInfo(), range});
  }

 private:
  MacroLog& log_;
};

MacroLog::MacroLog(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<Recorder>(*this));
}

std::vector<MacroUse> MacroLog::find_uses(InvocationFilter is_selected) const {
  const clang::SourceManager& sources = preprocessor_.getSourceManager();
  std::vector<MacroUse> uses;
  for (llvm::ArrayRef<Expansion> rest = expansions_; !rest.empty();) {
    // The macros in an invocation's body and arguments are recorded right after it.
    const clang::SourceLocation begin = sources.getExpansionLoc(rest.front().range.getBegin());
    clang::SourceLocation end = begin;
    const llvm::ArrayRef<Expansion> nested = rest.take_while([&](const Expansion& expansion) {
      const clang::CharSourceRange range = sources.getExpansionRange(expansion.range);
      if (range.getBegin() < begin || end < range.getBegin()) return false;
      end = std::max(end, range.getEnd());
      return true;
    });
    rest = rest.drop_front(nested.size());

    const auto is_pragma = [](const Expansion& each) { return each.name->isStr("_Pragma"); };
    if (!is_selected(begin, llvm::any_of(nested, is_pragma))) continue;
    llvm::SmallPtrSet<const clang::MacroInfo*, 8> seen;
    for (const Expansion& expansion : nested) {
      const clang::MacroInfo& macro = *expansion.macro;
      if (macro.isBuiltinMacro() ||
          is_in_standard_builtin_header(macro.getDefinitionLoc(), sources) ||
          is_in_standard_builtin_header(expansion.range.getBegin(), sources) ||
          !seen.insert(&macro).second) {
        continue;
      }
      const llvm::StringRef name = expansion.name->getName();
      uses.push_back({name.str(), spell_definition(name, macro), begin, is_restored(expansion)});
    }
  }
  return uses;
}

std::string MacroLog::get_definition(llvm::StringRef name, clang::SourceLocation location) const {
  const clang::MacroInfo* const macro =
      preprocessor_.getMacroDefinitionAtLoc(preprocessor_.getIdentifierInfo(name), location)
          .getMacroInfo();
  return macro != nullptr ? spell_definition(name, *macro) : "";
}

std::string MacroLog::spell_definition(llvm::StringRef name, const clang::MacroInfo& macro) const {
  std::string text = name.str();
  if (macro.isFunctionLike()) {
    std::vector<llvm::StringRef> parameters;
    for (const clang::IdentifierInfo* parameter : macro.params()) {
      parameters.push_back(parameter->isStr("__VA_ARGS__") ? "..." : parameter->getName());
    }
    text += "(" + llvm::join(parameters, ",") + (macro.isGNUVarargs() ? "...)" : ")");
  }
  for (const clang::Token& token : macro.tokens()) text += " " + preprocessor_.getSpelling(token);
  return text;
}

bool MacroLog::is_restored(const Expansion& expansion) const {
  int definition_count = 0;
  for (const clang::MacroDirective* directive =
           preprocessor_.getLocalMacroDirectiveHistory(expansion.name);
       directive != nullptr; directive = directive->getPrevious()) {
    const auto* definition = dyn_cast<clang::DefMacroDirective>(directive);
    if (definition != nullptr && definition->getInfo() == expansion.macro) ++definition_count;
  }
  return definition_count > 1;
}

}  // namespace fermata
