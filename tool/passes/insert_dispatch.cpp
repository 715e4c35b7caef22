#include "passes/insert_dispatch.h"

#include <algorithm>

namespace fermata {
namespace {

using Cases = std::vector<DispatchCase>;

class Planner {
 public:
  explicit Planner(const CoroutineBody& coroutine) : coroutine_(coroutine) {}

  // For a list that no jump can enter from outside.
  void plan_from_top(Nodes& nodes, Cases more = {}) {
    Cases cases;
    plan(nodes, cases);
    if (cases.size() == 1 && more.empty() && remove_leading_label(nodes, 0)) return;
    if (cases.size() == 1 && !more.empty()) {
      if (Node* inner = find_dispatch_after_hoisted(nodes);
          inner != nullptr && remove_leading_label(nodes, 0)) {
        inner->cases.insert(inner->cases.end(), more.begin(), more.end());
        return;
      }
    }
    cases.insert(cases.end(), more.begin(), more.end());
    if (cases.empty()) return;
    nodes.insert(nodes.begin(), dispatch(std::move(cases)));
  }

 private:
  // A dispatch that only leads to the next thing that runs is not needed.
  bool remove_leading_label(Nodes& nodes, std::size_t from) const {
    for (std::size_t i = from; i < nodes.size(); ++i) {
      Node& node = nodes[i];
      if (node.kind == Node::Kind::block) return remove_leading_label(node.body, 0);
      if (only_declares(node) && !is_barrier(node)) continue;
      if (node.kind != Node::Kind::label || !node.jumps.labels.empty() || node.jumps.has_cases)
        break;
      make_empty(node);
      return true;
    }
    return false;
  }

  // Hoisted guards own nothing at the labels outside their scopes, so any resume may pass them.
  static Node* find_dispatch_after_hoisted(Nodes& nodes) {
    const auto found = std::find_if(nodes.begin(), nodes.end(), [](const Node& node) {
      const bool is_dispatch_label =
          node.kind == Node::Kind::label && node.jumps.labels.empty() && !node.jumps.has_cases;
      return !node.is_hoisted && !is_dispatch_label && node.kind != Node::Kind::comments;
    });
    return found != nodes.end() && found->kind == Node::Kind::dispatch ? &*found : nullptr;
  }

  static void make_empty(Node& node) { node = Node(Node::Kind::comments, no_token); }

  static Node dispatch(Cases cases) {
    Node node(Node::Kind::dispatch, no_token);
    node.cases = std::move(cases);
    return node;
  }

  [[nodiscard]] bool is_barrier(const Node& node) const {
    return node.kind == Node::Kind::barrier ||
           (node.kind == Node::Kind::declaration &&
            coroutine_.variables[node.variable].storage != Variable::Storage::native_scalar);
  }

  static bool only_declares(const Node& node) {
    return node.kind == Node::Kind::barrier || node.kind == Node::Kind::declaration ||
           node.kind == Node::Kind::alias || node.kind == Node::Kind::comments;
  }

  static bool is_protected_scope(const Node& node) {
    return !node.labels.empty() &&
           (node.kind == Node::Kind::try_block || node.kind == Node::Kind::constant_branch);
  }

  Node add_dispatch_label(LabelRange labels, Cases& cases) {
    const std::string name = coroutine_.prefix + "scope_" + std::to_string(++label_count_);
    cases.push_back({labels, "goto " + name + ";", ""});
    return {Node::Kind::label, no_token, name + ":"};
  }

  // Adds to `outer` the cases that lead into the list from a dispatch before it.
  void plan(Nodes& nodes, Cases& outer) {
    if (nodes.empty() || nodes.front().labels.after == nodes.back().labels.until) return;
    const Label last = nodes.back().labels.until;
    Nodes planned;
    std::size_t latest_dispatch = 0;  // 0 while the one before the list serves
    const auto cases = [&]() -> Cases& {
      return latest_dispatch == 0 ? outer : planned[latest_dispatch].cases;
    };
    for (std::size_t i = 0; i < nodes.size();) {
      if (is_barrier(nodes[i]) && nodes[i].labels.after != last) {
        planned.push_back(add_dispatch_label({nodes[i].labels.after, last}, cases()));
        while (only_declares(nodes[i])) planned.push_back(std::move(nodes[i++]));
        latest_dispatch = planned.size();
        planned.push_back(dispatch({}));
        continue;
      }
      Node& node = nodes[i++];
      if (is_protected_scope(node)) planned.push_back(add_dispatch_label(node.labels, cases()));
      plan_inside(node, cases());
      planned.push_back(std::move(node));
    }
    for (std::size_t i = 0; i < planned.size(); ++i) {
      if (planned[i].cases.size() == 1 && remove_leading_label(planned, i + 1))
        make_empty(planned[i]);
    }
    nodes = std::move(planned);
  }

  // Unless it is told, a compiler keeps a way from the discarded arm's labels to this one's start.
  void plan_arm(Nodes& arm, LabelRange of_branch) {
    if (arm.empty()) return;
    const bool has_all =
        arm.front().labels.after == of_branch.after && arm.back().labels.until == of_branch.until;
    const bool has_none = arm.front().labels.after == arm.back().labels.until;
    plan_from_top(arm);
    if (has_all) return;
    if (has_none) arm.insert(arm.begin(), dispatch({}));
    const auto is_default = [](const DispatchCase& item) { return item.comment.empty(); };
    if (arm.front().kind == Node::Kind::dispatch &&
        std::none_of(arm.front().cases.begin(), arm.front().cases.end(), is_default))
      arm.front().cases.push_back({of_branch, abi("discarded();"), ""});
  }

  void plan_inside(Node& node, Cases& cases) {
    if (node.point >= 0) {
      const SuspensionPoint& point = coroutine_.points[node.point];
      cases.push_back(
          {node.labels, "goto " + coroutine_.resume_label(point.label) + ";",
           (point.call.empty() ? "a jump to line " : "after " + point.call + ", line ") +
               std::to_string(point.line)});
    } else if (!is_protected_scope(node)) {
      plan(node.body, cases);
      plan(node.other, cases);
    } else if (node.kind == Node::Kind::constant_branch) {
      plan_arm(node.body, node.labels);
      chained_branch(node) != nullptr&& chained_branch(node)->kind == node.kind
          ? plan_from_top(node.other)
          : plan_arm(node.other, node.labels);
    } else {
      const LabelRange handlers{node.other.front().labels.after, node.labels.until};
      Cases reentry;
      if (!handlers.empty()) reentry.push_back({handlers, node.caught + ".reenter();", ""});
      plan_from_top(node.body, reentry);
      for (Node& handler : node.other) plan_from_top(handler.body);
    }
  }

  const CoroutineBody& coroutine_;
  unsigned label_count_ = 0;
};

unsigned count_dispatches(const Nodes& nodes) {
  unsigned count = 0;
  for (const Node& node : nodes) {
    count += (node.kind == Node::Kind::dispatch ? 1 : 0) + count_dispatches(node.body) +
             count_dispatches(node.other);
  }
  return count;
}

}  // namespace

void insert_dispatches(CoroutineBody& coroutine) {
  Planner(coroutine).plan_from_top(coroutine.body);
  coroutine.dispatches = count_dispatches(coroutine.body);
}

}  // namespace fermata
