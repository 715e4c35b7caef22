#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include "inspect/formats.h"

namespace fermata {
namespace {

constexpr char page[] =
#include "page.inc"
    ;

// Graphviz takes minutes for more, and nobody could read the picture.
constexpr std::size_t most_drawn_transitions = 400;

bool is_drawn(const FunctionReport& function) {
  std::size_t transitions = 0;
  for (const State& state : function.states) transitions += state.next.size();
  return transitions <= most_drawn_transitions;
}

// One SVG document after another.
llvm::Expected<std::string> run_graphviz(const std::string& graphs) {
  if (graphs.empty()) return "";
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName("dot");
  if (!program)
    return llvm::createStringError("the html format needs Graphviz's 'dot'; install graphviz");
  llvm::SmallString<128> input;
  llvm::SmallString<128> output;
  for (llvm::SmallString<128>* path : {&input, &output}) {
    if (const std::error_code error = llvm::sys::fs::createTemporaryFile("fermata", "", *path)) {
      return llvm::createStringError("cannot make a temporary file: " + error.message());
    }
  }
  const llvm::FileRemover input_remover(input);
  const llvm::FileRemover output_remover(output);
  if (llvm::Error error = llvm::writeToOutput(input, [&](llvm::raw_ostream& stream) {
        stream << graphs;
        return llvm::Error::success();
      })) {
    return error;
  }
  const int status = llvm::sys::ExecuteAndWait(*program, {*program, "-Tsvg"}, std::nullopt,
                                               {input.str(), output.str(), std::nullopt});
  const auto pictures = llvm::MemoryBuffer::getFile(output);
  if (status != 0 || !pictures) return llvm::createStringError("Graphviz's 'dot' failed");
  return (*pictures)->getBuffer().str();
}

}  // namespace

llvm::Expected<std::string> as_page(const Report& report, const std::string& title) {
  std::string graphs;
  for (const FunctionReport& function : llvm::make_filter_range(report, is_drawn))
    graphs += as_dot(function);
  llvm::Expected<std::string> pictures = run_graphviz(graphs);
  if (!pictures) return pictures.takeError();

  llvm::json::Array diagrams;
  llvm::StringRef rest = *pictures;
  for (const FunctionReport& function : report) {
    llvm::StringRef picture;
    if (is_drawn(function))
      std::tie(picture, rest) = rest.substr(rest.find("<svg")).split("</svg>");
    diagrams.push_back(picture.empty() ? llvm::json::Value(nullptr) : picture.str() + "</svg>");
  }
  llvm::json::Value data = as_json(report);
  data.getAsObject()->insert({"diagrams", std::move(diagrams)});
  data.getAsObject()->insert(
      {"title", llvm::json::isUTF8(title) ? title : llvm::json::fixUTF8(title)});

  // No text of the user's may close the script element.
  std::string script;
  for (const char c : llvm::formatv("{0}", data).str())
    script += c == '<' ? "\\u003c" : std::string(1, c);
  const auto [before, after] = llvm::StringRef(page).split("REPORT_GOES_HERE");
  return (before + script + after).str();
}

}  // namespace fermata
