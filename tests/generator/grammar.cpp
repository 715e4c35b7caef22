#include "grammar.hpp"

#include <stdexcept>

namespace fermata::generator {
namespace {

constexpr std::size_t added_weight = 2;

std::string word_after(std::string_view text, std::size_t sign) {
  const std::string_view rest = text.substr(sign + 1);
  return std::string(rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz_")));
}

std::string_view directive_after(std::string_view text, std::size_t opening) {
  const std::string_view rest = text.substr(opening + 1);
  return rest.substr(0, rest.find('`'));
}

}  // namespace

void Grammar::add(const Rules& rules) {
  for (const Rule& rule : rules) rules_.emplace(rule.symbol, rule);
}

const std::string& Grammar::newest(const std::string& symbol) const {
  return scopes_.front().at(symbol).back();
}

std::string Grammar::expand(std::string_view text) {
  const std::string named = with_new_identifiers(text);
  std::string result;
  for (std::size_t at = 0; at < named.size(); ++at) {
    if (named[at] == '$') {
      const std::string symbol = word_after(named, at);
      result += expand_symbol(symbol);
      at += symbol.size();
    } else if (named[at] == '`') {
      const std::string_view directive = directive_after(named, at);
      apply_directive(directive);
      at += directive.size() + 1;
    } else {
      if (named[at] == '{') scopes_.push_back(scopes_.back());
      if (named[at] == '}') scopes_.pop_back();
      result += named[at];
    }
  }
  return result;
}

std::string Grammar::expand_symbol(const std::string& symbol) {
  const std::string text = choose(symbol);
  ++depths_[symbol];
  std::string result = expand(text);
  --depths_[symbol];
  return result;
}

std::string Grammar::choose(const std::string& symbol) {
  const auto found = rules_.find(symbol);
  if (found == rules_.end()) throw std::logic_error("no rule for $" + symbol);
  const Rule& rule = found->second;
  if (rule.depth_limit != 0 && random_.below(rule.depth_limit) < depths_[symbol]) {
    return rule.productions.front().text;
  }

  std::vector<std::string_view> tickets;
  for (const Production& production : rule.productions) {
    if (is_usable(production.text)) {
      tickets.insert(tickets.end(), production.weight, production.text);
    }
  }
  for (const std::string& text : scopes_.back()[symbol]) {
    tickets.insert(tickets.end(), added_weight, text);
  }
  if (tickets.empty()) throw std::logic_error("no usable production for $" + symbol);
  return std::string(tickets[random_.below(tickets.size())]);
}

bool Grammar::is_usable(std::string_view text) const {
  for (std::size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$', at + 1)) {
    const std::string symbol = word_after(text, at);
    const auto added = scopes_.back().find(symbol);
    const bool has_added = added != scopes_.back().end() && !added->second.empty();
    if (!has_added && rules_.at(symbol).productions.empty()) return false;
  }
  return true;
}

std::string Grammar::with_new_identifiers(std::string_view text) {
  if (text.find('@') == std::string_view::npos) return std::string(text);
  const std::string suffix = std::to_string(++identifiers_);
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '@') {
      const std::string word = word_after(text, at);
      result += word + suffix;
      at += word.size();
    } else {
      result += text[at];
    }
  }
  return result;
}

void Grammar::apply_directive(std::string_view directive) {
  if (directive == "-*") {
    scopes_.back() = scopes_.front();
  } else if (directive.front() == '-') {
    scopes_.back().erase(std::string(directive.substr(1)));
  } else {
    const std::size_t colon = directive.find(": ");
    const std::string symbol(directive.substr(0, colon));
    scopes_.back()[symbol].emplace_back(directive.substr(colon + 2));
  }
}

}  // namespace fermata::generator
