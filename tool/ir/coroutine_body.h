// What the body of a suspend function becomes: the user's control flow, with every suspension
// point a statement of its own and every value that outlives one given a place.
//
// Suspension points are numbered from 1 in the order of the text; that number is the label.
// A resumed body starts at its top and reaches its label by `switch` and `goto`. C++ lets no jump
// pass the declaration of a guard or a reference, or enter a `try` or an `if constexpr`. Such a
// node is a barrier: the jump stops before it, and another dispatch follows it.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <algorithm>
#include <optional>

#include "ir/token_rope.h"

namespace fermata {

using Label = unsigned;
inline constexpr Label last_label = std::numeric_limits<Label>::max();

// Labels `after` < label <= `until`.
struct LabelRange {
  Label after = 0;
  Label until = last_label;

  [[nodiscard]] bool empty() const { return after >= until; }
  [[nodiscard]] bool contains(Label label) const { return after < label && label <= until; }
};

struct Variable {
  enum class Storage : std::uint8_t {
    native_scalar,  // an ordinary local, saved by each suspension point that it lives across
    frame_scalar,   // a scalar that found no room among the saved ones
    frame,          // a slot in the frame
    branch_frame,   // the same, with a flag that tells whether it was built
    scratch,        // a slot in native memory: no suspension point comes between its uses
    part,           // a guard for memory that something else owns
  };

  std::string name;           // of the scalar, or of the slot's guard
  std::string declared_name;  // the name that the body uses; empty for a temporary
  std::string slot_name;      // for a scalar, in case it moves to the frame
  TokenRope type;             // for a slot, its template arguments
  TokenRope arguments;        // of a part's constructor
  const char* part_guard = "Part";
  std::string guard_name;  // of a part, if it has a guard apart from itself
  Storage storage = Storage::frame;
  unsigned size = 0;  // of a scalar
  // Bytes of the slot, if all instantiations and all compilers agree on them.
  std::optional<unsigned> slot_size;
  LabelRange alive;
  std::optional<LabelRange> hoisted_from;  // the labels in its scope, if it is declared outside
  TokenIndex origin = no_token;
  Label crossed = 0;  // a suspension point that comes before `later_use`
  TokenIndex later_use = no_token;
  bool is_parameter = false;
  bool is_named = false;         // a slot that the next node binds a name to
  bool has_unique_name = false;  // declaring it earlier hides nothing that the function uses
  bool is_field = false;         // a slot in the bytes that the function reserves on entry
  bool ends_explicitly = false;  // a statement destroys or releases it before its scope ends
  bool maybe_unused = false;
  bool has_destructor = true;
  bool pinned = false;  // must exist to the end of its scope, used or not
  bool is_constructed_across_suspend =
      false;  // its memory is written before a suspension point ends

  [[nodiscard]] bool is_scalar() const {
    return storage == Storage::native_scalar || storage == Storage::frame_scalar;
  }
  [[nodiscard]] const std::string& slot() const { return is_scalar() ? slot_name : name; }
  [[nodiscard]] bool in_frame() const {
    return storage == Storage::frame || storage == Storage::branch_frame ||
           storage == Storage::frame_scalar;
  }
};

// The text around the continuation, which is the first argument.
struct LoweredCall {
  TokenRope before;
  TokenRope after;
};

struct SuspensionPoint {
  Label label = 0;
  unsigned line = 0;
  std::string call;                        // shortened; empty for an entry
  std::string scope;                       // the slot that was pushed last, or else the frame
  TokenRope plain_call;                    // as the source spells it
  std::vector<LoweredCall> lowered_calls;  // one for each form that an instantiation needs
  bool is_dependent_suspend_call = false;  // in other instantiations
  TokenRope non_suspend_condition;  // a condition for those that only look like suspend calls
  VariableId result = no_variable;
  bool result_in_place = false;
  std::vector<VariableId> saved;
};

// Where a statement of the user's may go, other than to the next one.
struct Jumps {
  bool breaks = false;
  bool continues = false;
  bool returns = false;
  bool falls_through = true;
  bool has_cases = false;  // of the switch around it
  std::vector<std::string> gotos;
  std::vector<std::string> labels;
};

struct DispatchCase {
  LabelRange labels;
  TokenRope action;
  std::string comment;
};

struct Node {
  enum class Kind : std::uint8_t {
    statement,        // `code`; assigns all of `variable`, if set
    comments,         // those of the user's in `tokens`, then `code`
    declaration,      // of `variable`
    alias,            // `code` declares a type, or something else that a jump may pass
    barrier,          // `code` declares something; runs again on every resume
    suspension,       // `point`
    entry,            // `point.label` is reached by a jump of the user's
    label,            // `code`; `jumps` names it
    block,            // `body`
    branch,           // `code` `body` else `other`
    constant_branch,  // the same, for `if constexpr`
    loop,             // `code` `body`; or do `body` `code`
    choice,           // `code` `body`: the user's switch
    try_block,        // `body`, then each of `other`, which are handlers
    handler,          // `code` `body`
    dispatch,         // `cases`
  };

