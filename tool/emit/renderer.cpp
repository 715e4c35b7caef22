#include "emit/renderer.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace fermata {
namespace {

// Such a pragma must go if its statement is no longer what it was.
bool is_about_next_statement(llvm::StringRef pragma) {
  static constexpr llvm::StringRef words[] = {"unroll", "ivdep", "loop", "vector",
                                              "omp ",   "acc ",  "STDC", "fp "};
  return !pragma.contains("diagnostic") &&
         llvm::any_of(words, [&](llvm::StringRef word) { return pragma.contains(word); });
}

}  // namespace

Renderer::Renderer(const ParsedUnit& unit, const Edits& edits, SourceFiles& files, Writer& writer)
    : context_(unit.context),
      sources_(unit.context.getSourceManager()),
      tokens_(unit.tokens),
      files_(files),
      writer_(writer),
      layers_{&edits},
      counter_invocations_(tokens_.counter_uses().begin(), tokens_.counter_uses().end()) {}

Span Renderer::span(TokenIndex token) const {
  const clang::SourceLocation location = tokens_.location(token);
  const clang::CharSourceRange range = sources_.getExpansionRange(location);
  const auto [file, begin] = sources_.getDecomposedLoc(range.getBegin());
  if (location.isFileID()) return {file, begin, begin + tokens_.length(token)};
  return {file, begin,
          sources_.getFileOffset(range.getEnd()) +
              clang::Lexer::MeasureTokenLength(range.getEnd(), sources_, context_.getLangOpts())};
}

bool Renderer::same_invocation(TokenIndex first, TokenIndex second) const {
  return first < tokens_.size() && second < tokens_.size() &&
         sources_.getExpansionLoc(tokens_.location(first)) ==
             sources_.getExpansionLoc(tokens_.location(second));
}

TokenRange Renderer::invocation(TokenIndex token) const {
  TokenRange range = TokenRange::single(token);
  while (same_invocation(range.begin - 1, token)) --range.begin;
  while (same_invocation(range.end, token)) ++range.end;
  return range;
}

void Renderer::render_region(TokenRange range, bool expand_macros) {
  region_start_ = sources_.getExpansionLoc(tokens_.location(range.begin));
  expand_macros_ = expand_macros;
  shift_ = 0;
  // What stands outside the region is copied with the rest of the file.
  for (const Trivia* item : unwritten_before(range.begin)) written_.insert(item);
  for (const Trivia* item : unwritten_before(range.end)) written_.insert(item);
  const auto skip_pragmas_outside = [this](TokenIndex boundary, TokenIndex inside) {
    for (const PragmaOperator& pragma :
         tokens_.get_pragma_operators(TokenRange::single(boundary))) {
      if (!is_in_invocation(pragma, inside)) written_pragmas_.insert(&pragma);
    }
  };
  skip_pragmas_outside(range.begin, range.begin);
  skip_pragmas_outside(range.end, range.end - 1);
  render_source(range);
  write_pragma_operators(range.end, true, true);
}

bool Renderer::is_in_invocation(const PragmaOperator& pragma, TokenIndex token) const {
  return token < tokens_.size() && sources_.getExpansionLoc(pragma.location) ==
                                       sources_.getExpansionLoc(tokens_.location(token));
}

// Writes those before `token`. The leading ones come from the same macro invocation as the token.
void Renderer::write_pragma_operators(TokenIndex token, bool with_leading, bool keeps_statement) {
  clang::SourceLocation copied_invocation;
  for (const PragmaOperator& pragma : tokens_.get_pragma_operators(TokenRange::single(token))) {
    const bool is_leading = is_in_invocation(pragma, token);
    if ((is_leading && !with_leading) || !written_pragmas_.insert(&pragma).second) continue;
    if (!keeps_statement && is_about_next_statement(pragma.text)) continue;
    if (is_leading || is_in_invocation(pragma, token - 1) || !pragma.location.isMacroID() ||
        expand_macros_) {
      writer_.write_directive("#pragma " + pragma.text);
      continue;
    }
    // A macro that has only pragmas often differs between compilers, so it stays unexpanded.
    const clang::CharSourceRange invocation = sources_.getExpansionRange(pragma.location);
    if (std::exchange(copied_invocation, invocation.getBegin()) != invocation.getBegin())
      writer_.write_directive(
          clang::Lexer::getSourceText(invocation, sources_, context_.getLangOpts()));
  }
}

// For an invocation that is to be copied unexpanded. False if a pragma of it has been written.
bool Renderer::claim_pragma_operators(TokenRange invocation) {
  std::vector<const PragmaOperator*> own;
  for (const PragmaOperator& pragma :
       tokens_.get_pragma_operators({invocation.begin, invocation.end + 1})) {
    if (is_in_invocation(pragma, invocation.begin)) own.push_back(&pragma);
  }
  if (llvm::any_of(
          own, [this](const PragmaOperator* each) { return written_pragmas_.count(each) != 0; }))
    return false;
  written_pragmas_.insert(own.begin(), own.end());
  return true;
}

