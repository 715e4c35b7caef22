#include "passes/flow_graph.h"

namespace fermata {
namespace {

void append(FlowGraph::Steps& to, const FlowGraph::Steps& from) {
  to.insert(to.end(), from.begin(), from.end());
}

}  // namespace

FlowGraph::FlowGraph(const CoroutineBody& coroutine)
    : coroutine_(coroutine), uses_(coroutine.variables.size()) {
  add_step();
  add(coroutine.body);
  append(returns_, open_);
  for (const auto& [label, from] : gotos_) {
    for (const StepId target : labels_[label]) link(from, target);
  }
}

void FlowGraph::link(const Steps& from, StepId to) { append(steps_[to].predecessors, from); }

FlowGraph::StepId FlowGraph::add_step() {
  steps_.push_back({std::exchange(open_, {static_cast<StepId>(steps_.size())})});
  return open_[0];
}

// An exception may come before the step has assigned anything.
FlowGraph::StepId FlowGraph::add_step(const TokenRope& code, VariableId assigns) {
  if (thrown_ >= 0) link({add_step()}, thrown_);
  const StepId id = add_step();
  steps_[id].assigns = assigns;
  for (const Fragment& piece : code.pieces()) {
    if (piece.variable != no_variable) uses_[piece.variable].push_back({id, origin_});
    if (piece.kind != Fragment::Kind::source && piece.kind != Fragment::Kind::unprinted) continue;
    for (auto use = coroutine_.uses.lower_bound(piece.range.begin);
         use != coroutine_.uses.end() && use->first < piece.range.end; ++use) {
      uses_[use->second].push_back({id, use->first});
    }
  }
  return id;
}

void FlowGraph::add(const Nodes& nodes) {
  for (const Node& node : nodes) add(node);
}

void FlowGraph::add(const Node& node) {
  if (node.origin != no_token) origin_ = node.origin;
  switch (node.kind) {
    case Node::Kind::statement:
    case Node::Kind::label:
    case Node::Kind::entry:
    case Node::Kind::barrier:
      return add_statement(node);
    case Node::Kind::declaration:
      add_step({}, node.variable);
      return;
    case Node::Kind::suspension: {
      const SuspensionPoint& point = coroutine_.points[node.point];
      add_step(point.plain_call);
      const StepId waiting = add_step();
      steps_[waiting].point = node.point;
      add_step({}, point.result);
      return;
    }
    case Node::Kind::block:
    case Node::Kind::handler:
      return add(node.body);
    case Node::Kind::branch:
    case Node::Kind::constant_branch: {
      const StepId head = add_step(node.code);
      add(node.body);
      const Steps after_body = std::exchange(open_, {head});
      add(node.other);
      return append(open_, after_body);
    }
    case Node::Kind::loop:
      return add_loop(node);
    case Node::Kind::choice:
      return add_switch(node);
    case Node::Kind::try_block:
      return add_try(node);
    default:
      return;
  }
}

void FlowGraph::add_statement(const Node& node) {
  const Jumps& jumps = node.jumps;
  if (jumps.has_cases) open_.push_back(exits_.switch_head);
  const StepId id = add_step(node.has_no_evaluated_uses ? TokenRope() : node.code, node.variable);
  for (const std::string& label : jumps.labels) labels_[label].push_back(id);
  for (const std::string& label : jumps.gotos) gotos_[label].push_back(id);
  if (jumps.returns) returns_.push_back(id);
  if (jumps.breaks) exits_.breaks.push_back(id);
  if (jumps.continues) exits_.continues.push_back(id);
  if (!jumps.falls_through) open_.clear();
}

void FlowGraph::add_loop(const Node& node) {
  const Exits outer = std::exchange(exits_, {{}, {}, exits_.switch_head});
  const StepId head = add_step(node.tests_last ? TokenRope() : node.code);
  add(node.body);
  append(open_, exits_.continues);
  const StepId test = node.tests_last ? add_step(node.code) : head;
  link(open_, head);
  open_ = exits_.breaks;
  if (node.jumps.falls_through) open_.push_back(test);
  exits_ = outer;
}

void FlowGraph::add_switch(const Node& node) {
  const StepId head = add_step(node.code);
  const Steps outer_breaks = std::exchange(exits_.breaks, {head});
  const StepId outer_head = std::exchange(exits_.switch_head, head);
  open_.clear();
  add(node.body);
  append(open_, std::exchange(exits_.breaks, outer_breaks));
  exits_.switch_head = outer_head;
}

void FlowGraph::add_try(const Node& node) {
  const Steps before = std::exchange(open_, {});
  const StepId thrown = add_step();
  const StepId outer = std::exchange(thrown_, thrown);
  if (outer >= 0) link({thrown}, outer);
  open_ = before;
  add(node.body);
  thrown_ = outer;
  Steps ends = open_;
  for (const Node& handler : node.other) {
    open_ = {thrown};
    add(handler);
    append(ends, open_);
  }
  open_ = ends;
}

}  // namespace fermata
