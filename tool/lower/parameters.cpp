// A template may convert an argument to a type that it cannot name: one that is declared later, or
// that differs between instantiations. If the callee has a single signature, that names the type.
#include "lower/expr_builder.h"

namespace fermata {
namespace {

// See abi::declare_parameters.
bool is_declared_by_wrapper(const Context& context, const clang::CallExpr& call, unsigned index) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  if (!is_lambda(callee)) return false;
  const clang::CXXRecordDecl& closure = *cast<clang::CXXMethodDecl>(callee)->getParent();
  const clang::FunctionDecl& written = get_first_written_declaration(*callee);
  return context.analysis.lambda_ever_suspends(closure) &&
         !context.analysis.has_overloaded_call(closure) &&
         !context.analysis.keeps_original_lambda(closure) && index < written.getNumParams() &&
         has_declared_referent(written.getParamDecl(index));
}

// Whether abi::Argument would agree with Clang on all arguments, which a conversion function that
// returns a reference prevents.
bool shows_conversions(const Context& context, const clang::CallExpr& call) {
  unsigned index = 0;
  return llvm::all_of(llvm::drop_begin(written_operands(call)), [&](const clang::Expr* argument) {
    const bool single =
        is_declared_by_wrapper(context, call, index++) || has_single_signature(call);
    Exprs wrappers;
    const clang::Expr& core = strip_implicit_nodes(*argument, &wrappers);
    return llvm::none_of(wrappers, [&](const clang::Expr* wrapper) {
      const bool converted = isa<clang::MaterializeTemporaryExpr>(wrapper) &&
                             (isa<clang::InitListExpr, clang::CXXConstructExpr>(core) ||
                              wrapper->getType()->getCanonicalTypeUnqualified() !=
                                  core.getType()->getCanonicalTypeUnqualified());
      return (converted && !single) || isa<clang::CXXStdInitializerListExpr>(wrapper) ||
             (isa<clang::CXXMemberCallExpr>(wrapper) && wrapper->isGLValue());
    });
  });
}

// The abi::Types of the callee's parameters; empty if they cannot be asked for.
TokenRope parameter_list(const ExprNode& call, const Context& context,
                         const clang::CallExpr& written, const InstantiatedExprs& views) {
  const auto shows = [&](const clang::Expr& core) {
    return isa<clang::CallExpr>(core) && shows_conversions(context, cast<clang::CallExpr>(core));
  };
  if (!all_instantiations(views, shows) || call.operands[0].has_closures) return {};
  const auto calls_an_object = [](const clang::Expr& core) {
    return isa<clang::CXXOperatorCallExpr>(core) ||
           cast<clang::CallExpr>(core).getDirectCallee() == nullptr;
  };
  if (all_instantiations(views, calls_an_object))
    return concat(abi("CallParameters<"), call.operands[0].written_type, ">");

  const TokenRange callee = context.range(*written.getCallee());
  const TokenIndex access = callee.end - 2;
  const auto is_single_member = [](const clang::Expr& core) {
    const auto& each = cast<clang::CallExpr>(core);
    const auto* member = dyn_cast<clang::MemberExpr>(each.getCallee()->IgnoreImpCasts());
    if (member == nullptr || !isa<clang::CXXMethodDecl>(member->getMemberDecl())) return false;
    Exprs wrappers;
    strip_implicit_nodes(*member->getBase(), &wrappers);
    return has_single_signature(each) &&
           llvm::count_if(wrappers, llvm::IsaPred<clang::CXXOperatorCallExpr>) <= 1;
  };
  if (!context.tokens.is(access, tok::period, tok::arrow) ||
      !all_instantiations(views, is_single_member))
    return {};
  TokenRope object({callee.begin, access}, call.overlay);
  if (context.tokens.is(access, tok::arrow)) object = concat("*", abi("arrow("), object, ")");
  return concat("decltype(", abi("parameters(&"), abi("Value<decltype("), object,
                ")>::", TokenRange::single(access + 1), ", 0))");
}

// The operands from `first` on are the arguments.
void name_by_parameters(ExprNode& call, std::size_t first, const TokenRope& parameters) {
  if (parameters.empty()) return;
  for (std::size_t i = first; i < call.operands.size() && !call.operands[i].is_pack; ++i) {
    ExprNode& argument = call.operands[i];
    if (!argument.lacks_type_name) continue;
    argument.diagnostic.reset();
    argument.type = {};
    argument.conversion_table.clear();
    argument.parameter = concat(std::to_string(i - first), ", ", parameters);
  }
}

bool lacks_type_name(const ExprNode& argument) { return argument.lacks_type_name; }

}  // namespace

void name_converted_arguments(ExprNode& call, const Context& context,
                              const clang::CallExpr& written, const InstantiatedExprs& views) {
  if (llvm::any_of(call.operands, lacks_type_name))
    name_by_parameters(call, 1, parameter_list(call, context, written, views));
}

void name_constructor_arguments(ExprNode& construction, const TokenRope& type,
                                const InstantiatedExprs& views) {
  const auto is_queryable = [](const clang::Expr& core) {
    const clang::CXXConstructExpr& call = *find_constructor_call(core);
    return call.getConstructor()->getAccess() == clang::AS_public &&
           llvm::all_of(call.arguments(), [](const clang::Expr* argument) {
             return argument->isDefaultArgument() || can_be_forwarded(argument);
           });
  };
  if (construction.is_dependent_suspend_call || construction.has_closures ||
      !all_instantiations(views, is_queryable))
    return;
  const std::size_t first = construction.allocation.placement_count;
  std::vector<TokenRope> types{type};
  for (const ExprNode& argument : llvm::drop_begin(construction.operands, first))
    types.push_back(argument.written_type);
  name_by_parameters(construction, first, concat(abi("ConstructorParameters<"), join(types), ">"));
}

}  // namespace fermata
