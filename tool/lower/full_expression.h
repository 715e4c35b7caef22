// Takes one full expression apart, so that each suspension point in it is a statement.
//
// An expression is split if it holds a suspension point, or a temporary that would die too early.
// Whatever is evaluated before a split point is evaluated there and then, and spilled; the rest
// keeps its text. `keep` says that the expression's temporaries must outlive the statement that
// evaluates it.
#pragma once

#include "lower/expr_builder.h"

namespace fermata {

// Where a value is to be built.
struct Target {
  enum class Kind : std::uint8_t { scalar, reference, slot };

  Kind kind = Kind::slot;
  VariableId id = no_variable;
  TokenRope type;             // a name for it that a new-expression accepts, if there is one
  std::string path;           // of the object, if that is not just `*slot`
  bool is_direct = false;     // direct-initialization
  bool holds_scalar = false;  // or a reference
  bool is_generic = false;    // no new-expression suits it: it may be a reference, say
  bool is_variable = false;
  bool is_array = false;
  bool is_vector = false;  // GCC takes no braces for one in a new-expression
  bool copies_array = false;
  bool has_hidden_destructor = false;
  bool is_declared = true;           // or else will be, after the temporaries of its initializer
  bool is_self_referential = false;  // the initializer names it
};

// By where the temporary's text begins, and whether it is the array behind a list.
using ExtendedSlots = std::map<std::pair<TokenIndex, bool>, VariableId>;

class FullExpression {
 public:
  // C++17 allows no lambda in decltype, so where types are taken from the text, each lambda is
  // replaced by a call of another that makes it.
  FullExpression(Context& context, TokenIndex origin, bool hoists_closures)
      : context_(context), origin_(origin), hoists_closures_(hoists_closures) {}

  // Emits what comes before the expression's last split point, and gives the text of the rest.
  TokenRope value(ExprNode& expr);
  // The same as a statement would have it.
  TokenRope bare_value(ExprNode& expr);
  void into(ExprNode& expr, const Target& target, bool keep = false);
  void discard(ExprNode& expr, bool keep = false);

  // For an initializer that is lowered once per pack length: declares the temporaries that it
  // extends, for all of those to share.
  void declare_extended(ExprNode& expr, ExtendedSlots& slots);
  void use_extended(const ExtendedSlots& slots) { extended_ = &slots; }

  // What remains of the expression, as an expression that needs no parentheses in an argument list.
  TokenRope text(ExprNode& expr);
  // The same, bare if it is an initializer in brackets, and with no conversion left implicit.
  TokenRope own_text(ExprNode& expr);
  [[nodiscard]] static Form form(const ExprNode& expr);
  TokenRope spell_type_of(ExprNode& expr);

  void step(TokenRope code, VariableId assigns = no_variable, bool falls_through = true);
  // Declares a variable after all that was declared so far.
  void declare(VariableId id);
  // The same for a slot, and the parts of it that were built before it was declared.
  void declare_with_parts(VariableId id);
  void hoist_closures() { hoists_closures_ = true; }
  void declare(Node node) { declarations_.push_back(std::move(node)); }
  [[nodiscard]] bool needs_scope() const;

  // Temporaries die with a block of their own; or, without one, when they are told to.
  void append_to(Nodes& out);
  void append_unscoped(Nodes& out);

 private:
  [[nodiscard]] static bool needs_splitting(const ExprNode& expr, bool keep);
  [[nodiscard]] static bool builds_in_place(const ExprNode& expr, bool keep);
  bool accept(ExprNode& expr);

  void prepare(ExprNode& expr, bool keep);
  void prepare_operands(ExprNode& expr, bool keep);
  void prepare_logical(ExprNode& expr, bool keep);
  ExprNode& pass_comma(ExprNode& comma);
  void pin(ExprNode& expr, bool keep);
  void spill_to_temporary(ExprNode& expr);
  void choose(ExprNode& expr, const std::function<void(ExprNode&)>& lower_arm);
  Nodes in_branch(const std::function<void()>& lower);
  void call(ExprNode& expr, const Target* target);
  void spill_to_move(ExprNode& expr);
  void spill_covariant(ExprNode& expr);
  void run_block(ExprNode& expr, const Target* target);
  [[nodiscard]] Node make_declaration_node(VariableId id) const;
  Target target_for(const ExprNode& expr, VariableId id) const;
  void declare_for(ExprNode& expr, const Target& target);
  VariableId add_temporary(Variable::Storage storage);

  // In placement.cpp.
  void assign(ExprNode& expr, const Target& target);
  void build_members(ExprNode& expr, const Target& target);
  void build_member(const Member& member, ExprNode* operand, const std::string& object,
                    const Target& whole, std::vector<VariableId>& parts);
  void allocate(ExprNode& expr);

  // In constructions.cpp.
  void spell_construction(ExprNode& expr, const Target& target, SuspensionPoint& point);
  std::string construct_in_memory(ExprNode& expr, const std::string& memory);

  // In term_text.cpp.
  TokenRope spell(ExprNode& expr, std::size_t first_piece, std::size_t end_piece);
  TokenRope spell(ExprNode& expr) { return spell(expr, 0, expr.spelling.size()); }
  TokenRope operand_text(ExprNode& expr);
  TokenRope closure_text(ExprNode& expr);
  std::vector<LoweredCall> spell_lowered_calls(ExprNode& call);

  Context& context_;
  TokenIndex origin_;
  bool hoists_closures_;
  Nodes declarations_;
  Nodes steps_;
  std::vector<VariableId> temporaries_;  // the slots that end with the full expression
  Nodes waiting_parts_;                  // until the slot that they lie in is declared
  const ExtendedSlots* extended_ = nullptr;
  int branch_depth_ = 0;
};

// The template arguments of a slot for `type`; may add a declaration that they need to `out`.
TokenRope slot_arguments(Context& context, TokenRope type, bool has_hidden_destructor,
                         unsigned alignment, const std::function<void(Node)>& declare);

// Lowers `written` into `out`, once for each length of the packs that it unrolls.
void lower_full_expression(Context& context, const clang::Expr& written, Nodes& out,
                           const std::function<void(FullExpression&, ExprNode&)>& lower);

}  // namespace fermata
