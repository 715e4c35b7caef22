#include "emit/source_file.h"

#include <clang/Lex/Lexer.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace fermata {

std::string absolute(llvm::StringRef path) {
  llvm::SmallString<256> result(path);
  std::ignore = llvm::sys::fs::make_absolute(result);
  llvm::sys::path::remove_dots(result);
  return result.str().str();
}

std::string prefix_mapped(llvm::StringRef path, const clang::ASTContext& context) {
  llvm::SmallString<256> result(path);
  context.getLangOpts().remapPathPrefix(result);
  return result.str().str();
}

SourceFile::SourceFile(const clang::ASTContext& context, clang::FileID id)
    : sources_(context.getSourceManager()),
      id_(id),
      start_(sources_.getLocForStartOfFile(id)),
      text_(sources_.getBufferData(id)),
      first_token_offset_(static_cast<unsigned>(text_.size())) {
  clang::Lexer lexer(start_, context.getLangOpts(), text_.begin(), text_.begin(), text_.end());
  lexer.SetCommentRetentionState(true);
  clang::Token token;
  const auto begin = [&] { return token.getLocation().getRawEncoding() - start_.getRawEncoding(); };
  const auto end = [&] { return begin() + token.getLength(); };

  bool starts_line = true;
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    starts_line = starts_line || token.isAtStartOfLine();
    if (token.is(tok::comment)) {
      trivia_.push_back({begin(), end(), false, {}, {}});
      continue;
    }
    if (token.is(tok::hash) && starts_line) {
      Trivia directive{begin(), end(), true, {}, {}};
      unsigned operands_begin = end();
      lexer.setParsingPreprocessorDirective(true);
      for (lexer.LexFromRawLexer(token); !token.isOneOf(tok::eod, tok::eof);
           lexer.LexFromRawLexer(token)) {
        directive.end = end();
        if (!directive.name.empty() || token.is(tok::comment)) continue;
        directive.name = text_.slice(begin(), end());
        operands_begin = end();
      }
      directive.operands = text_.slice(operands_begin, directive.end).trim();
      trivia_.push_back(directive);
      continue;
    }
    starts_line = false;
    first_token_offset_ = std::min(first_token_offset_, begin());
  }
}

llvm::ArrayRef<Trivia> SourceFile::trivia(unsigned begin, unsigned end) const {
  const auto before = [this](unsigned offset) {
    return llvm::partition_point(trivia_, [=](const Trivia& item) { return item.begin < offset; }) -
           trivia_.begin();
  };
  if (begin >= end) return {};
  return llvm::ArrayRef(trivia_).take_front(before(end)).drop_front(before(begin));
}

llvm::StringRef SourceFile::indentation(unsigned offset) const {
  const unsigned line = sources_.getLineNumber(id_, offset);
  return text_.drop_front(sources_.getFileOffset(sources_.translateLineCol(id_, line, 1)))
      .take_while([](char c) { return c == ' ' || c == '\t'; });
}

}  // namespace fermata