void Renderer::render(const TokenRope& code) {
  for (const Fragment& piece : code.pieces()) {
    switch (piece.kind) {
      case Fragment::Kind::text:
        write_shielded(piece.text, true);
        break;
      case Fragment::Kind::literal:
        writer_.write_word(piece.text);
        break;
      case Fragment::Kind::source:
        if (piece.overlay) layers_.push_back(piece.overlay.get());
        render_source(piece.range);
        if (piece.overlay) layers_.pop_back();
        break;
      case Fragment::Kind::line:
        holds_line_ = false;
        start_line(piece.depth, piece.range.begin);
        holds_line_ = piece.holds_line;
        break;
      case Fragment::Kind::comments:
        write_comments(piece);
        break;
      case Fragment::Kind::trailing:
        write_trailing_comment(piece.range.begin);
        break;
      case Fragment::Kind::begin_edits:
        layers_.push_back(piece.overlay.get());
        break;
      case Fragment::Kind::end_edits:
        layers_.pop_back();
        break;
      case Fragment::Kind::unprinted:
        break;
    }
  }
}

void Renderer::render_source(TokenRange range) {
  for (TokenIndex token = range.begin; token < range.end;) {
    if (token != range.begin) write_gap_before(token);
    if (const Edits::Edit* edit = find_edit(token, range.end)) {
      apply(*edit);
      token = edit->range.end;
    } else {
      token = write_unit(token, range.end);
    }
  }
}

void Renderer::apply(const Edits::Edit& edit) {
  if (edit.replacement.empty()) return;
  if (edit.replacement.pieces().front().kind != Fragment::Kind::line) {
    const Span start = span(edit.range.begin);
    move_to(files_[start.file], start.begin);
  }
  const llvm::SaveAndRestore outer_base(base_indentation_, writer_.indentation());
  const llvm::SaveAndRestore outer_shift(shift_);
  being_applied_.insert(&edit);
  render(edit.replacement);
  being_applied_.erase(&edit);
}

const Edits::Edit* Renderer::find_edit(TokenIndex token, TokenIndex limit) const {
  const Edits::Edit* widest = nullptr;
  for (const Edits* layer : layers_) {
    for (const auto& [first, edit] : llvm::make_range(layer->by_first_token().equal_range(token))) {
      if (edit.range.end > limit || being_applied_.count(&edit) != 0) continue;
      if (widest == nullptr || edit.range.end >= widest->range.end) widest = &edit;
    }
  }
  return widest;
}

bool Renderer::has_edit(TokenRange range) const {
  return llvm::any_of(layers_, [&](const Edits* layer) {
    const Edits::Map& edits = layer->by_first_token();
    return std::any_of(edits.lower_bound(range.begin), edits.lower_bound(range.end),
                       [&](const auto& entry) { return being_applied_.count(&entry.second) == 0; });
  });
}

TokenIndex Renderer::write_unit(TokenIndex token, TokenIndex limit) {
  const Span here = span(token);
  const SourceFile& file = files_[here.file];
  const bool from_macro = tokens_.location(token).isMacroID();
  if (from_macro || !holds_line_) move_to(file, here.begin);
  if (from_macro && !expand_macros_ && !same_invocation(token - 1, token) &&
      counter_invocations_.count(file.location(here.begin)) == 0) {
    const TokenRange whole = invocation(token);
    if (whole.end <= limit && !has_edit(whole) && claim_pragma_operators(whole)) {
      writer_.write_word(
          file.text().slice(here.begin, std::max(here.end, span(whole.end - 1).end)));
      return whole.end;
    }
  }
  if (from_macro) {
    expanded_.insert(file.location(here.begin));
    write_pragma_operators(token, true, true);
    move_to(file, here.begin);
  }
  if (tokens_.is(token, tok::annot_pragma_openmp)) return write_openmp_directive(token);
  const llvm::StringRef text = tokens_.text(token);
  if ((from_macro || expand_macros_) && !tok::isLiteral(tokens_.kind(token))) {
    write_shielded(text, tokens_.is(token + 1, tok::l_paren));
  } else {
    writer_.write_word(text);
  }
  return token + 1;
}

TokenIndex Renderer::write_openmp_directive(TokenIndex begin) {
  TokenIndex end = begin;
  for (; !tokens_.is(end, tok::annot_pragma_openmp_end); ++end) {
    if (tokens_.location(end).isMacroID())
      expanded_.insert(sources_.getExpansionLoc(tokens_.location(end)));
  }
  writer_.write_directive("#pragma omp " + tokens_.text(TokenRange{begin + 1, end}));
  return end + 1;
}

