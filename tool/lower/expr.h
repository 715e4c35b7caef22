// An expression in the form that lowering needs: its text, its operands in the order in which they
// are evaluated, and its implicit conversions and temporaries as nodes of their own.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "diagnostics/diagnostic.h"
#include "ir/token_rope.h"
#include "lower/callee_forms.h"

namespace clang {
class CompoundStmt;
}

namespace fermata {

struct ExprNode;

// How to keep an expression's value from its evaluation to its use.
enum class SpillKind : std::uint8_t {
  rematerialize,   // a name or a constant, which is evaluated again
  spill_operands,  // spill the operands instead, and rebuild the expression after the resume
  scalar,          // in a local
  reference,       // in a local, as a pointer
  object,          // in a slot; also whatever differs between instantiations
  none,            // it is void
};

enum class Form : std::uint8_t { expression, braces, parentheses };

// One subobject of an aggregate that is built in place, as `before` object `after`.
struct Member {
  enum class Kind : std::uint8_t { scalar, bit_field, object, remaining_elements };

  Kind kind = Kind::object;
  std::string before;
  std::string after;
  std::string bit_field;  // its name; the path then leads to its class
  bool is_array = false;
  bool is_element = false;
  bool has_destructor = true;
  int operand = -1;  // or else `initializer`, in which `self_marker` stands for its class
  std::string initializer;
  Form form = Form::braces;
  std::string self_before;
  std::string self_after;
  unsigned first_element = 0;
};
inline constexpr char self_marker[] = "\x01";

// The functions that a new-expression calls.
struct Allocation {
  TokenRope type;
  TokenRope allocate;     // up to the placement arguments
  TokenRope free_before;  // up to the pointer; empty if nothing is freed
  TokenRope free_after;   // from there to the placement arguments
  bool may_return_null = false;
  std::size_t placement_count = 0;
};

struct ExprNode {
  enum class Kind : std::uint8_t {
    operation,
    parentheses,
    call,       // one that may suspend
    temporary,  // its operand is materialized
    conjunction,
    disjunction,
    comma,
    choice,
    aggregate,
    list,               // a std::initializer_list over its operand, a temporary array
    list_construction,  // an object made from a list in its braces
    allocation,
    closure,
    block,  // a statement expression that suspends or jumps
  };
  struct Fragment {
    TokenRope code;
    int operand = -1;
    bool is_default = false;          // a default argument, spelled only if it was taken apart
    bool follows_designator = false;  // with no `=`, as in `.name{value}`
  };

  Kind kind = Kind::operation;
  SpillKind spill_kind = SpillKind::object;
  Form form = Form::expression;
  TokenIndex origin = no_token;
  std::vector<Fragment> spelling;
  std::vector<ExprNode> operands;

  TokenRope type;            // if not that of its text, as after a conversion
  bool copies = false;       // its type is the decayed one of its text
  bool converts = false;     // its text is not yet of its type
  bool is_prvalue = false;   // in every instantiation
  bool is_implicit = false;  // its text is only its operand's, unless it is spilled
  bool has_bare_comma = false;
  bool is_pack = false;  // an expansion that is not unrolled
  std::string pack_length;
  TokenRope written_type;  // or types, for a pack
  bool has_packs = false;  // among its operands
  bool is_typed_by_first_element = false;
  std::string conversion_table;
  std::string instantiation_table;  // for abi::Selected
  TokenRope parameter;              // the index and the list of the parameter that tells its type
  bool lacks_type_name = false;     // which is then its problem
  TokenRope class_name;             // what stands before its braces
  bool is_array = false;
  bool is_list = false;  // a std::initializer_list
  bool is_movable = true;
  clang::QualType immovable_type;
  bool is_converted = false;            // a temporary of another type than its text has
  bool is_bound_as_lvalue = false;      // such a one must not suit another overload better now
  bool is_unordered = false;            // C++ leaves the order of its operands open
  bool ignores_value_category = false;  // what uses it cannot tell an lvalue from an rvalue
  bool has_destructor = true;
  bool has_hidden_destructor = false;
  bool extended = false;                 // lives as long as the variable that it initializes
  unsigned size = 0;                     // of a scalar
  std::optional<unsigned> slot_size;     // see Variable
  std::optional<Diagnostic> diagnostic;  // reported if the expression must be split

  // Of the expression or anything in it.
  bool suspends = false;
  bool has_temporaries = false;
  bool has_extended = false;
  bool has_effects = false;
  bool has_closures = false;

  std::size_t first_argument_piece = 0;  // of a new-expression, the one where its type begins

  // Of a call.
  TokenIndex closing = no_token;
  std::shared_ptr<const Edits> overlay;  // names the current element of each pack
  bool has_arguments = false;
  bool is_dependent_suspend_call = false;
  bool is_nodiscard = false;
  bool constructs = false;         // it calls a suspend constructor; also of a new-expression
  bool has_explicit_this = false;  // `this->` goes before the callee
  std::vector<TokenRope> implicit_operands;  // of a call that a range-based for adds
  std::vector<CalleeForm> callee_forms;
  std::vector<OperatorForm> operator_forms;  // instead, if the source does not name the function
  TokenRope non_suspend_condition;
  TokenRope covariant_result;  // what the lowered function returns instead
  std::string description;

  const clang::CompoundStmt* block = nullptr;
  std::vector<Member> members;
  bool must_build_in_place = false;
  bool needs_member_guards = false;  // a member has a destructor, and a later one may throw
  Allocation allocation;

  // Set as lowering goes.
  bool is_discarded = false;  // its steps are out; what contains it may be prepared again
  std::optional<TokenRope> temporary_name;  // the name of its value
  std::string slot;                         // that holds it
  std::string closure_factory;              // a lambda that makes this closure
  bool spells_defaults = false;

  [[nodiscard]] bool converts_a_list() const {
    return converts && !type.empty() && operands.size() == 1 && operands[0].kind == Kind::list;
  }

  // Takes over what is true of the operands.
  void absorb_operands() {
    for (const ExprNode& operand : operands) {
      suspends = suspends || operand.suspends;
      has_temporaries = has_temporaries || operand.has_temporaries;
      has_extended = has_extended || operand.has_extended;
      has_effects = has_effects || operand.has_effects;
      has_closures = has_closures || operand.has_closures;
    }
  }

  // An expression with the same text as its one operand.
  static ExprNode around(ExprNode operand, Kind kind, SpillKind spill_kind) {
    ExprNode expr;
    expr.kind = kind;
    expr.spill_kind = spill_kind;
    expr.form = operand.form;
    expr.origin = operand.origin;
    expr.spelling.push_back({{}, 0});
    expr.operands.push_back(std::move(operand));
    expr.absorb_operands();
    return expr;
  }
};

}  // namespace fermata
