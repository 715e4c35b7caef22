// Random C++ from a grammar whose productions can come into scope and leave it, as names do.
//
// The text of a production is copied, except for:
//
//   $symbol          one of the symbol's productions, expanded
//   @word            a new identifier, the same throughout this use of the production
//   `symbol: text`   adds a production, until the enclosing brace closes
//   `-symbol`        hides the productions that were added to the symbol, until that brace closes
//   `-*`             hides all that were added inside any brace
//
// So "unsigned @count = $number;`variable: @count`" declares a variable that later text may use.
// A production is passed over while a symbol in it has no production.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "random.hpp"

namespace fermata::generator {

struct Production {
  std::size_t weight;
  std::string text;
};

struct Rule {
  std::string symbol;
  // The deeper a symbol is inside itself, the likelier its first production, which must not
  // recurse. At this depth it is certain. 0 is for symbols that need no limit of their own.
  std::size_t depth_limit;
  std::vector<Production> productions;
};

using Rules = std::vector<Rule>;

class Grammar {
 public:
  explicit Grammar(Random random) : random_(random) {}

  void add(const Rules& rules);
  std::string expand(std::string_view text);

  // The text that was last added to `symbol` outside all braces.
  [[nodiscard]] const std::string& newest(const std::string& symbol) const;

 private:
  // The added productions that are in scope, by symbol.
  using Scope = std::map<std::string, std::vector<std::string>>;

  std::string expand_symbol(const std::string& symbol);
  std::string choose(const std::string& symbol);
  [[nodiscard]] bool is_usable(std::string_view text) const;
  std::string with_new_identifiers(std::string_view text);
  void apply_directive(std::string_view directive);

  Random random_;
  std::map<std::string, Rule> rules_;
  std::map<std::string, std::size_t> depths_;
  std::vector<Scope> scopes_{Scope{}};
  std::size_t identifiers_ = 0;
};

}  // namespace fermata::generator
