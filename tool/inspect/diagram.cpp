#include <llvm/ADT/StringExtras.h>

#include "inspect/formats.h"

namespace fermata {
namespace {

// Graphviz reads escapes and HTML entities inside quotes.
std::string escaped(const std::string& text) {
  std::string result;
  for (const char c : llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text)) {
    if (c == '"' || c == '\\') result += '\\';
    result += c == '&' ? "&amp;" : std::string(1, static_cast<unsigned char>(c) < ' ' ? ' ' : c);
  }
  return result;
}

std::string label_of(const State& state) {
  constexpr std::size_t most_names = 6;
  if (state.label == 0) return "entry";
  const llvm::ArrayRef<std::string> names = llvm::ArrayRef(state.alive).take_front(most_names);
  return std::to_string(state.label) + ": " + escaped(state.call) + "\\nline " +
         std::to_string(state.line) +
         (names.empty() ? "" : "\\nalive: " + escaped(llvm::join(names, ", "))) +
         (names.size() < state.alive.size() ? ", ..." : "");
}

}  // namespace

std::string as_dot(const FunctionReport& function) {
  std::string text;
  llvm::raw_string_ostream out(text);
  out << "digraph \"" << escaped(function.name) << "\" {\n  label=\"" << escaped(function.name)
      << "\"; labelloc=t; fontname=Helvetica\n"
      << "  node [shape=box, style=rounded, fontname=Helvetica, fontsize=11]\n";
  for (const State& state : function.states) {
    out << "  state" << state.label << " [class=state" << state.label << ", label=\""
        << label_of(state) << (state.label == 0 ? "\", shape=oval]\n" : "\"]\n");
    for (const Label next : state.next)
      out << "  state" << state.label << " -> state" << next << '\n';
    if (state.may_return) out << "  state" << state.label << " -> return\n";
  }
  if (llvm::any_of(function.states, [](const State& state) { return state.may_return; }))
    out << "  return [shape=oval]\n";
  return text + "}\n";
}

}  // namespace fermata
