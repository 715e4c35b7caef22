// What the preprocessor did: the tokens that the parser saw, and the files that they came from.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "frontend/clang.h"
#include "ir/token_rope.h"

namespace clang {
class Preprocessor;
}

namespace fermata {

struct Inclusion {
  clang::SourceLocation hash;
  clang::FileEntryRef file;
  std::string spelled_name;
  bool angled = false;
  clang::FileID entered;  // invalid if a guard or #pragma once skipped it
};

// One attribute in a list, as `gnu::cold` or `format(printf, 1, 2)`.
struct AttributeItem {
  llvm::StringRef name;
  TokenRange removal;  // with the brackets, if it is alone in them
};

// A `_Pragma("...")`, which leaves no token.
struct PragmaOperator {
  TokenIndex next_token;
  clang::SourceLocation location;
  std::string text;  // as after `#pragma`
};

class Tokens {
 public:
  explicit Tokens(clang::Preprocessor& preprocessor);
  Tokens(const Tokens&) = delete;
  Tokens& operator=(const Tokens&) = delete;

  // no_token if no token of the user's starts there.
  [[nodiscard]] TokenIndex index(clang::SourceLocation location) const;
  [[nodiscard]] TokenRange range(clang::SourceRange range) const;
  [[nodiscard]] TokenIndex size() const { return static_cast<TokenIndex>(tokens_.size()); }

  [[nodiscard]] clang::SourceLocation location(TokenIndex i) const { return tokens_[i].location; }
  [[nodiscard]] unsigned length(TokenIndex i) const { return tokens_[i].length; }
  [[nodiscard]] tok::TokenKind kind(TokenIndex i) const {
    return i < size() ? tokens_[i].kind : tok::eof;
  }
  template <class... Kinds>
  [[nodiscard]] bool is(TokenIndex i, Kinds... kinds) const {
    return ((kind(i) == kinds) || ...);
  }
  [[nodiscard]] bool follows_space(TokenIndex i) const { return tokens_[i].follows_space; }
  [[nodiscard]] llvm::StringRef text(TokenIndex i) const;
  [[nodiscard]] std::string text(TokenRange range) const;

  // How many template argument lists the token opens, or if negative, closes.
  [[nodiscard]] int get_angle_depth_change(TokenIndex i) const {
    if (is(i, tok::less)) return 1;
    return is(i, tok::greater) ? -1 : is(i, tok::greatergreater) ? -2 : 0;
  }
  // The other bracket of a pair, in either direction.
  [[nodiscard]] TokenIndex partner(TokenIndex bracket) const;
  // The token after this one, or after its group if it opens one.
  [[nodiscard]] TokenIndex skip(TokenIndex i) const;
  // The token behind `[[...]]`, `alignas(...)` or `__attribute__((...))`; `i` if none starts there.
  [[nodiscard]] TokenIndex skip_attribute(TokenIndex i) const;
  // The first token of the attributes that stand right before `i`.
  [[nodiscard]] TokenIndex with_leading_attributes(TokenIndex i) const;
  [[nodiscard]] std::vector<AttributeItem> attributes(TokenRange range) const;

  [[nodiscard]] const std::vector<Inclusion>& inclusions() const { return inclusions_; }
  // Null if the directive was skipped, or is no #include.
  [[nodiscard]] const Inclusion* inclusion_at(clang::SourceLocation hash) const {
    const auto found = inclusion_indices_.find(hash);
    return found != inclusion_indices_.end() ? &inclusions_[found->second] : nullptr;
  }
  [[nodiscard]] const std::vector<clang::SourceLocation>& counter_uses() const { return counters_; }
  // Those that stand directly before the tokens in `range`.
  [[nodiscard]] llvm::ArrayRef<PragmaOperator> get_pragma_operators(TokenRange range) const;
  [[nodiscard]] bool is_skipped(clang::SourceLocation location) const;
  // The text of each conditional group of the file that the preprocessor skipped.
  [[nodiscard]] std::vector<llvm::StringRef> get_skipped_groups(clang::FileID file) const;
  [[nodiscard]] bool is_macro_at(llvm::StringRef name, clang::SourceLocation where,
                                 bool before_parenthesis) const;
  // The tokens of an object-like macro at the end of the file, if it is defined there.
  [[nodiscard]] std::optional<std::string> macro_text(llvm::StringRef name) const;
  [[nodiscard]] bool has_pragma_once(clang::FileEntryRef file) const;
  // A start of names that nothing in the translation unit has, not even with digits after it.
  [[nodiscard]] std::string unused_prefix() const;

 private:
  class Recorder;

  struct Token {
    clang::SourceLocation location;
    unsigned length;
    tok::TokenKind kind;
    bool follows_space;
  };

  void index_file(clang::FileID file) const;

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  std::vector<Token> tokens_;
  std::vector<std::pair<clang::FileID, TokenIndex>> file_runs_;
  std::vector<Inclusion> inclusions_;
  llvm::DenseMap<clang::SourceLocation, std::size_t> inclusion_indices_;
  std::vector<clang::SourceLocation> counters_;
  std::vector<PragmaOperator> pragma_operators_;
  std::map<clang::SourceLocation, clang::SourceLocation> skipped_by_end_;
  // Most tokens are in headers that nothing is asked about, so files are indexed on demand.
  mutable std::set<clang::FileID> indexed_files_;
  mutable llvm::DenseMap<clang::SourceLocation, TokenIndex> indices_;
};

}  // namespace fermata
