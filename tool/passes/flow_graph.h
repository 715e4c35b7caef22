// The control flow of a machine, as far as liveness and transitions need it.
#pragma once

#include <map>

#include "ir/coroutine_body.h"

namespace fermata {

class FlowGraph {
 public:
  using StepId = int;
  using Steps = std::vector<StepId>;

  struct Step {
    Steps predecessors;
    VariableId assigns = no_variable;
    int point = -1;  // the body is suspended during this step
  };
  struct Use {
    StepId step;
    TokenIndex where;
  };
  static constexpr StepId entry = 0;

  explicit FlowGraph(const CoroutineBody& coroutine);

  [[nodiscard]] const Step& step(StepId id) const { return steps_[id]; }
  [[nodiscard]] std::size_t size() const { return steps_.size(); }
  [[nodiscard]] const std::vector<Use>& uses(VariableId id) const { return uses_[id]; }
  // The steps that may leave the function other than by an exception.
  [[nodiscard]] const Steps& returns() const { return returns_; }

 private:
  struct Exits {
    Steps breaks;
    Steps continues;
    StepId switch_head = -1;
  };

  void link(const Steps& from, StepId to);
  StepId add_step();
  StepId add_step(const TokenRope& code, VariableId assigns = no_variable);
  void add(const Nodes& nodes);
  void add(const Node& node);
  void add_statement(const Node& node);
  void add_loop(const Node& node);
  void add_switch(const Node& node);
  void add_try(const Node& node);

  const CoroutineBody& coroutine_;
  std::vector<Step> steps_;
  std::vector<std::vector<Use>> uses_;
  Steps returns_;
  Steps open_;                    // the steps that the next one follows
  TokenIndex origin_ = no_token;  // of the node that is being added
  Exits exits_;
  StepId thrown_ = -1;
  std::map<std::string, Steps> labels_;
  std::map<std::string, Steps> gotos_;
};

}  // namespace fermata
