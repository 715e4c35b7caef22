#include "ir/token_rope.h"

#include <iterator>

namespace fermata {
namespace {

Fragment make_piece(Fragment::Kind kind, TokenRange range = {}, int depth = 0) {
  Fragment piece;
  piece.kind = kind;
  piece.range = range;
  piece.depth = depth;
  return piece;
}

Fragment make_text(Fragment::Kind kind, std::string text, VariableId variable = no_variable) {
  Fragment piece = make_piece(kind);
  piece.text = std::move(text);
  piece.variable = variable;
  return piece;
}

bool is_plain_text(const Fragment& piece) {
  return piece.kind == Fragment::Kind::text && piece.variable == no_variable;
}

}  // namespace

TokenRope::TokenRope(std::string text) {
  if (!text.empty()) pieces_.push_back(make_text(Fragment::Kind::text, std::move(text)));
}

TokenRope::TokenRope(TokenRange range) : TokenRope(range, nullptr) {}

TokenRope::TokenRope(TokenRange range, std::shared_ptr<const Edits> overlay) {
  if (range.empty()) return;
  pieces_.push_back(make_piece(Fragment::Kind::source, range));
  pieces_.back().overlay = std::move(overlay);
}

TokenRope TokenRope::literal(std::string text) {
  return TokenRope(make_text(Fragment::Kind::literal, std::move(text)));
}

TokenRope TokenRope::variable(std::string name, VariableId variable) {
  return TokenRope(make_text(Fragment::Kind::text, std::move(name), variable));
}

TokenRope TokenRope::line(int depth, TokenIndex origin, bool holds_line) {
  Fragment piece = make_piece(Fragment::Kind::line, {origin, origin}, depth);
  piece.holds_line = holds_line;
  return TokenRope(piece);
}

TokenRope TokenRope::comments(int depth, TokenRange range, bool keeps_pragmas) {
  Fragment piece = make_piece(Fragment::Kind::comments, range, depth);
  piece.keeps_pragmas = keeps_pragmas;
  return TokenRope(piece);
}

TokenRope TokenRope::trailing_comment(TokenIndex token) {
  return TokenRope(make_piece(Fragment::Kind::trailing, {token, token}));
}

TokenRope TokenRope::with_edits(std::shared_ptr<const Edits> edits, const TokenRope& code) {
  Fragment begin = make_piece(Fragment::Kind::begin_edits);
  begin.overlay = std::move(edits);
  return concat(TokenRope(begin), code, TokenRope(make_piece(Fragment::Kind::end_edits)));
}

TokenRope TokenRope::uses_of(const TokenRope& code) {
  TokenRope uses;
  for (const Fragment& piece : code.pieces_) {
    if (piece.kind == Fragment::Kind::source || piece.kind == Fragment::Kind::unprinted) {
      uses.pieces_.push_back(make_piece(Fragment::Kind::unprinted, piece.range));
    } else if (piece.variable != no_variable) {
      uses += variable("", piece.variable);
    }
  }
  return uses;
}

TokenRope& TokenRope::operator+=(TokenRope other) {
  if (pieces_.empty()) {
    pieces_ = std::move(other.pieces_);
    return *this;
  }
  auto first = other.pieces_.begin();
  // Adjacent runs become one, so that a macro invocation that spans both keeps its spelling.
  if (Fragment& last = pieces_.back();
      first != other.pieces_.end() && last.kind == Fragment::Kind::source &&
      first->kind == last.kind && last.range.end == first->range.begin &&
      last.overlay == first->overlay) {
    last.range.end = first->range.end;
    ++first;
  } else if (first != other.pieces_.end() && is_plain_text(last) && is_plain_text(*first)) {
    last.text += first++->text;
  }
  pieces_.insert(pieces_.end(), std::make_move_iterator(first),
                 std::make_move_iterator(other.pieces_.end()));
  return *this;
}

TokenRope TokenRope::replace(TokenRange range, const TokenRope& replacement) const {
  TokenRope result;
  for (const Fragment& piece : pieces_) {
    if (piece.kind != Fragment::Kind::source || piece.range.end <= range.begin ||
        range.end <= piece.range.begin) {
      result.pieces_.push_back(piece);
      continue;
    }
    result += TokenRope({piece.range.begin, range.begin}, piece.overlay);
    if (piece.range.contains(range.begin)) result += replacement;
    result += TokenRope({range.end, piece.range.end}, piece.overlay);
  }
  return result;
}

TokenRope join(const std::vector<TokenRope>& items, const char* separator) {
  TokenRope code;
  for (const TokenRope& item : items) {
    if (&item != items.data()) code += separator;
    code += item;
  }
  return code;
}

std::string string_literal(const std::string& text) {
  std::string literal = "\"";
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (code < ' ') {
      literal += {'\\', '0', static_cast<char>('0' + code / 8), static_cast<char>('0' + code % 8)};
      continue;
    }
    const bool would_start_trigraph = c == '?' && literal.back() == '?';
    if (c == '"' || c == '\\' || would_start_trigraph) literal += '\\';
    literal += c;
  }
  return literal + '"';
}

void Edits::replace(TokenRange range, TokenRope replacement) {
  if (!range.empty()) edits_.emplace(range.begin, Edit{range, std::move(replacement)});
}

void Edits::insert_before(TokenIndex token, TokenRope code) {
  replace(TokenRange::single(token), concat(std::move(code), TokenRange::single(token)));
}

void Edits::insert_after(TokenIndex token, TokenRope code) {
  replace(TokenRange::single(token), concat(TokenRange::single(token), std::move(code)));
}

}  // namespace fermata
