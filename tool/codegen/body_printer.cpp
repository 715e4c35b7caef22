#include "codegen/body_printer.h"

#include <algorithm>

namespace fermata {
namespace {

bool ends_in_label(const Nodes& nodes) {
  const auto last = std::find_if(nodes.rbegin(), nodes.rend(), [](const Node& node) {
    return node.kind != Node::Kind::comments;
  });
  return last != nodes.rend() && last->kind == Node::Kind::label;
}

class Printer {
 public:
  Printer(const CoroutineBody& coroutine, TokenIndex origin)
      : coroutine_(coroutine), origin_(origin) {}

  void print(const Nodes& nodes, int depth) {
    const bool outer_guarded = guarded_;
    for (const Node& node : nodes) {
      stays_on_line_ = &node != nodes.data() && completes(node, (&node)[-1]);
      holds_line_ = node.is_hoisted && node.origin == no_token;
      print(node, depth);
      holds_line_ = false;
    }
    if (ends_in_label(nodes)) line(depth, no_token, ";");
    guarded_ = outer_guarded;
  }

  TokenRope take() { return std::move(code_); }

 private:
  // A line with no origin of its own would count as the source's next, and catch its breakpoints.
  template <class... Parts>
  void line(int depth, TokenIndex origin, Parts&&... parts) {
    if (origin != no_token) origin_ = origin;
    code_ +=
        concat(std::exchange(stays_on_line_, false) ? TokenRope(" ")
                                                    : TokenRope::line(depth, origin_, holds_line_),
               std::forward<Parts>(parts)...);
  }

  // Whether the node names or sets the variable that was just declared.
  [[nodiscard]] bool completes(const Node& node, const Node& previous) const {
    if (previous.kind != Node::Kind::declaration) return false;
    const Variable& variable = coroutine_.variables[previous.variable];
    if (!variable.is_scalar()) return variable.is_named && node.kind == Node::Kind::barrier;
    return node.kind == Node::Kind::statement
               ? node.variable == previous.variable
               : node.kind == Node::Kind::declaration &&
                     coroutine_.variables[node.variable].storage ==
                         Variable::Storage::native_scalar &&
                     variable.declared_name.empty() &&
                     coroutine_.variables[node.variable].declared_name.empty();
  }

  void print(const Node& node, int depth) {
    switch (node.kind) {
      case Node::Kind::statement:
      case Node::Kind::alias:
      case Node::Kind::barrier:
        return line(depth, node.origin, node.code);
      case Node::Kind::comments:
        code_ += TokenRope::comments(depth, node.tokens, node.keeps_pragmas);
        if (!node.code.empty()) code_ += concat(TokenRope::line(depth), node.code);
        if (!node.tokens.empty()) origin_ = node.tokens.begin;
        return;
      case Node::Kind::declaration:
        return declare(coroutine_.variables[node.variable], depth);
      case Node::Kind::suspension:
        return suspend(coroutine_.points[node.point], node.origin, depth);
      case Node::Kind::entry:
        line(depth - 1, no_token, coroutine_.resume_label(coroutine_.points[node.point].label),
             ":");
        return line(depth, no_token, coroutine_.frame(), ".label = 0;");
      case Node::Kind::label:
        code_ += concat(TokenRope::line(depth - 1, node.origin), node.code);
        return;
      case Node::Kind::block:
        code_ += concat(TokenRope::line(depth), "{");
        return close(node.body, depth);
      case Node::Kind::branch:
      case Node::Kind::constant_branch:
        line(depth, node.origin);
        return branch(node, depth);
      case Node::Kind::loop:
      case Node::Kind::choice:
        line(depth, node.origin, node.tests_last ? "do" : node.code, " {");
        close(node.body, depth);
        if (node.tests_last) code_ += concat(" ", node.code);
        return;
      case Node::Kind::try_block:
        return try_block(node, depth);
      case Node::Kind::handler:
        code_ += concat(" ", node.code, " {");
        return close(node.body, depth);
      case Node::Kind::dispatch:
        return dispatch(node, depth);
    }
  }

