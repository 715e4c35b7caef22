// What a call that may suspend needs beyond its operands.
#include <llvm/ADT/StringExtras.h>

#include "diagnostics/table.h"
#include "frontend/walk.h"
#include "lower/expr_builder.h"

namespace fermata {
namespace {

bool takes(const clang::FunctionDecl& function, unsigned count) {
  const bool variadic =
      llvm::any_of(function.parameters(), [](const auto* each) { return each->isParameterPack(); });
  return count >= function.getMinRequiredArguments() &&
         (variadic || count <= function.getNumParams());
}

// A member of a derived class does not hide the lowered members of its bases.
bool finds_lowered_member(const Context& context, const clang::CXXRecordDecl& record,
                          clang::DeclarationName name, unsigned count) {
  const auto is_lowered = [&](const clang::NamedDecl* decl) {
    const clang::FunctionDecl* function = decl->getUnderlyingDecl()->getAsFunction();
    if (function == nullptr || !takes(*function, count)) return false;
    if (!is_lambda(function)) return context.analysis.has_lowered_declaration(*function);
    return context.analysis.lambda_ever_suspends(
        *cast<clang::CXXMethodDecl>(function)->getParent());
  };
  const auto has_lowered = [&](const clang::CXXBaseSpecifier& base) {
    return finds_lowered_member(context, *base.getType()->getAsCXXRecordDecl(), name, count);
  };
  return llvm::any_of(record.lookup(name), is_lowered) ||
         (record.hasDefinition() && llvm::any_of(record.bases(), has_lowered));
}

// Whether the lowered form of a plain call might compile, by picking another overload.
bool has_competing_suspend_overload(const Context& context, const clang::CallExpr& call) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  if (callee == nullptr) return false;
  // The lowered form of a lambda does the same as the plain one, in any instantiation.
  if (is_lambda(callee) &&
      context.analysis.lambda_ever_suspends(*cast<clang::CXXMethodDecl>(callee)->getParent())) {
    return false;
  }
  const auto count = static_cast<unsigned>(written_operands(call).size()) - 1;
  if (const clang::CXXRecordDecl* record = class_searched(call)) {
    return finds_lowered_member(context, *record, callee->getDeclName(), count);
  }
  return context.analysis.has_free_suspend_function(callee->getDeclName());
}

// The types of the object and the arguments, as `decltype((e))` gives them.
std::vector<clang::QualType> operand_types(const Context& context, const clang::CallExpr& call) {
  std::vector<clang::QualType> types;
  Exprs operands = written_operands(call);
  if (!isa<clang::CXXOperatorCallExpr>(call)) {
    const clang::Expr& callee = strip_implicit_nodes(*operands[0]);
    const Exprs object = isa<clang::MemberExpr>(callee) ? written_operands(callee) : Exprs{};
    operands.erase(operands.begin());
    operands.insert(operands.begin(), object.begin(), object.end());
  }
  for (const clang::Expr* operand : operands) {
    types.push_back(
        context.ast.getReferenceQualifiedType(&strip_implicit_nodes(*operand)).getCanonicalType());
  }
  return types;
}

// The declaration to put a deleted overload beside, if it is the user's to edit.
const clang::FunctionDecl* editable_declaration(const Context& context,
                                                const clang::FunctionDecl& callee) {
  const clang::FunctionDecl* written = &get_first_written_declaration(callee);
  const bool is_foreign = context.ast.getSourceManager().isInSystemHeader(written->getLocation()) &&
                          !context.analysis.has_inferred_template(written->getDeclName());
  const bool editable = !is_lambda(written) && !written->isImplicit() && !written->isExternC() &&
                        !written->isVariadic() && !written->getFunctionTypeLoc().isNull() &&
                        !is_foreign && !context.analysis.has_lowered_declaration(*written);
  return editable ? written : nullptr;
}

bool names_own_method(const Context& context, const clang::Stmt& node) {
  const auto is_own_method = [](const clang::Expr& name) {
    const auto* member = dyn_cast<clang::MemberExpr>(&name);
    return member != nullptr && member->isImplicitAccess() &&
           isa<clang::CXXMethodDecl>(member->getMemberDecl());
  };
  if (const auto* overloads = dyn_cast<clang::UnresolvedMemberExpr>(&node)) {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(&context.function);
    return overloads->isImplicitAccess() && method != nullptr && method->isInstance() &&
           !is_lambda(method) && !overloads->hasExplicitTemplateArgs();
  }
  if (isa<clang::DependentScopeDeclRefExpr, clang::CXXDependentScopeMemberExpr>(node)) {
    return all_instantiations(context.instantiations.of(cast<clang::Expr>(node)), is_own_method);
  }
  return isa<clang::Expr>(node) && is_own_method(cast<clang::Expr>(node));
}

// GCC loses an implicit `this` in a generic lambda. Returns whether the callee itself has one.
bool qualify_members(Context& context, const clang::CallExpr& call) {
  const clang::Expr& callee = strip_implicit_nodes(*written_operands(call)[0]);
  const bool has_own_callee = names_own_method(context, callee);
  for_each_evaluated(&call, [&](const clang::Stmt& node) {
    if (&node == &callee || !names_own_method(context, node)) return true;
    const TokenIndex token = context.tokens.index(node.getBeginLoc());
    if (!context.qualified_members.contains(token)) context.edits.insert_before(token, "this->");
    context.qualified_members.insert(token);
    return true;
  });
  return has_own_callee;
}

// The lowered form is tried first, and must not catch an instantiation that picks a plain overload.
// That overload gets a deleted overload; or, if it cannot, the types that pick it are listed.
void guard_plain_overloads(ExprNode& expr, Context& context, const clang::CallExpr& written,
                           const InstantiatedExprs& views) {
  std::set<std::vector<clang::QualType>> suspending;
  std::vector<std::vector<clang::QualType>> competing_overloads;
  for (const InstantiatedExpr& view : views) {
    const auto* call = dyn_cast<clang::CallExpr>(view.core);
    if (is_suspend_call(context, *view.core)) {
      suspending.insert(operand_types(context, *call));
    } else if (call == nullptr || !has_competing_suspend_overload(context, *call)) {
      continue;
    } else if (const clang::FunctionDecl* plain =
                   editable_declaration(context, *call->getDirectCallee())) {
      context.competing_overloads.push_back(plain);
    } else if (!llvm::is_contained(competing_overloads, operand_types(context, *call))) {
      competing_overloads.push_back(operand_types(context, *call));
    }
  }
  if (competing_overloads.empty()) return;

  const auto is_object_call = [](const clang::Expr& core) {
    return isa<clang::CXXOperatorCallExpr>(core);
  };
  Exprs operands = written_operands(written);
  if (!any_instantiation(views, is_object_call)) {
    const clang::Expr& callee = strip_implicit_nodes(*operands[0]);
    const bool member =
        isa<clang::CXXDependentScopeMemberExpr, clang::UnresolvedMemberExpr, clang::MemberExpr>(
            callee);
    const Exprs object = member ? written_operands(callee) : Exprs{};
    operands.erase(operands.begin());
    operands.insert(operands.begin(), object.begin(), object.end());
  }
  bool distinct =
      any_instantiation(views, is_object_call) == all_instantiations(views, is_object_call) &&
      !expr.has_closures;
  // The type of a function object may have no name; the arguments must then be enough.
  const bool skips_object = any_instantiation(views, is_object_call) &&
                            llvm::any_of(competing_overloads, [&](const auto& types) {
                              return !context.spelling.type(types.front());
                            });
  const std::size_t first = skips_object ? 1 : 0;
  std::vector<TokenRope> queries;
  for (const clang::Expr* operand : llvm::drop_begin(operands, first)) {
    TokenRange range = context.range(*operand);
    const bool pack = isa<clang::PackExpansionExpr>(operand);
    range.end -= pack ? 1 : 0;
    distinct = distinct && !context.tokens.is(range.begin, tok::l_brace);
    queries.push_back(
        concat("decltype((", TokenRope(range, expr.overlay), "))", pack ? "..." : ""));
  }
  std::vector<TokenRope> tests;
  for (const std::vector<clang::QualType>& types : competing_overloads) {
    std::vector<TokenRope> names;
    for (const clang::QualType type : llvm::drop_begin(types, first)) {
      const std::optional<std::string> name = context.spelling.type(type);
      distinct = distinct && name;
      names.emplace_back(name.value_or(""));
    }
    distinct = distinct && llvm::none_of(suspending, [&](const auto& other) {
                 return llvm::equal(llvm::drop_begin(other, first), llvm::drop_begin(types, first));
               });
    tests.push_back(concat("std::is_same_v<", abi("Types<"), join(queries), ">, ", abi("Types<"),
                           join(names), ">>"));
  }
  expr.non_suspend_condition = join(tests, " || ");
  if (!distinct) {
    expr.diagnostic = Diagnostic(diag::err_overloads_indistinguishable);
  }
}

// The same for a function that the source does not name. Only members can be told apart, by the
// class of the first operand.
void guard_plain_operators(ExprNode& expr, Context& context, const InstantiatedExprs& views) {
  const OperatorForm& form = expr.operator_forms[0];
  bool is_decided = expr.operator_forms.size() == 1 && form.is_member;
  clang::DeclarationName name;
  for (const InstantiatedExpr& view : views) {
    if (is_suspend_call(context, *view.core))
      name = cast<clang::CallExpr>(view.core)->getDirectCallee()->getDeclName();
  }
  for (const InstantiatedExpr& view : views) {
    const auto* call = dyn_cast<clang::CallExpr>(view.core);
    if (call == nullptr || call->getDirectCallee() == nullptr || is_suspend_call(context, *call))
      continue;
    const clang::FunctionDecl& callee = *call->getDirectCallee();
    const clang::CXXRecordDecl* record =
        callee.isCXXClassMember()
            ? class_searched(*call)
            : call->getArg(0)->IgnoreParenImpCasts()->getType()->getAsCXXRecordDecl();
    const unsigned count = callee.getNumParams() - (callee.isCXXClassMember() ? 0 : 1);
    if (record == nullptr || !finds_lowered_member(context, *record, name, count)) continue;
    const clang::FunctionDecl* plain =
        callee.isCXXClassMember() ? editable_declaration(context, callee) : nullptr;
    if (plain != nullptr) context.competing_overloads.push_back(plain);
    is_decided = is_decided && plain != nullptr;
  }
  if (!is_decided) expr.diagnostic = Diagnostic(diag::err_overloads_indistinguishable);
}

}  // namespace

