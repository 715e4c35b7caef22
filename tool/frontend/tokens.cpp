#include "frontend/tokens.h"

#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>

namespace fermata {

class Tokens::Recorder : public clang::PPCallbacks {
 public:
  explicit Recorder(Tokens& tokens) : tokens_(tokens) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*previous*/,
                        clang::SourceLocation /*location*/) override {
    tokens_.file_runs_.emplace_back(file, tokens_.size());
    if (reason == LexedFileChangeReason::EnterFile && !tokens_.inclusions_.empty() &&
        tokens_.sources_.getFileEntryRefForID(file)) {
      tokens_.inclusions_.back().entered = file;
    }
  }

  void InclusionDirective(clang::SourceLocation hash, const clang::Token& /*keyword*/,
                          llvm::StringRef name, bool angled, clang::CharSourceRange /*name_range*/,
                          clang::OptionalFileEntryRef file, llvm::StringRef /*search_path*/,
                          llvm::StringRef /*relative_path*/, const clang::Module* /*module*/,
                          bool /*imported*/, clang::SrcMgr::CharacteristicKind /*kind*/) override {
    if (!file) return;
    tokens_.inclusion_indices_[hash] = tokens_.inclusions_.size();
    tokens_.inclusions_.push_back({hash, *file, name.str(), angled, {}});
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    if (name.getIdentifierInfo()->isStr("__COUNTER__")) {
      tokens_.counters_.push_back(tokens_.sources_.getExpansionLoc(name.getLocation()));
    }
  }

  // The preprocessor has entered a buffer with the operand's unescaped text.
  void PragmaDirective(clang::SourceLocation location,
                       clang::PragmaIntroducerKind introducer) override {
    if (introducer != clang::PIK__Pragma) return;

    const auto* lexer = static_cast<const clang::Lexer*>(tokens_.preprocessor_.getCurrentLexer());
    const llvm::StringRef text = llvm::StringRef(lexer->getBufferLocation()).split('\n').first;
    tokens_.pragma_operators_.push_back({tokens_.size(), location, text.trim().str()});
  }

  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation /*endif*/) override {
    tokens_.skipped_by_end_[range.getEnd()] = range.getBegin();
  }

 private:
  Tokens& tokens_;
};

Tokens::Tokens(clang::Preprocessor& preprocessor)
    : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()) {
  preprocessor.addPPCallbacks(std::make_unique<Recorder>(*this));
  preprocessor.setTokenWatcher([this](const clang::Token& token) {
    // Clang parses an OpenMP directive from ordinary tokens between these two.
    if (token.isOneOf(tok::annot_pragma_openmp, tok::annot_pragma_openmp_end)) {
      if (!pragma_operators_.empty() && pragma_operators_.back().location == token.getLocation())
        pragma_operators_.pop_back();
      tokens_.push_back({token.getLocation(), 0, token.getKind(), true});
    }
    if (token.isAnnotation() || token.is(tok::eof)) return;
    tokens_.push_back({token.getLocation(), token.getLength(), token.getKind(),
                       token.hasLeadingSpace() || token.isAtStartOfLine()});
  });
}

void Tokens::index_file(clang::FileID file) const {
  if (!indexed_files_.insert(file).second) return;
  for (std::size_t run = 0; run < file_runs_.size(); ++run) {
    if (file_runs_[run].first != file) continue;
    const TokenIndex end = run + 1 < file_runs_.size() ? file_runs_[run + 1].second : size();
    for (TokenIndex i = file_runs_[run].second; i < end; ++i) indices_[tokens_[i].location] = i;
  }
}

TokenIndex Tokens::index(clang::SourceLocation location) const {
  if (location.isInvalid()) return no_token;
  if (const auto found = indices_.find(location); found != indices_.end()) return found->second;
  index_file(sources_.getFileID(sources_.getExpansionLoc(location)));
  if (const auto found = indices_.find(location); found != indices_.end()) return found->second;

  // The parser splits `>>` at the end of template arguments.
  if (location.isMacroID() && !sources_.getImmediateExpansionRange(location).isTokenRange()) {
    return index(sources_.getImmediateExpansionRange(location).getBegin());
  }
  const auto before = indices_.find(location.getLocWithOffset(-1));
  return before != indices_.end() && is(before->second, tok::greatergreater) ? before->second
                                                                             : no_token;
}

TokenRange Tokens::range(clang::SourceRange range) const {
  const TokenIndex first = index(range.getBegin());
  const TokenIndex last = index(range.getEnd());
  if (first == no_token || last == no_token) return {};
  return {first, last + 1};
}

llvm::StringRef Tokens::text(TokenIndex i) const {
  return {sources_.getCharacterData(sources_.getSpellingLoc(location(i))), length(i)};
}

std::string Tokens::text(TokenRange range) const {
  std::string words;
  for (TokenIndex i = range.begin; i < range.end; ++i) {
    if (i != range.begin && follows_space(i)) words += ' ';
    words += text(i);
  }
  return words;
}

