#include "emit/writer.h"

#include <llvm/ADT/StringExtras.h>

#include "emit/source_file.h"
#include "ir/token_rope.h"

namespace fermata {
namespace {

bool is_word_character(char c) {
  return llvm::isAlnum(c) || !llvm::isASCII(c) || llvm::StringRef("_$\\\"'").contains(c);
}

bool would_join(char left, char right) {
  if (is_word_character(left) && is_word_character(right)) return true;
  if (right == '=') return llvm::StringRef("+-*/%^&|<>=!").contains(left);
  static constexpr llvm::StringRef pairs[] = {"++", "--", "&&", "||", "<<", "->",
                                              "::", "/*", "//", "<%", "%>", "%:"};
  const char pair[] = {left, right};
  return llvm::is_contained(pairs, llvm::StringRef(pair, 2));
}

}  // namespace

void Writer::write(llvm::StringRef text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("\r\n")) continue;
    text_ += text[i];
    if (text[i] == '\n') {
      ++line_;
      line_start_ = text_.size();
    }
  }
}

void Writer::write_word(llvm::StringRef text) {
  if (!text.empty() && !text_.empty() && would_join(text_.back(), text.front())) text_ += ' ';
  write(text);
}

void Writer::write_space() {
  if (!line_is_blank() && text_.back() != ' ') text_ += ' ';
}

void Writer::write_directive(llvm::StringRef text) {
  start_line();
  write(text);
  write("\n");
}

bool Writer::line_is_blank() const {
  return text_.find_first_not_of(" \t", line_start_) == std::string::npos;
}

void Writer::start_line() {
  const bool blank = line_is_blank();
  while (text_.size() > line_start_ && llvm::isSpace(text_.back())) text_.pop_back();
  if (!blank) write("\n");
}

bool Writer::move_to(clang::SourceLocation where) {
  constexpr unsigned most_line_breaks = 2;  // past that, a #line is shorter
  const clang::PresumedLoc place = context_.getSourceManager().getPresumedLoc(where);
  const bool same_file = file_ == place.getFilename();
  if (same_file && line_ == place.getLine()) return false;
  start_line();
  if (same_file && line_ <= place.getLine() && place.getLine() - line_ < most_line_breaks) {
    while (line_ < place.getLine()) write("\n");
    return true;
  }
  write_directive(
      "#line " + std::to_string(place.getLine()) +
      (same_file ? "" : " " + string_literal(prefix_mapped(place.getFilename(), context_))));
  file_ = place.getFilename();
  line_ = place.getLine();
  return true;
}

void Writer::indent(llvm::StringRef white_space) {
  if (!line_is_blank()) return;
  text_.resize(line_start_);
  text_ += white_space;
}

std::string Writer::indentation() const {
  return llvm::StringRef(text_)
      .drop_front(line_start_)
      .take_while([](char c) { return c == ' ' || c == '\t'; })
      .str();
}

}  // namespace fermata
