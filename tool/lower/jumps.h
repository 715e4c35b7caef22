// The user's gotos and switch cases. One that passes a slot reaches its label as a resume would.
#pragma once

#include "lower/context.h"

namespace fermata {

// A goto, or the jump from a switch to one of its cases.
struct Jump {
  const clang::Stmt* source;
  TokenIndex from;
  TokenIndex to;
  std::string entry;  // if it passes a slot: the label before the first such
};

class JumpLowerer {
 public:
  explicit JumpLowerer(Context& context);

  // In the order of their targets. Whoever declares a slot sets the `entry` of those that pass it.
  std::vector<Jump>& all() { return jumps_; }

  // Adds a label of the user's, and an entry if some jump to it needs one.
  void add_label(Node label, Nodes& out);

  // The cases that must move to the top of the switch's body. Known once that has been lowered.
  Nodes take_diverted_cases(const clang::SwitchStmt& choice) {
    return std::move(diverted_cases_[&choice]);
  }

 private:
  void add_entry(const Node& label, llvm::ArrayRef<Jump> jumps, Nodes& out);
  void remove_fallthroughs_to(const Jump& jump);

  Context& context_;
  std::vector<Jump> jumps_;
  std::map<const clang::Stmt*, Nodes> diverted_cases_;
};

}  // namespace fermata
