#include "annotate/diff.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/raw_ostream.h>

#include <vector>

namespace fermata {
namespace {

constexpr std::size_t context_line_count = 3;

// Each line keeps its terminator.
std::vector<llvm::StringRef> split_lines(llvm::StringRef text) {
  std::vector<llvm::StringRef> lines;
  while (!text.empty()) {
    lines.push_back(text.take_front(text.split('\n').first.size() + 1));
    text = text.drop_front(lines.back().size());
  }
  return lines;
}

// As git writes it: a tab ends a name that has spaces, and control characters need quotes.
void write_header(llvm::raw_ostream& stream, llvm::StringRef marker, const std::string& path) {
  stream << marker << ' ';
  if (llvm::any_of(path, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; })) {
    (stream << '"').write_escaped(path) << '"';
  } else {
    stream << path << (llvm::is_contained(path, ' ') ? "\t" : "");
  }
  stream << '\n';
}

void write_line(llvm::raw_ostream& stream, char marker, llvm::StringRef line) {
  stream << marker << line << (line.ends_with("\n") ? "" : "\n\\ No newline at end of file\n");
}

}  // namespace

std::string format_unified_diff(llvm::StringRef path, llvm::StringRef old_text,
                                llvm::StringRef new_text) {
  const std::vector<llvm::StringRef> old_lines = split_lines(old_text);
  const std::vector<llvm::StringRef> new_lines = split_lines(new_text);
  std::vector<std::pair<std::size_t, std::size_t>> hunks;  // half-open ranges of lines
  for (std::size_t index = 0; index < old_lines.size(); ++index) {
    if (old_lines[index] == new_lines[index]) continue;
    const std::size_t begin = index - std::min(index, context_line_count);
    if (hunks.empty() || hunks.back().second < begin) hunks.emplace_back(begin, begin);
    hunks.back().second = std::min(index + 1 + context_line_count, old_lines.size());
  }

  std::string diff;
  llvm::raw_string_ostream stream(diff);
  write_header(stream, "---", "a/" + path.str());
  write_header(stream, "+++", "b/" + path.str());
  for (const auto& [begin, end] : hunks) {
    stream << llvm::formatv("@@ -{0},{1} +{0},{1} @@\n", begin + 1, end - begin);
    for (std::size_t index = begin; index < end; ++index) {
      const bool is_changed = old_lines[index] != new_lines[index];
      write_line(stream, is_changed ? '-' : ' ', old_lines[index]);
      if (is_changed) write_line(stream, '+', new_lines[index]);
    }
  }
  return diff;
}

}  // namespace fermata