  void close(const Nodes& body, int depth) {
    print(body, depth + 1);
    line(depth, no_token, "}");
  }

  void branch(const Node& node, int depth) {
    code_ += concat(node.code, " {");
    close(node.body, depth);
    if (node.other.empty()) return;
    code_ += " else ";
    if (const Node* next = chained_branch(node)) {
      for (const Node& each : node.other) code_ += TokenRope::comments(depth, each.tokens, false);
      return branch(*next, depth);
    }
    code_ += "{";
    close(node.other, depth);
  }

  void try_block(const Node& node, int depth) {
    if (!node.caught.empty()) {
      line(depth, no_token, abi("Caught "), node.caught, "(",
           coroutine_.outer_scopes.at(node.caught),
           node.is_caught_field
               ? ", " + abi("Reserved<") + std::to_string(coroutine_.exception_slot_size) + ">()"
               : "",
           ");");
    }
    line(depth, node.origin, "try {");
    const bool outer_guarded = std::exchange(guarded_, true);
    close(node.body, depth);
    guarded_ = outer_guarded;
    print(node.other, depth);
  }

  [[nodiscard]] std::string alive_argument(const Variable& variable) const {
    const std::string label = coroutine_.frame() + ".label";
    const LabelRange alive{
        variable.alive.after,
        std::min(variable.alive.until, variable.hoisted_from.value_or(LabelRange()).until)};
    if (alive.empty() || !variable.has_destructor) return "";
    const std::string after = label + " > " + std::to_string(alive.after);
    if (alive.until >= coroutine_.current_label()) return ", " + after;
    if (alive.until == alive.after + 1) return ", " + label + " == " + std::to_string(alive.until);
    return ", " + after + " && " + label + " <= " + std::to_string(alive.until);
  }

  void declare(const Variable& variable, int depth) {
    const char* unused = variable.maybe_unused ? "[[maybe_unused]] " : "";
    const TokenIndex origin = holds_line_ ? no_token : variable.origin;
    const auto guard = [&](const char* kind, const std::string& name, const TokenRope& arguments) {
      const std::string size =
          variable.is_field ? ", " + std::to_string(variable.slot_size.value_or(0)) : "";
      line(depth, origin, abi(kind),
           variable.type.empty() ? TokenRope() : concat("<", variable.type, size, ">"), " ", name,
           "(", arguments, ");");
    };
    const std::string outer =
        variable.in_frame() ? coroutine_.outer_scopes.at(variable.slot()) : "";
    const char* const slot = variable.is_field ? "Field" : "Local";
    switch (variable.storage) {
      case Variable::Storage::native_scalar:
        return line(depth, origin, unused, variable.type, " ", variable.name, ";");
      case Variable::Storage::frame_scalar:
        guard(slot, variable.slot_name, outer);
        code_ += concat(" ", unused, "auto& ", variable.name, " = *", variable.slot_name, ";");
        return;
      case Variable::Storage::frame:
        return guard(slot, variable.name, outer + alive_argument(variable));
      case Variable::Storage::branch_frame: {
        if (!variable.is_field) return guard("BranchLocal", variable.name, outer);
        const LabelRange scope =
            variable.hoisted_from.value_or(LabelRange{0, coroutine_.current_label()});
        return guard(
            "BranchField", variable.name,
            outer + ", " + std::to_string(scope.after + 1) + ", " + std::to_string(scope.until));
      }
      case Variable::Storage::scratch:
        return guard("Scratch", variable.name, coroutine_.frame());
      case Variable::Storage::part:
        guarded_ = guarded_ || variable.has_destructor;
        return guard(variable.part_guard,
                     variable.guard_name.empty() ? variable.name : variable.guard_name,
                     concat(coroutine_.frame(), variable.arguments.empty() ? "" : ", ",
                            variable.arguments, alive_argument(variable)));
    }
  }

  [[nodiscard]] static TokenRope spell_call(const LoweredCall& call,
                                            const TokenRope& continuation) {
    return concat(call.before, continuation, call.after);
  }

