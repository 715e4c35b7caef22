// Output text before it is rendered: our own words, mixed with runs of the user's tokens.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace fermata {

// An index into the tokens of the translation unit, after macro expansion.
using TokenIndex = unsigned;
inline constexpr TokenIndex no_token = std::numeric_limits<TokenIndex>::max();

struct TokenRange {
  TokenIndex begin = 0;
  TokenIndex end = 0;

  static TokenRange single(TokenIndex token) { return {token, token + 1}; }
  [[nodiscard]] bool empty() const { return begin >= end; }
  [[nodiscard]] bool contains(TokenIndex token) const { return begin <= token && token < end; }
  [[nodiscard]] TokenRange inner() const { return {begin + 1, end - 1}; }
};

using VariableId = int;
inline constexpr VariableId no_variable = -1;

class Edits;

struct Fragment {
  enum class Kind : std::uint8_t {
    text,         // ours; may name `variable`
    literal,      // ours, and safe from the user's macros: a comment or a string
    source,       // the user's tokens in `range`, with edits applied
    unprinted,    // only counts as a use of the variables in `range`
    line,         // starts a line, indented by `depth`, that belongs to the token at `range.begin`
    comments,     // the comments before the tokens in `range`, each on a line at `depth`
    trailing,     // the comment that follows the token at `range.begin` on its line
    begin_edits,  // `overlay` applies to all source tokens up to the matching `end_edits`
    end_edits,
  };

  Kind kind = Kind::text;
  std::string text;
  TokenRange range;
  VariableId variable = no_variable;
  int depth = 0;
  bool keeps_pragmas = false;
  bool holds_line = false;  // the source tokens on this line do not move to their own lines
  std::shared_ptr<const Edits> overlay;  // edits for this copy of the tokens only
};

class TokenRope {
 public:
  TokenRope() = default;
  TokenRope(const char* text)
      : TokenRope(std::string(text)) {}  // NOLINT(google-explicit-constructor)
  TokenRope(std::string text);           // NOLINT(google-explicit-constructor)
  TokenRope(TokenRange range);           // NOLINT(google-explicit-constructor)
  TokenRope(TokenRange range, std::shared_ptr<const Edits> overlay);
  explicit TokenRope(Fragment piece) { pieces_.push_back(std::move(piece)); }

  static TokenRope literal(std::string text);
  static TokenRope variable(std::string name, VariableId variable);
  static TokenRope line(int depth, TokenIndex origin = no_token, bool holds_line = false);
  static TokenRope comments(int depth, TokenRange range, bool keeps_pragmas);
  static TokenRope trailing_comment(TokenIndex token);
  static TokenRope with_edits(std::shared_ptr<const Edits> edits, const TokenRope& code);
  // Prints nothing, but uses the variables that `code` uses.
  static TokenRope uses_of(const TokenRope& code);

  TokenRope& operator+=(TokenRope other);
  // A copy with `replacement` instead of the source tokens in `range`.
  [[nodiscard]] TokenRope replace(TokenRange range, const TokenRope& replacement) const;
  [[nodiscard]] bool empty() const { return pieces_.empty(); }
  [[nodiscard]] const std::vector<Fragment>& pieces() const { return pieces_; }

 private:
  std::vector<Fragment> pieces_;
};

template <class... Parts>
TokenRope concat(Parts&&... parts) {
  TokenRope code;
  ((code += TokenRope(std::forward<Parts>(parts))), ...);
  return code;
}

TokenRope join(const std::vector<TokenRope>& items, const char* separator = ", ");

// The text as a C++ string literal.
std::string string_literal(const std::string& text);

// A name from the support library of generated code.
inline std::string abi(const std::string& name) { return "fermata::abi::" + name; }

// Replacements for ranges of tokens. Ranges nest or are disjoint. A replacement may contain the
// tokens that it replaces; of several for one range, the last added is the outermost.
class Edits {
 public:
  struct Edit {
    TokenRange range;
    TokenRope replacement;
  };
  using Map = std::multimap<TokenIndex, Edit>;

  void replace(TokenRange range, TokenRope replacement);
  void remove(TokenRange range) { replace(range, {}); }
  void insert_before(TokenIndex token, TokenRope code);
  void insert_after(TokenIndex token, TokenRope code);

  [[nodiscard]] const Map& by_first_token() const { return edits_; }

  // Our own `std::` and `fermata::` must then be written from the global namespace.
  bool namespaces_are_hidden = false;

 private:
  Map edits_;
};

}  // namespace fermata
