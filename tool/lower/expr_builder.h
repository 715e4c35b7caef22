// Builds expressions from Clang's expressions.
#pragma once

#include "lower/context.h"
#include "lower/expr.h"
#include "lower/packs.h"

namespace fermata {

class ExprBuilder {
 public:
  explicit ExprBuilder(Context& context, PackVariant variant = {})
      : context_(context), variant_(std::move(variant)) {}

  ExprNode build(const clang::Expr& written);
  // For an expression that only Clang spelled, such as the `*begin` of a range-based for. If it may
  // suspend, `operands` are those of its call.
  ExprNode synthesize(TokenRope text, const InstantiatedExprs& views, TokenIndex origin,
                      const std::vector<TokenRope>& operands = {});

 private:
  struct Operand {
    TokenRange range;
    std::vector<ExprNode> exprs;  // any number, for a pack
  };

  ExprNode build_core(const clang::Expr& core, const InstantiatedExprs& views);
  ExprNode build_converted_text(TokenRange range, const InstantiatedExprs& views);
  ExprNode build_fold(const clang::CXXFoldExpr& fold, const InstantiatedExprs& views);
  std::vector<ExprNode> build_elements(const clang::Expr& pattern, unsigned count);
  std::vector<Operand> build_operands(const clang::Expr& core, TokenRange range);
  void spell(ExprNode& expr, TokenRange range, std::vector<Operand> operands, TokenIndex split);
  void classify(ExprNode& expr, const clang::Expr& core, const InstantiatedExprs& views);
  void describe_block(ExprNode& expr, const clang::StmtExpr& written,
                      const InstantiatedExprs& views);
  void add_default_arguments(ExprNode& expr, const InstantiatedExprs& views, bool names_function);
  void describe_allocation(ExprNode& expr, const clang::CXXNewExpr& written,
                           const InstantiatedExprs& views);
  [[nodiscard]] TokenRope source(TokenRange range) const { return {range, overlay_}; }

  Context& context_;
  PackVariant variant_;
  std::shared_ptr<const Edits> overlay_;  // names the current element of each pack
};

// Sets how a value of these expressions is spilled, and what its type demands.
void describe_value(ExprNode& expr, const Context& context, const Exprs& instantiations);
// Of the node itself, whatever its operands do.
bool has_own_effects(const clang::Expr& core);
void describe_binary(ExprNode& expr, clang::BinaryOperatorKind opcode,
                     const InstantiatedExprs& views);
void evaluate_right_to_left(ExprNode& expr);

Exprs get_written_nodes(const InstantiatedExprs& views);

// Wraps an expression in the conversions that its views have around them.
ExprNode apply_conversions(ExprNode core, const Context& context, const InstantiatedExprs& views);

// Makes `expression` an aggregate if its elements can be built in place.
void describe_aggregate(ExprNode& expr, Context& context, const InstantiatedExprs& views);
// The elements of braces as a std::initializer_list over a temporary array.
ExprNode as_list(ExprNode braces, const Context& context, const Exprs& arrays);

// An object whose constructor takes its braces as such a list.
ExprNode as_list_construction(ExprNode construction, const Context& context,
                              const InstantiatedExprs& views);

// Takes the types of converted arguments from the callee, where nothing else names them.
void name_converted_arguments(ExprNode& call, const Context& context,
                              const clang::CallExpr& written, const InstantiatedExprs& views);

// The same for the call of a suspend constructor of `type`.
void name_constructor_arguments(ExprNode& construction, const TokenRope& type,
                                const InstantiatedExprs& views);

// Short enough for a comment.
std::string abbreviate_call(const Context& context, TokenRange call);

bool is_suspend_call(const Context& context, const clang::Expr& core);
// Whether some instantiation suspends in this very expression, not in an operand.
bool has_suspension_point(const Context& context, const InstantiatedExprs& views);
// `written` is null if the source does not name the function. `text` describes the call.
void describe_suspend_call(ExprNode& expr, Context& context, const clang::CallExpr* written,
                           const InstantiatedExprs& views, TokenRange text);
// What the lowered form of a virtual function returns: the same for all of its overrides.
clang::QualType lowered_result_type(const clang::FunctionDecl& function);

}  // namespace fermata
