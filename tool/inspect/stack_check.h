// Sizes and checks the StaticStacks of a call graph.
#pragma once

#include "inspect/stack_bounds.h"

namespace fermata {

using StackSizes = std::map<std::uint64_t, std::uint64_t>;  // by the keys of ComputedStacks

class StackCheck {
 public:
  StackCheck(const CallGraph& graph, StackBounds::FindDefinitions find_definitions = {});

  // What the deepest body on the stack needs. Empty if a body has no bound.
  [[nodiscard]] std::optional<std::uint64_t> needed_size(std::uint64_t key) const;

  // Prints an error, with the call path, for each body that may overflow its stack. If the graph is
  // `partial`, other files may yet define the callees that it lacks.
  [[nodiscard]] bool passes(const StackSizes& sizes, bool partial) const;
  // The same for the bodies that keep a stack from getting a size.
  void explain_missing_size(std::uint64_t key) const;

  // One line for each body.
  [[nodiscard]] std::string summary(const StackSizes& sizes) const;

 private:
  struct Body {
    CallGraph::Start start;
    StackBounds::Bound bound;

    [[nodiscard]] std::optional<std::uint64_t> stack_size(const StackSizes& sizes) const;
  };

  void reject(const Body& body, const std::string& diagnostic, const std::string& workaround) const;
  void refuse_unbounded(const Body& body) const;
  void refuse_too_small(const Body& body, std::uint64_t size) const;

  const CallGraph& graph_;
  StackBounds bounds_;
  std::vector<Body> bodies_;
};

}  // namespace fermata
