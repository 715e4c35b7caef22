#include "passes/allocate_slots.h"

#include <algorithm>
#include "passes/flow_graph.h"

namespace fermata {
namespace {

// Each suspension point lists the scalars that it saves. More than this go to the frame for good,
// so that the output stays in proportion to the input.
constexpr std::size_t max_saved_scalars = 12;

// The slots past this offset get their memory only when their scope is entered.
constexpr unsigned max_field_bytes = 256;

class Layout {
 public:
  explicit Layout(CoroutineBody& coroutine)
      : coroutine_(coroutine), graph_(coroutine), visited_by_(graph_.size(), no_variable) {}

  void run() {
    Label label = 0;
    number_nodes(coroutine_.body, label);
    limit_lifetimes(coroutine_.body);
    // Parameters first, as they cannot move to the frame; then the short-lived ones.
    const auto count = static_cast<VariableId>(coroutine_.variables.size());
    for (VariableId id = 0; id < count; ++id) {
      if (coroutine_.variables[id].is_parameter) place(id);
    }
    for (VariableId id = count - 1; id >= 0; --id) {
      if (!coroutine_.variables[id].is_parameter) place(id);
    }
    for (SuspensionPoint& point : coroutine_.points) {
      // The largest first, so that none needs padding to be aligned.
      std::sort(point.saved.begin(), point.saved.end(), [this](VariableId left, VariableId right) {
        return std::pair(coroutine_.variables[right].size, left) <
               std::pair(coroutine_.variables[left].size, right);
      });
      unsigned bytes = point.result_in_place ? coroutine_.pointer_size : 0;
      for (const VariableId id : point.saved) bytes += coroutine_.variables[id].size;
      coroutine_.saved_bytes = std::max(coroutine_.saved_bytes, bytes);
    }
    chain(coroutine_.body, coroutine_.frame(), 0);
    coroutine_.callee_capacity += field_bytes_;
  }

 private:
  // A variable that is initialized after the last label of its scope is alive at none.
  void limit_lifetimes(const Nodes& nodes) {
    for (const Node& node : nodes) {
      limit_lifetimes(node.body);
      limit_lifetimes(node.other);
      if (node.kind != Node::Kind::declaration) continue;
      LabelRange& alive = coroutine_.variables[node.variable].alive;
      if (alive.after >= nodes.back().labels.until) alive.until = alive.after;
    }
  }

  // Moves `field_end` past a slot. Returns whether that slot is still a field.
  bool add_field(std::optional<unsigned>& field_end, std::optional<unsigned> size) {
    field_end = field_end && size && *field_end + *size <= max_field_bytes
                    ? std::optional(*field_end + *size)
                    : std::nullopt;
    field_bytes_ = std::max(field_bytes_, field_end.value_or(0));
    return field_end.has_value();
  }

  // Each slot lies after the one that was declared last in the scopes around it. `field_end` is the
  // offset of the end of `scope`, if that is the frame or a field.
  void chain(Nodes& nodes, std::string scope, std::optional<unsigned> field_end) {
    for (Node& node : nodes) {
      if (node.point >= 0) coroutine_.points[node.point].scope = scope;
      if (node.kind == Node::Kind::declaration && coroutine_.variables[node.variable].in_frame()) {
        Variable& variable = coroutine_.variables[node.variable];
        coroutine_.outer_scopes[variable.slot()] = std::exchange(scope, variable.slot());
        std::optional<unsigned> size = variable.slot_size;
        if (size && variable.storage == Variable::Storage::branch_frame && variable.has_destructor)
          *size += coroutine_.pointer_size;
        variable.is_field = add_field(field_end, size);
      }
      // The try block lies after the exception's slot too: it could otherwise reuse that segment.
      std::optional<unsigned> inner_end = field_end;
      if (!node.caught.empty()) {
        coroutine_.outer_scopes[node.caught] = scope;
        node.is_caught_field = add_field(inner_end, coroutine_.exception_slot_size);
      }
      for (Nodes* inner : {&node.body, &node.other})
        chain(*inner, node.caught.empty() ? scope : node.caught, inner_end);
    }
  }

  // Calls `visit` for each suspension point that the variable is live across, while it says so.
  template <class Visit>
  void for_each_crossing(VariableId id, Visit visit) {
    std::vector<FlowGraph::Use> pending(graph_.uses(id).rbegin(), graph_.uses(id).rend());
    for (const FlowGraph::Use& use : pending) visited_by_[use.step] = id;
    Variable& variable = coroutine_.variables[id];
    while (!pending.empty()) {
      const FlowGraph::Use use = pending.back();
      const FlowGraph::Step& step = graph_.step(use.step);
      pending.pop_back();
      if (step.point >= 0) {
        if (variable.crossed == 0)
          std::tie(variable.crossed, variable.later_use) =
              std::pair(coroutine_.points[step.point].label, use.where);
        if (!visit(coroutine_.points[step.point])) return;
      }
      for (const FlowGraph::StepId before : step.predecessors) {
        if (graph_.step(before).assigns == id) continue;
        if (std::exchange(visited_by_[before], id) != id) pending.push_back({before, use.where});
      }
    }
  }

  void place(VariableId id) {
    Variable& variable = coroutine_.variables[id];
    variable.maybe_unused = graph_.uses(id).empty() || variable.maybe_unused;
    if (variable.storage == Variable::Storage::native_scalar) return allocate_scalar(id);
    if (variable.storage == Variable::Storage::part || variable.is_scalar()) return;
    bool crosses =
        variable.is_constructed_across_suspend || (variable.pinned && !variable.alive.empty());
    if (!crosses && !variable.pinned) {
      for_each_crossing(id, [&](SuspensionPoint& /*point*/) { return !(crosses = true); });
    }
    if (!crosses) variable.storage = Variable::Storage::scratch;
  }

  void allocate_scalar(VariableId id) {
    Variable& variable = coroutine_.variables[id];
    std::vector<SuspensionPoint*> crossed;
    bool fits = true;
    for_each_crossing(id, [&](SuspensionPoint& point) {
      crossed.push_back(&point);
      return fits = variable.is_parameter || point.saved.size() < max_saved_scalars;
    });
    if (!fits) {
      variable.storage = Variable::Storage::frame_scalar;
      return;
    }
    for (SuspensionPoint* point : crossed) point->saved.push_back(id);
  }

  CoroutineBody& coroutine_;
  FlowGraph graph_;
  std::vector<VariableId> visited_by_;
  unsigned field_bytes_ = 0;
};

}  // namespace

void allocate_slots(CoroutineBody& coroutine) { Layout(coroutine).run(); }

void number_nodes(Nodes& nodes, Label& last_label_before) {
  for (Node& node : nodes) {
    node.labels.after = last_label_before;
    if (node.point >= 0) ++last_label_before;
    number_nodes(node.body, last_label_before);
    number_nodes(node.other, last_label_before);
    node.labels.until = last_label_before;
  }
}

}  // namespace fermata
