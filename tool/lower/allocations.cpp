// New-expressions whose memory must be got before their initializer suspends.
#include "diagnostics/table.h"
#include "lower/expr_builder.h"

namespace fermata {

void ExprBuilder::describe_allocation(ExprNode& expr, const clang::CXXNewExpr& written,
                                      const InstantiatedExprs& views) {
  if (!all_instantiations(views,
                          [](const clang::Expr& each) { return isa<clang::CXXNewExpr>(each); }))
    return;
  const auto& first = cast<clang::CXXNewExpr>(*views[0].core);
  const clang::FunctionDecl* allocate = first.getOperatorNew();
  if (allocate->isReservedGlobalPlacementOperator() && !expr.constructs) return;
  const bool user_provided = any_instantiation(views, [&](const clang::Expr& core) {
    return llvm::any_of(
        cast<clang::CXXNewExpr>(core).getOperatorNew()->redecls(),
        [&](const clang::FunctionDecl* each) {
          return each->getLocation().isValid() &&
                 !context_.ast.getSourceManager().isInSystemHeader(each->getLocation());
        });
  });
  const auto same_functions = [&](const clang::Expr& each) {
    const auto& other = cast<clang::CXXNewExpr>(each);
    return other.getOperatorNew()->getLocation() == allocate->getLocation() &&
           other.passAlignment() == first.passAlignment();
  };
  const std::size_t placement_count = written.getNumPlacementArgs();
  const bool initializer_suspends =
      expr.constructs ||
      llvm::any_of(
          llvm::drop_begin(expr.operands, std::min(expr.operands.size(),
                                                   placement_count + (first.isArray() ? 1 : 0))),
          [](const ExprNode& operand) { return operand.suspends; });
  // The size of an array's hidden header is the compiler's secret. No program can tell when the
  // library's own operator new runs, so that one may run after the elements are evaluated.
  if (first.isArray() || !all_instantiations(views, same_functions)) {
    if (initializer_suspends && (user_provided || expr.constructs)) {
      expr.diagnostic = Diagnostic(diag::err_new_initializer_suspends, first.getAllocatedType());
    }
    return;
  }
  if (!initializer_suspends && !user_provided) return;

  const auto named =
      context_.spelling.common_type(get_types(views, [](const InstantiatedExpr& view) {
        return cast<clang::CXXNewExpr>(view.core)->getAllocatedType();
      }));
  const TokenRope type =
      named ? TokenRope(*named)
            : source(context_.tokens.range(
                  written.getAllocatedTypeSourceInfo()->getTypeLoc().getSourceRange()));
  const auto scope = [&](const clang::FunctionDecl& function) {
    return isa<clang::CXXMethodDecl>(function) ? concat(abi("Type<"), type, ">::")
                                               : TokenRope("::");
  };
  const TokenRope size = concat("sizeof(", type, ")");
  const TokenRope alignment = concat(", std::align_val_t(alignof(", type, "))");

  expr.kind = ExprNode::Kind::allocation;
  Allocation& plan = expr.allocation;
  plan.type = type;
  plan.allocate = concat(scope(*allocate), "operator new(", size,
                         first.passAlignment() ? alignment : TokenRope());
  plan.may_return_null = first.shouldNullCheckAllocation();
  plan.placement_count = placement_count;
  if (const clang::FunctionDecl* free = first.getOperatorDelete()) {
    plan.free_before = concat(scope(*free), "operator delete(");
    const unsigned own_parameters = free->getNumParams() - static_cast<unsigned>(placement_count);
    for (unsigned i = 1; i < own_parameters && i < free->getNumParams(); ++i) {
      if (free->getParamDecl(i)->getType()->isAlignValT()) {
        plan.free_after += alignment;
      } else if (isa<clang::CXXMethodDecl>(free)) {  // not every compiler has the sized global one
        plan.free_after += concat(", ", size);
      }
    }
  }
}

}  // namespace fermata