  // A call that differs between instantiations has each of its forms, of which one is instantiated.
  [[nodiscard]] TokenRope either(const SuspensionPoint& point,
                                 const TokenRope& continuation) const {
    const std::string parameter = coroutine_.prefix + "call";
    TokenRope code =
        concat(abi("either"),
               point.non_suspend_condition.empty() ? TokenRope()
                                                   : concat("<", point.non_suspend_condition, ">"),
               "(", continuation);
    for (const LoweredCall& call : point.lowered_calls) {
      const TokenRope lowered = spell_call(call, "{" + parameter + ", " + abi("tail") + "}");
      code += concat(", [&](auto ", parameter, ") FERMATA_INLINE -> decltype(", lowered,
                     ") { return ", lowered, "; }");
    }
    return concat(code, ", [&](auto) FERMATA_INLINE -> decltype(auto) { return ", point.plain_call,
                  "; })");
  }

  void suspend(const SuspensionPoint& point, TokenIndex origin, int depth) {
    const std::string label = std::to_string(point.label);
    const std::string result =
        point.result != no_variable ? coroutine_.variables[point.result].name : "";
    const std::string continuation =
        "{" + point.scope + ", " + label + (point.result_in_place ? ", " + result : "") + "}";
    // With nothing to destroy, a dropped frame is not entered at all.
    const std::string drop =
        point.scope != coroutine_.frame() || guarded_
            ? "if (" + point.scope + ".is_dropped()) { return " + abi("finished; } ")
            : "";
    std::string saved;
    for (const VariableId id : point.saved) saved += ", " + coroutine_.variables[id].name;

    line(depth, origin, "if (",
         point.is_dependent_suspend_call ? either(point, continuation)
                                         : spell_call(point.lowered_calls[0], continuation),
         ".suspends(", result, ")) return ", point.scope,
         guarded_ ? ".suspend_guarded(" : ".suspend(", label, saved, ");");
    line(depth, origin, "if (false) { ", coroutine_.resume_label(point.label), ": ", drop,
         point.scope, ".resume(", saved.empty() ? "" : saved.substr(2), ");",
         result.empty() ? "" : " " + point.scope + ".receive(" + result + ");", " }");
  }

  void dispatch(const Node& node, int depth) {
    const std::string label = coroutine_.frame() + ".label";
    // The widest range becomes the default, so that nested dispatches do not repeat its labels.
    const DispatchCase* widest = nullptr;
    const auto width = [](const DispatchCase& item) {
      return item.labels.until - item.labels.after;
    };
    for (const DispatchCase& item : node.cases) {
      if (item.comment.empty() && (widest == nullptr || width(item) > width(*widest)))
        widest = &item;
    }
    const auto spell_comment = [](const DispatchCase& item) {
      return TokenRope::literal(item.comment.empty() ? "" : "  // " + item.comment);
    };
    if (node.cases.size() == 1) {
      return line(depth, no_token, "if (", label, " != 0) ", node.cases[0].action,
                  spell_comment(node.cases[0]));
    }
    line(depth, no_token, "switch (", label, ") {");
    for (const DispatchCase& item : node.cases) {
      if (&item == widest) continue;
      std::string cases;
      for (Label each = item.labels.after + 1; each <= item.labels.until; ++each) {
        cases += "case " + std::to_string(each) + ": ";
      }
      line(depth + 1, no_token, cases, item.action, spell_comment(item));
    }
    if (widest != nullptr) line(depth + 1, no_token, "case 0: break;");
    line(depth + 1, no_token, "default: ", widest != nullptr ? widest->action : "break;");
    line(depth, no_token, "}");
  }

  const CoroutineBody& coroutine_;
  TokenIndex origin_;     // of the last line
  bool guarded_ = false;  // something other than a slot must see an exception pass
  bool stays_on_line_ = false;
  bool holds_line_ = false;
  TokenRope code_;
};

}  // namespace

TokenRope print_body(const CoroutineBody& coroutine, int depth, TokenIndex origin) {
  Printer printer(coroutine, origin);
  printer.print(coroutine.body, depth);
  return printer.take();
}

}  // namespace fermata