TokenIndex Tokens::partner(TokenIndex bracket) const {
  const auto change = [this](TokenIndex i) {
    if (is(i, tok::l_paren, tok::l_square, tok::l_brace)) return 1;
    return is(i, tok::r_paren, tok::r_square, tok::r_brace) ? -1 : 0;
  };
  const int direction = change(bracket);
  TokenIndex i = bracket;
  for (int depth = direction; depth != 0 && i < size(); depth += change(i)) i += direction;
  return i;
}

TokenIndex Tokens::skip(TokenIndex i) const {
  return (is(i, tok::l_paren, tok::l_square, tok::l_brace) ? partner(i) : i) + 1;
}

TokenIndex Tokens::skip_attribute(TokenIndex i) const {
  if (is(i, tok::l_square) && is(i + 1, tok::l_square)) return skip(i);
  if (is(i, tok::kw_alignas, tok::kw___attribute, tok::kw___declspec)) return skip(i + 1);
  return i;
}

TokenIndex Tokens::with_leading_attributes(TokenIndex i) const {
  while (i > 0 && is(i - 1, tok::r_square, tok::r_paren)) {
    const TokenIndex start = partner(i - 1) - (is(i - 1, tok::r_paren) ? 1 : 0);
    if (skip_attribute(start) != i) break;
    i = start;
  }
  return i;
}

std::vector<AttributeItem> Tokens::attributes(TokenRange range) const {
  std::vector<AttributeItem> items;
  for (TokenIndex i = range.begin; i < range.end; ++i) {
    if (!is(i, tok::l_square, tok::kw___attribute) || skip_attribute(i) == i) continue;
    const TokenRange whole{i, skip_attribute(i)};
    TokenRange list{i + (is(i, tok::l_square) ? 2 : 3), whole.end - 2};
    if (is(list.begin, tok::kw_using)) list.begin += 3;
    for (TokenIndex first = list.begin, end = first; first < list.end; first = ++end) {
      while (end < list.end && !is(end, tok::comma)) end = skip(end);
      if (first == end) continue;
      const TokenIndex name = is(first + 1, tok::coloncolon) ? first + 2 : first;
      const bool alone = first == list.begin && end == list.end;
      items.push_back({text(name).trim('_'), alone ? whole : TokenRange{first, end}});
    }
    i = whole.end - 1;
  }
  return items;
}

llvm::ArrayRef<PragmaOperator> Tokens::get_pragma_operators(TokenRange range) const {
  const auto find_first = [this](TokenIndex token) {
    return llvm::partition_point(
               pragma_operators_,
               [=](const PragmaOperator& each) { return each.next_token < token; }) -
           pragma_operators_.begin();
  };
  return llvm::ArrayRef(pragma_operators_)
      .take_front(find_first(range.end))
      .drop_front(find_first(range.begin));
}

bool Tokens::is_skipped(clang::SourceLocation location) const {
  const auto range = skipped_by_end_.upper_bound(location);
  return range != skipped_by_end_.end() && range->second < location;
}

std::vector<llvm::StringRef> Tokens::get_skipped_groups(clang::FileID file) const {
  std::vector<llvm::StringRef> groups;
  for (const auto& [end, begin] :
       llvm::make_range(skipped_by_end_.lower_bound(sources_.getLocForStartOfFile(file)),
                        skipped_by_end_.upper_bound(sources_.getLocForEndOfFile(file))))
    groups.push_back(sources_.getBufferData(file).slice(sources_.getFileOffset(begin),
                                                        sources_.getFileOffset(end)));
  return groups;
}

bool Tokens::is_macro_at(llvm::StringRef name, clang::SourceLocation where,
                         bool before_parenthesis) const {
  const clang::IdentifierTable& identifiers = preprocessor_.getIdentifierTable();
  const auto found = identifiers.find(name);
  if (found == identifiers.end() || !found->second->hadMacroDefinition()) return false;
  const clang::MacroInfo* macro =
      preprocessor_.getMacroDefinitionAtLoc(found->second, where).getMacroInfo();
  if (macro == nullptr || macro->isBuiltinMacro()) return false;
  if (macro->isFunctionLike()) return before_parenthesis;
  return macro->getNumTokens() != 1 || macro->tokens()[0].getIdentifierInfo() != found->second;
}

std::optional<std::string> Tokens::macro_text(llvm::StringRef name) const {
  const clang::MacroInfo* macro = preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(name));
  if (macro == nullptr) return std::nullopt;
  std::string text;
  for (const clang::Token& token : macro->tokens()) text += preprocessor_.getSpelling(token);
  return text;
}

bool Tokens::has_pragma_once(clang::FileEntryRef file) const {
  return preprocessor_.getHeaderSearchInfo().getFileInfo(file).isPragmaOnce;
}

std::string Tokens::unused_prefix() const {
  std::string prefix = "fm";
  const auto taken = [&prefix](const auto& identifier) {
    llvm::StringRef name = identifier.getKey();
    return name.consume_front(prefix) && name.drop_while(llvm::isDigit).starts_with("_");
  };
  while (llvm::any_of(preprocessor_.getIdentifierTable(), taken)) prefix += 'x';
  return prefix;
}

}  // namespace fermata