std::string abbreviate_call(const Context& context, TokenRange call) {
  constexpr TokenIndex max_tokens = 24;
  constexpr std::size_t max_bytes = 56;
  const std::string whole =
      context.tokens.text({call.begin, std::min(call.end, call.begin + max_tokens)});
  std::string text =
      llvm::StringRef(whole).take_until([](char c) { return c == '\n' || c == '\r'; }).str();
  const bool cut =
      text.size() > max_bytes || text.size() < whole.size() || call.end - call.begin > max_tokens;
  if (text.size() > max_bytes) {
    text.resize(max_bytes);
    while (!llvm::isASCII(text.back())) text.pop_back();
  }
  return text + (cut ? "..." : "");
}

bool is_suspend_call(const Context& context, const clang::Expr& core) {
  const auto* call = dyn_cast<clang::CallExpr>(&core);
  const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr) return false;
  return context.analysis.is_called_lowered(
      callee->getDefinition() != nullptr ? *callee->getDefinition() : *callee);
}

clang::QualType lowered_result_type(const clang::FunctionDecl& function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function.getCanonicalDecl());
  if (method == nullptr || method->size_overridden_methods() == 0) return function.getReturnType();
  return lowered_result_type(**method->begin_overridden_methods());
}

bool has_suspension_point(const Context& context, const InstantiatedExprs& views) {
  return any_instantiation(views, [&](const clang::Expr& core) {
    return is_suspend_call(context, core) && context.points.contains(context.get_point_token(core));
  });
}