  Kind kind = Kind::statement;
  TokenIndex origin = no_token;
  TokenRange tokens;
  TokenRope code;
  VariableId variable = no_variable;
  Jumps jumps;
  bool tests_last = false;
  bool has_no_evaluated_uses = false;  // its code is a lambda that runs later
  bool keeps_pragmas = false;
  bool declares = false;      // a statement that is a declaration
  bool is_hoistable = false;  // a barrier with no effect, which declares a unique name
  bool is_hoisted = false;
  bool is_caught_field = false;  // see Variable::is_field
  std::string caught;  // the slot for the exception, if a handler of this try block suspends
  int point = -1;
  std::vector<DispatchCase> cases;
  std::vector<Node> body;
  std::vector<Node> other;
  LabelRange labels{0, 0};  // inside it; set by the layout

  Node(Kind node_kind, TokenIndex origin_token, TokenRope text = {})
      : kind(node_kind), origin(origin_token), code(std::move(text)) {}
};

using Nodes = std::vector<Node>;

// The `if` of an `else if`.
inline const Node* chained_branch(const Node& branch) {
  const Node* found = nullptr;
  for (const Node& node : branch.other) {
    if (node.kind == Node::Kind::comments) continue;
    if (found != nullptr ||
        (node.kind != Node::Kind::branch && node.kind != Node::Kind::constant_branch))
      return nullptr;
    found = &node;
  }
  return found;
}

// Whether the last statement is a jump.
inline bool ends_by_leaving(const Nodes& nodes) {
  const auto last = std::find_if(nodes.rbegin(), nodes.rend(), [](const Node& node) {
    return node.kind != Node::Kind::comments;
  });
  if (last == nodes.rend()) return false;
  return last->kind == Node::Kind::block
             ? ends_by_leaving(last->body)
             : last->kind == Node::Kind::statement && !last->jumps.falls_through;
}

struct CoroutineBody {
  std::string prefix;  // of every name that we make up
  std::vector<Variable> variables;
  std::vector<SuspensionPoint> points;              // and entries; point i has label i + 1
  std::map<TokenIndex, VariableId> uses;            // the user's tokens that name a variable
  std::map<std::string, std::string> outer_scopes;  // of each slot
  std::vector<std::string> frame_parameters;
  Nodes body;
  unsigned pointer_size = 0;
  unsigned exception_slot_size = 0;  // of abi::Caught
  unsigned saved_bytes = 0;
  unsigned dispatches = 0;
  bool has_statement_expressions = false;  // whose jumps no node records
  unsigned callee_capacity = 0;            // bytes to reserve above the frame on entry

  [[nodiscard]] std::string frame() const { return prefix + "frame"; }
  [[nodiscard]] Label current_label() const { return static_cast<Label>(points.size()); }
  [[nodiscard]] std::string resume_label(Label label) const {
    return prefix + "resume_" + std::to_string(label);
  }
  [[nodiscard]] TokenRope name(VariableId id) const {
    return TokenRope::variable(variables[id].name, id);
  }
};

}  // namespace fermata
