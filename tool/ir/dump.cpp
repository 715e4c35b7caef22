#include "ir/dump.h"

namespace fermata {
namespace {

const char* get_storage_name(const Variable& variable) {
  switch (variable.storage) {
    case Variable::Storage::native_scalar:
      return "scalar";
    case Variable::Storage::frame_scalar:
    case Variable::Storage::frame:
      return variable.is_field ? "field" : "slot";
    case Variable::Storage::branch_frame:
      return variable.is_field ? "conditional-field" : "conditional-slot";
    case Variable::Storage::scratch:
      return "native-slot";
    case Variable::Storage::part:
      break;
  }
  return "guard";
}

std::string spell_labels(LabelRange labels) {
  std::string first = std::to_string(labels.after + 1);
  if (labels.until == labels.after + 1) return first;
  return first + ".." + (labels.until == last_label ? "" : std::to_string(labels.until));
}

class Dumper {
 public:
  Dumper(const CoroutineBody& coroutine, const SpellTokens& spell_tokens)
      : coroutine_(coroutine), spell_tokens_(spell_tokens) {}

  void dump(const Nodes& nodes, std::size_t depth) {
    for (const Node& node : nodes) {
      if (node.kind == Node::Kind::comments) continue;
      add_line(depth, describe(node));
      for (const DispatchCase& item : node.cases)
        add_line(depth + 1, spell_labels(item.labels) + ": " + spell(item.action));
      dump(node.body, depth + 1);
      const bool has_else = !node.other.empty() && node.kind != Node::Kind::try_block;
      if (has_else) add_line(depth, "else");
      dump(node.other, has_else ? depth + 1 : depth);
    }
  }

  std::string take_text() { return std::move(text_); }

 private:
  void add_line(std::size_t depth, const std::string& line) {
    text_ += std::string(2 * depth, ' ') + line + '\n';
  }

  [[nodiscard]] std::string spell(const TokenRope& code) const {
    std::string text;
    for (const Fragment& piece : code.pieces())
      text += piece.kind == Fragment::Kind::source ? spell_tokens_(piece.range) : piece.text;
    return text;
  }

  [[nodiscard]] std::string describe(const Variable& variable) const {
    std::string text = std::string(get_storage_name(variable)) + " " + variable.name + " : " +
                       spell(variable.type);
    if (!variable.in_frame()) return text;
    if (const auto outer = coroutine_.outer_scopes.find(variable.slot());
        outer != coroutine_.outer_scopes.end())
      text += " after " + outer->second;
    return variable.alive.empty() ? text : text + " alive " + spell_labels(variable.alive);
  }

  [[nodiscard]] std::string describe(const SuspensionPoint& point) const {
    std::string text = "suspend " + std::to_string(point.label) + " " + spell(point.plain_call);
    if (point.result != no_variable) text += " into " + coroutine_.variables[point.result].name;
    if (!point.saved.empty()) text += " saves";
    for (const VariableId id : point.saved) text += " " + coroutine_.variables[id].name;
    return text;
  }

  [[nodiscard]] std::string describe(const Node& node) const {
    switch (node.kind) {
      case Node::Kind::declaration:
        return describe(coroutine_.variables[node.variable]);
      case Node::Kind::suspension:
        return describe(coroutine_.points[node.point]);
      case Node::Kind::entry:
        return "entry " + std::to_string(coroutine_.points[node.point].label);
      case Node::Kind::statement:
        return "run " + spell(node.code);
      case Node::Kind::alias:
      case Node::Kind::barrier:
        return "declare " + spell(node.code);
      case Node::Kind::block:
        return "block";
      case Node::Kind::try_block:
        return "try";
      case Node::Kind::dispatch:
        return "dispatch";
      default:
        return spell(node.code);
    }
  }

  const CoroutineBody& coroutine_;
  const SpellTokens& spell_tokens_;
  std::string text_;
};

}  // namespace

std::string dump_body(const CoroutineBody& coroutine, const SpellTokens& spell_tokens) {
  Dumper dumper(coroutine, spell_tokens);
  dumper.dump(coroutine.body, 1);
  return dumper.take_text();
}

}  // namespace fermata
