// docs/inspect.md has the schema.
#include "inspect/formats.h"

namespace fermata {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

// A source file may be in any encoding.
Value json(const std::string& text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}
Value json(const CodeLine& line);
Value json(const State& state);
Value json(const FrameItem& item);
Value json(const Instance& instance);
Value json(const FunctionReport& function);

template <class T>
Value json(const std::vector<T>& items) {
  Array array;
  for (const T& item : items) array.push_back(json(item));
  return array;
}

Value line_or_null(unsigned line) { return line != 0 ? Value(line) : nullptr; }

Value json(const CodeLine& line) {
  return Object{{"text", json(line.text)}, {"line", line_or_null(line.source_line)}};
}

Value json(const State& state) {
  return Object{{"label", state.label},
                {"line", state.line},
                {"call", state.label != 0 ? json(state.call) : nullptr},
                {"alive", json(state.alive)},
                {"next", Array(state.next)},
                {"returns", state.may_return}};
}

Value json(const FrameItem& item) {
  return Object{
      {"kind", item.kind},
      {"name", json(item.spill.name)},
      {"variable", json(item.variable)},
      {"type", json(item.type)},
      {"offset", item.offset},
      {"size", item.size},
      {"line", line_or_null(item.spill.line)},
      {"why", json(item.spill.why)},
      {"states", item.states.empty() && llvm::StringRef(item.kind) != "slot" ? Value(nullptr)
                                                                             : Array(item.states)}};
}

Value json(const Instance& instance) {
  const StackBound& stack = instance.stack;
  const bool bounded = stack.obstacle.empty();
  return Object{{"name", json(instance.name)},
                {"frame_size", instance.frame_size},
                {"frame", json(instance.items)},
                {"stack", Object{{"bytes", bounded ? Value(stack.bytes) : nullptr},
                                 {"path", json(stack.path)},
                                 {"obstacle", bounded ? nullptr : json(stack.obstacle)},
                                 {"summary", json(describe(stack))}}}};
}

Value json(const FunctionReport& function) {
  return Object{{"name", json(function.name)},
                {"file", json(function.file)},
                {"line", function.line},
                {"form", describe(function.form)},
                {"signature", json(function.signature)},
                {"source", json(function.source)},
                {"code", json(function.code)},
                {"states", json(function.states)},
                {"instances", json(function.instances)}};
}

}  // namespace

Value as_json(const Report& report) { return Object{{"schema", 1}, {"functions", json(report)}}; }

}  // namespace fermata
