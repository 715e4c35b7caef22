#include "lower/callee_forms.h"

#include "frontend/lowered_name.h"
#include "lower/expr_builder.h"

namespace fermata {
namespace {

enum class FormKind : std::uint8_t {
  renamed,  // `f(x)` becomes `f_fermata(call, x)`
  object,   // `f(x)` becomes `f.operator_call_fermata(call, x)`

  overloaded,  // `f(x)` becomes `f(call, x)`, for a lambda that is a base class
};

FormKind classify_callee(const Context& context, const clang::CallExpr& call) {
  const clang::FunctionDecl& callee = *call.getDirectCallee();
  if (is_lambda(&callee) &&
      context.analysis.has_overloaded_call(*cast<clang::CXXMethodDecl>(callee).getParent())) {
    return FormKind::overloaded;
  }
  return isa<clang::CXXOperatorCallExpr>(call) ? FormKind::object : FormKind::renamed;
}

// The parts of a callee that names a function. All are empty for any other callee.
struct CalleeName {
  clang::DeclarationNameInfo name;
  clang::NestedNameSpecifierLoc qualifier;
  clang::SourceLocation template_keyword;
  bool has_template_arguments = false;
  const clang::Expr* object = nullptr;  // if it is written
  clang::SourceLocation access_operator;
};

template <class Node>
CalleeName read_name(const Node& node, const clang::DeclarationNameInfo& name) {
  return {name,
          node.getQualifierLoc(),
          node.getTemplateKeywordLoc(),
          node.hasExplicitTemplateArgs(),
          nullptr,
          {}};
}

template <class Node>
CalleeName read_member_name(const Node& node) {
  CalleeName name = read_name(node, node.getMemberNameInfo());
  if (node.isImplicitAccess()) return name;
  name.object = node.getBase();
  name.access_operator = node.getOperatorLoc();
  return name;
}

CalleeName read_callee_name(const clang::Expr& callee) {
  if (const auto* node = dyn_cast<clang::MemberExpr>(&callee)) return read_member_name(*node);
  if (const auto* node = dyn_cast<clang::UnresolvedMemberExpr>(&callee))
    return read_member_name(*node);
  if (const auto* node = dyn_cast<clang::CXXDependentScopeMemberExpr>(&callee))
    return read_member_name(*node);
  if (const auto* node = dyn_cast<clang::DeclRefExpr>(&callee))
    return read_name(*node, node->getNameInfo());
  if (const auto* node = dyn_cast<clang::OverloadExpr>(&callee))
    return read_name(*node, node->getNameInfo());
  if (const auto* node = dyn_cast<clang::DependentScopeDeclRefExpr>(&callee))
    return read_name(*node, node->getNameInfo());
  return {};
}

class FormPlanner {
 public:
  FormPlanner(const Context& context, const clang::CallExpr& written, bool is_deferred,
              bool has_explicit_this)
      : tokens_(context.tokens),
        call_(context.range(written)),
        opening_(tokens_.partner(call_.end - 1)),
        callee_(*written_operands(written)[0]->IgnoreParenImpCasts()),
        name_(read_callee_name(callee_)),
        call_parameter_(context.coroutine.prefix + "call"),
        is_deferred_(is_deferred),
        has_explicit_this_(has_explicit_this) {}

  [[nodiscard]] CalleeForm plan(FormKind kind, const clang::FunctionDecl& function) const {
    CalleeForm form;
    const bool is_dependent = kind != FormKind::overloaded && is_deferred_;
    const bool defers_object = is_dependent && defer_scope(form);
    if (has_explicit_this_ && !defers_object) form.prefix = "this->";
    TokenRange name = TokenRange::single(tokens_.index(name_.name.getLoc()));
    if (tokens_.is(name.begin, tok::kw_operator)) name.end = tokens_.skip(name.end);
    const bool lacks_keyword = name_.has_template_arguments && name_.template_keyword.isInvalid();
    if (kind == FormKind::object) {
      if (is_dependent) form.prefix = open_deferral() + form.prefix;
      form.replacements.emplace_back(
          TokenRange::single(opening_),
          concat(is_dependent ? ")" : "", ".", lowered_call_operator, "("));
    } else if (kind == FormKind::renamed) {
      form.replacements.emplace_back(name, concat(defers_object && lacks_keyword ? "template " : "",
                                                  get_lowered_name(function)));
    }
    return form;
  }

 private:
  [[nodiscard]] std::string open_deferral() const { return abi("defer(") + call_parameter_ + ", "; }

