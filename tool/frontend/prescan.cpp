#include "frontend/prescan.h"

namespace fermata {
namespace {

std::set<clang::FileID> runtime_files(const Tokens& tokens) {
  constexpr llvm::StringLiteral landmark = "fermata/abi/config.hpp";
  const auto found = llvm::find_if(tokens.inclusions(), [&](const Inclusion& inclusion) {
    return inclusion.spelled_name == landmark;
  });
  if (found == tokens.inclusions().end()) return {};
  const std::string directory =
      (found->file.getName().drop_back(landmark.size()) + "fermata/").str();
  std::set<clang::FileID> files;
  for (const Inclusion& inclusion : tokens.inclusions()) {
    if (inclusion.file.getName().starts_with(directory)) files.insert(inclusion.entered);
  }
  return files;
}

}  // namespace

std::vector<TokenIndex> find_trigger_tokens(const ParsedUnit& unit) {
  const clang::SourceManager& sources = unit.context.getSourceManager();
  const Tokens& tokens = unit.tokens;
  const std::set<clang::FileID> runtime = runtime_files(tokens);
  const auto is_word = [&](TokenIndex token, llvm::StringRef word) {
    return tokens.is(token, tok::identifier) && tokens.length(token) == word.size() &&
           tokens.text(token) == word;
  };

  std::vector<TokenIndex> trigger_tokens;
  TokenIndex attributes_end = 0;
  for (TokenIndex token = 0; token < tokens.size(); ++token) {
    if (tokens.is(token, tok::l_square)) {
      attributes_end = std::max(attributes_end, tokens.skip_attribute(token));
    }
    const bool is_attribute =
        token < attributes_end && (is_word(token, "suspend") || is_word(token, "__suspend__"));
    const bool names_runtime =
        is_word(token, "fermata") &&
        runtime.count(sources.getDecomposedExpansionLoc(tokens.location(token)).first) == 0;
    if (is_attribute || names_runtime) trigger_tokens.push_back(token);
  }
  return trigger_tokens;
}

bool spells_trigger_token(const ParsedUnit& unit) {
  const clang::SourceManager& sources = unit.context.getSourceManager();
  const std::set<clang::FileID> runtime = runtime_files(unit.tokens);
  const auto spells = [&](clang::FileID file) {
    if (file.isInvalid() || runtime.count(file) != 0 ||
        sources.isInSystemHeader(sources.getLocForStartOfFile(file))) {
      return false;
    }
    const llvm::StringRef text = sources.getBufferData(file);
    return text.contains("[[suspend]]") || text.contains("fermata::");
  };
  return spells(sources.getMainFileID()) ||
         llvm::any_of(unit.tokens.inclusions(),
                      [&](const Inclusion& inclusion) { return spells(inclusion.entered); });
}

}  // namespace fermata
