#include "inspect/stack_bounds.h"

#include <set>

namespace fermata {

StackBounds::Depth StackBounds::depth_of(std::size_t function) {
  const auto [entry, is_new] = depths_.try_emplace(function);
  if (is_new) entry->second = measure(function);
  return entry->second.value_or(Depth{0, {}, "recursion"});
}

StackBounds::Depth StackBounds::measure(std::size_t index) {
  CallGraph::Function function = graph_.functions[index];  // the graph may grow meanwhile
  if ((!function.is_defined || function.is_weak) && find_definitions_) {
    for (const std::size_t definition : find_definitions_(index))
      function.calls.push_back({0, definition});
  }
  if (!function.is_defined && function.calls.empty())
    return {0, {}, "'" + function.name + "' is defined in another file", true};

  Depth depth{function.size, {}, function.obstacle};
  for (const CallGraph::Call& call : function.calls) {
    const Depth callee = depth_of(call.callee);
    const std::uint64_t bytes = call.offset + callee.bytes;
    const bool is_deeper = bytes > depth.bytes || (bytes == depth.bytes && !depth.next);
    if (callee.severity() > depth.severity() || (depth.obstacle.empty() && is_deeper))
      depth = {depth.bytes, call, callee.obstacle, callee.lacks_callee};
    depth.bytes = std::max(depth.bytes, bytes);
  }
  return depth;
}

StackBounds::Bound StackBounds::of(CallGraph::Call call) {
  const Depth whole = depth_of(call.callee);
  Bound bound{call.offset + whole.bytes, {}, whole.obstacle, whole.lacks_callee};
  std::set<std::size_t> seen;
  std::uint64_t offset = 0;
  for (std::optional step = call; step; step = depth_of(step->callee).next) {
    offset += step->offset;
    if (!graph_.functions[step->callee].place.empty()) bound.path.push_back({step->callee, offset});
    if (!seen.insert(step->callee).second) break;
  }
  return bound;
}

StackBound StackBounds::with_names(const Bound& bound) const {
  StackBound named{bound.bytes, {}, bound.obstacle};
  for (const Step& step : bound.path) named.path.push_back(graph_.functions[step.function].name);
  return named;
}

}  // namespace fermata