  // Makes the class in which the name is looked up depend on the continuation's type. Returns
  // whether it did so through the object.
  bool defer_scope(CalleeForm& form) const {
    const bool has_dependent_qualifier =
        name_.qualifier &&
        isa<clang::DependentScopeDeclRefExpr, clang::CXXDependentScopeMemberExpr>(callee_);
    if (name_.object != nullptr && name_.object->isTypeDependent()) {
      remove_parentheses(form);
      const TokenRange access = TokenRange::single(tokens_.index(name_.access_operator));
      form.prefix = open_deferral();
      form.replacements.emplace_back(access, concat(")", access));
      return true;
    }
    if (!has_dependent_qualifier || name_.object != nullptr) return false;
    remove_parentheses(form);
    if (has_explicit_this_) {
      form.prefix = open_deferral() + "this)->";
      return true;
    }
    const TokenRange qualifier = tokens_.range(name_.qualifier.getSourceRange());
    int depth = 0;
    bool is_nested = false;
    for (TokenIndex token = qualifier.begin; token + 1 < qualifier.end;
         token = tokens_.skip(token)) {
      depth += tokens_.get_angle_depth_change(token);
      is_nested = is_nested || (depth == 0 && tokens_.is(token, tok::coloncolon));
    }
    form.prefix =
        abi("Deferred<decltype(") + call_parameter_ + (is_nested ? "), typename " : "), ");
    form.replacements.emplace_back(TokenRange::single(qualifier.end - 1), ">::type::");
    return false;
  }

  void remove_parentheses(CalleeForm& form) const {
    const TokenRange inner = tokens_.range(callee_.getSourceRange());
    form.replacements.emplace_back(TokenRange{call_.begin, inner.begin}, TokenRope());
    form.replacements.emplace_back(TokenRange{inner.end, opening_}, TokenRope());
  }

  const Tokens& tokens_;
  TokenRange call_;
  TokenIndex opening_;
  const clang::Expr& callee_;
  CalleeName name_;
  std::string call_parameter_;
  bool is_deferred_;
  bool has_explicit_this_;
};

}  // namespace

TokenRope CalleeForm::apply(TokenRope callee) const {
  for (const auto& [range, replacement] : replacements) {
    if (!range.empty()) callee = callee.replace(range, replacement);
  }
  return concat(prefix, callee);
}

LoweredCall OperatorForm::apply(const std::vector<TokenRope>& operands) const {
  LoweredCall call{name + "(", {}};
  if (is_member)
    call.before = concat(deferral.empty() ? "(" : deferral, operands[0], ").", name, "(");
  for (const TokenRope& operand : llvm::drop_begin(operands, is_member ? 1 : 0))
    call.after += concat(", ", operand);
  call.after += is_postfix ? ", 0)" : ")";
  return call;
}

std::vector<OperatorForm> plan_operator_forms(const Context& context,
                                              const InstantiatedExprs& views, bool is_deferred) {
  std::map<bool, OperatorForm> by_membership;
  for (const InstantiatedExpr& view : views) {
    if (!is_suspend_call(context, *view.core)) continue;
    const auto& call = cast<clang::CallExpr>(*view.core);
    const clang::FunctionDecl& callee = *call.getDirectCallee();
    const bool is_postfix =
        call.getNumArgs() == 2 && llvm::is_contained({clang::OO_PlusPlus, clang::OO_MinusMinus},
                                                     callee.getOverloadedOperator());
    by_membership[callee.isCXXClassMember()] = {
        get_lowered_name(callee), callee.isCXXClassMember(), is_postfix,
        is_deferred ? abi("defer(") + context.coroutine.prefix + "call, " : ""};
  }
  const auto forms = llvm::make_second_range(by_membership);
  return {forms.begin(), forms.end()};
}

std::vector<CalleeForm> plan_callee_forms(const Context& context, const clang::CallExpr& written,
                                          const InstantiatedExprs& views, bool is_deferred,
                                          bool has_explicit_this) {
  std::map<FormKind, const clang::FunctionDecl*> kinds;
  for (const InstantiatedExpr& view : views) {
    if (!is_suspend_call(context, *view.core)) continue;
    const auto& call = cast<clang::CallExpr>(*view.core);
    kinds.emplace(classify_callee(context, call), call.getDirectCallee());
  }
  const FormPlanner planner(context, written, is_deferred, has_explicit_this);
  std::vector<CalleeForm> forms;
  forms.reserve(kinds.size());
  for (const auto& [kind, function] : kinds) forms.push_back(planner.plan(kind, *function));
  return forms;
}

}  // namespace fermata
