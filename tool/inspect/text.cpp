#include <clang/Format/Format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Locale.h>

#include "inspect/formats.h"

namespace fermata {
namespace {

using Row = std::vector<std::string>;
using Colour = llvm::raw_ostream::Colors;

// Runs of three or more as `4-9`.
std::string list(const std::vector<Label>& labels) {
  std::vector<std::string> parts;
  for (std::size_t first = 0, last = 0; first < labels.size(); first = ++last) {
    while (last + 1 < labels.size() && labels[last + 1] == labels[last] + 1) ++last;
    if (last == first + 1) last = first;
    parts.push_back(std::to_string(labels[first]) +
                    (last == first ? "" : "-" + std::to_string(labels[last])));
  }
  return llvm::join(parts, ", ");
}

class TextPrinter {
 public:
  explicit TextPrinter(bool coloured) { stream_.enable_colors(coloured); }

  void print(const FunctionReport& function) {
    if (!text_.empty()) stream_ << '\n';
    write(Colour::GREEN, function.name);
    stream_ << " at " << function.file << ':' << function.line << ": " << describe(function.form)
            << "\n  " << function.signature << '\n';
    if (function.form == FunctionReport::Form::machine) print_states(function);
    for (const Instance& instance : function.instances) print(instance);
    if (function.instances.empty()) stream_ << "\n  This file does not instantiate it.\n";
  }

  std::string take() { return std::move(text_); }

 private:
  void write(Colour colour, const std::string& text) {
    stream_.changeColor(colour, true) << text;
    stream_.resetColor();
  }

  static std::size_t width(const std::string& text) {
    const int columns = llvm::sys::locale::columnWidth(text);
    return columns >= 0 ? static_cast<std::size_t>(columns) : text.size();
  }

  void print_table(const std::vector<Row>& rows) {
    constexpr std::size_t widest = 40;  // one long type must not push all other rows aside
    std::vector<std::size_t> widths(rows[0].size());
    for (const Row& row : rows) {
      for (const auto& [column, cell] : llvm::zip(widths, row))
        column = std::max(column, width(cell) <= widest ? width(cell) : 0);
    }
    for (const Row& row : rows) {
      std::string line = "  ";
      for (const auto& [column, cell] : llvm::zip(widths, row))
        line += cell + std::string(std::max(column, width(cell)) - width(cell) + 2, ' ');
      line = llvm::StringRef(line).rtrim().str();
      &row == rows.data() ? write(Colour::BLUE, line) : void(stream_ << line);
      stream_ << '\n';
    }
  }

  void print_states(const FunctionReport& function) {
    std::vector<Row> rows{{"state", "line", "waits on", "next", "alive"}};
    for (const State& state : function.states) {
      const std::string next = list(state.next) +
                               (state.next.empty() || !state.may_return ? "" : ", ") +
                               (state.may_return ? "return" : "");
      rows.push_back({std::to_string(state.label), std::to_string(state.line),
                      state.label == 0 ? "(entry)" : state.call, next,
                      llvm::join(state.alive, ", ")});
    }
    stream_ << '\n';
    print_table(rows);
  }

  void print(const Instance& instance) {
    stream_ << "\n  ";
    write(Colour::CYAN, instance.name);
    stream_ << ": "
            << (instance.frame_size == 0
                    ? "no frame"
                    : "frame of " + std::to_string(instance.frame_size) + " bytes")
            << '\n';
    std::vector<Row> rows{{"offset", "size", "name", "type", "states", "why"}};
    for (const FrameItem& item : instance.items) {
      const bool always = item.states.empty() && llvm::StringRef(item.kind) != "slot";
      rows.push_back({std::to_string(item.offset), std::to_string(item.size), item.spill.name,
                      item.type, always ? "all" : list(item.states), item.spill.why});
    }
    if (rows.size() > 1) print_table(rows);
    stream_ << "  " << describe(instance.stack) << '\n';
  }

  std::string text_;
  llvm::raw_string_ostream stream_{text_};
};

}  // namespace

const char* describe(FunctionReport::Form form) {
  if (form == FunctionReport::Form::machine) return "a state machine";
  return form == FunctionReport::Form::tail_calls ? "only tail calls" : "never suspends";
}

std::string describe(const StackBound& bound) {
  const std::string path = llvm::join(bound.path, " > ");
  return bound.obstacle.empty()
             ? "Stack: at most " + std::to_string(bound.bytes) + " bytes, by " + path
             : "Stack: no bound, because of " + path + ": " + bound.obstacle;
}

std::string as_text(const Report& report, bool coloured) {
  TextPrinter printer(coloured);
  for (const FunctionReport& function : report) printer.print(function);
  return report.empty() ? "This file defines no suspend function.\n" : printer.take();
}

std::string as_code(const Report& report) {
  clang::format::FormatStyle style =
      clang::format::getGoogleStyle(clang::format::FormatStyle::LK_Cpp);
  style.ColumnLimit = 100;
  style.DerivePointerAlignment = false;
  style.StatementMacros = {"FERMATA_BEGIN_QUIET", "FERMATA_END_QUIET"};
  style.AttributeMacros = {"FERMATA_INLINE", "FERMATA_INLINE_BEFORE", "FERMATA_INLINE_AFTER"};
  std::vector<std::string> functions;
  for (const FunctionReport& function : report) {
    std::string code;
    for (const CodeLine& line : function.code) code += line.text + '\n';
    const clang::tooling::Range whole(0, static_cast<unsigned>(code.size()));
    functions.push_back(llvm::cantFail(
        clang::tooling::applyAllReplacements(code, clang::format::reformat(style, code, whole))));
  }
  return llvm::join(functions, "\n");
}

}  // namespace fermata
