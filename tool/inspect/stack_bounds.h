// The most that a call can push onto its coroutine's stack.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "inspect/call_graph.h"
#include "ir/report.h"

namespace fermata {

class StackBounds {
 public:
  // Gives the definitions that other files have of a function. It may add to the graph.
  using FindDefinitions = llvm::function_ref<std::vector<std::size_t>(std::size_t function)>;

  struct Step {
    std::size_t function;
    std::uint64_t offset;  // where its frame begins
  };

  struct Bound {
    std::uint64_t bytes = 0;  // without the callees that are missing
    std::vector<Step> path;   // the user's functions, to the deepest frame or to the obstacle
    std::string obstacle;
    bool lacks_callee = false;  // the only obstacle is a function that no known file defines
  };

  explicit StackBounds(const CallGraph& graph, FindDefinitions find_definitions = {})
      : graph_(graph), find_definitions_(find_definitions) {}

  Bound of(CallGraph::Call call);
  [[nodiscard]] StackBound with_names(const Bound& bound) const;

 private:
  struct Depth {
    std::uint64_t bytes = 0;
    std::optional<CallGraph::Call> next;  // the deepest call, or the one with the obstacle
    std::string obstacle;
    bool lacks_callee = false;

    [[nodiscard]] int severity() const { return obstacle.empty() ? 0 : lacks_callee ? 1 : 2; }
  };

  Depth depth_of(std::size_t function);
  Depth measure(std::size_t index);

  const CallGraph& graph_;
  FindDefinitions find_definitions_;
  std::map<std::size_t, std::optional<Depth>> depths_;  // empty while it is measured
};

}  // namespace fermata