void describe_suspend_call(ExprNode& expr, Context& context, const clang::CallExpr* written,
                           const InstantiatedExprs& views, TokenRange text) {
  const auto suspends = [&](const clang::Expr& core) { return is_suspend_call(context, core); };
  expr.kind = ExprNode::Kind::call;
  expr.suspends = expr.has_effects = true;
  expr.is_nodiscard = all_instantiations(views, [&](const clang::Expr& core) {
    return isa<clang::CallExpr>(core) &&
           cast<clang::CallExpr>(core).hasUnusedResultAttr(context.ast);
  });
  expr.closing = context.get_point_token(*llvm::find_if(views, [&](const InstantiatedExpr& view) {
                                            return suspends(*view.core);
                                          })->core);
  expr.description = abbreviate_call(context, text);
  const auto plan_forms = [&](bool is_deferred) {
    if (written == nullptr) {
      expr.operator_forms = plan_operator_forms(context, views, is_deferred);
    } else {
      expr.callee_forms =
          plan_callee_forms(context, *written, views, is_deferred, expr.has_explicit_this);
    }
  };
  plan_forms(false);
  expr.is_dependent_suspend_call = expr.callee_forms.size() + expr.operator_forms.size() > 1 ||
                                   !all_instantiations(views, suspends);
  if (expr.is_dependent_suspend_call) {
    if (written == nullptr) {
      guard_plain_operators(expr, context, views);
    } else {
      guard_plain_overloads(expr, context, *written, views);
      expr.has_explicit_this = qualify_members(context, *written);
    }
    plan_forms(true);
  }

  const auto lowered_type = [&](const InstantiatedExpr& view) {
    return is_suspend_call(context, *view.core)
               ? lowered_result_type(*cast<clang::CallExpr>(view.core)->getDirectCallee())
               : context.ast.getReferenceQualifiedType(view.core);
  };
  const bool covariant = llvm::any_of(views, [&](const InstantiatedExpr& view) {
    return is_suspend_call(context, *view.core) &&
           !context.ast.hasSameType(
               lowered_type(view),
               cast<clang::CallExpr>(view.core)->getDirectCallee()->getReturnType());
  });
  if (!covariant) return;
  if (const auto type = context.spelling.common_type(get_types(views, lowered_type))) {
    expr.covariant_result = *type;
  } else {
    expr.diagnostic = Diagnostic(diag::err_covariant_in_some_instantiations);
  }
}

}  // namespace fermata