std::vector<const Trivia*> Renderer::unwritten_before(TokenIndex token) {
  if (token == 0 || token >= tokens_.size()) return {};
  const Span left = span(token - 1);
  const Span right = span(token);
  if (left.file != right.file) return {};
  const SourceFile& file = files_[left.file];
  std::vector<const Trivia*> items;
  for (const Trivia& item : file.trivia(left.end, right.begin)) {
    const bool kept =
        !item.is_directive || (item.name == "pragma" && !item.operands.contains("_macro"));
    if (kept && written_.count(&item) == 0 && !tokens_.is_skipped(file.location(item.begin))) {
      items.push_back(&item);
    }
  }
  return items;
}

void Renderer::write_gap_before(TokenIndex token) {
  write_pragma_operators(token, false, true);
  const Span left = span(token - 1);
  const Span right = span(token);
  if (left.file != right.file || left.end > right.begin) {
    if (tokens_.follows_space(token) || left.file != right.file) writer_.write_space();
    return;
  }
  const SourceFile& file = files_[left.file];
  for (const Trivia* item : unwritten_before(token)) {
    move_to(file, item->begin);
    write_trivia(file, *item);
  }
  if (left.end != right.begin) writer_.write_space();
}

void Renderer::write_trivia(const SourceFile& file, const Trivia& item) {
  written_.insert(&item);
  const llvm::StringRef text = file.text().slice(item.begin, item.end);
  if (item.is_directive) return writer_.write_directive(text);
  const std::string indentation = writer_.indentation();
  writer_.write_space();
  writer_.write(text);
  if (!text.starts_with("//")) return;
  writer_.write("\n");
  writer_.indent(indentation);
}

void Renderer::write_comments(const Fragment& piece) {
  for (TokenIndex token = piece.range.begin; token < piece.range.end; ++token) {
    write_pragma_operators(token, !piece.keeps_pragmas, piece.keeps_pragmas);
    for (const Trivia* item : unwritten_before(token)) {
      if (item->is_directive && !piece.keeps_pragmas && is_about_next_statement(item->operands))
        continue;
      const SourceFile& file = files_[span(token).file];
      writer_.start_line();
      writer_.move_to(file.location(item->begin));
      start_line(piece.depth, no_token);
      write_trivia(file, *item);
    }
  }
}

void Renderer::write_trailing_comment(TokenIndex token) {
  const std::vector<const Trivia*> items = unwritten_before(token + 1);
  const Span here = span(token);
  const SourceFile& file = files_[here.file];
  for (const Trivia* item : items) {
    if (item->is_directive || file.text().slice(here.end, item->begin).contains('\n')) return;
    write_trivia(file, *item);
  }
}

// Writes our own words, or tokens that were expanded already, safe from the user's macros.
void Renderer::write_shielded(llvm::StringRef text, bool before_parenthesis) {
  const auto in_word = [](char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); };
  if (text.starts_with(" ")) writer_.write_space();
  text = text.ltrim(' ');
  const llvm::StringRef whole = text;
  while (!text.empty()) {
    const llvm::StringRef part =
        in_word(text[0]) ? text.take_while(in_word) : text.take_until(in_word);
    const bool first = text.size() == whole.size();
    text = text.drop_front(part.size());
    if (layers_[0]->namespaces_are_hidden && (part == "std" || part == "fermata") &&
        text.starts_with("::") && (first || part.data()[-1] != ':')) {
      writer_.write_word("::");
    }
    const bool called = text.empty() ? before_parenthesis : text.ltrim().starts_with("(");
    if (!in_word(part[0]) || part.starts_with("FERMATA_") ||
        !tokens_.is_macro_at(part, region_start_, called)) {
      first ? writer_.write_word(part) : writer_.write(part);
      continue;
    }
    writer_.write_directive(("#pragma push_macro(\"" + part + "\")").str());
    writer_.write_directive(("#undef " + part).str());
    writer_.write(part);
    writer_.write_directive(("#pragma pop_macro(\"" + part + "\")").str());
  }
}

void Renderer::start_line(int depth, TokenIndex origin) {
  constexpr int max_indentation_depth = 40;  // output must not grow with the square of the nesting
  const std::string indentation =
      base_indentation_ +
      std::string(2 * static_cast<std::size_t>(std::min(depth, max_indentation_depth)), ' ');
  writer_.start_line();
  if (origin != no_token) {
    const Span place = span(origin);
    const SourceFile& file = files_[place.file];
    writer_.move_to(file.location(place.begin));
    shift_ = static_cast<int>(indentation.size()) -
             static_cast<int>(file.indentation(place.begin).size());
  }
  writer_.indent(indentation);
}

void Renderer::move_to(const SourceFile& file, unsigned offset) {
  if (!writer_.move_to(file.location(offset)) && !writer_.line_is_blank()) return;
  const llvm::StringRef original = file.indentation(offset);
  const auto width = static_cast<std::size_t>(std::abs(shift_));
  writer_.indent(shift_ >= 0 ? std::string(width, ' ') + original.str()
                             : original.substr(width).str());
}

}  // namespace fermata
