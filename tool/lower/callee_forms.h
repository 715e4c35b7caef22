// How a call names the lowered function instead of the declared one.
#pragma once

#include "lower/context.h"

namespace fermata {

// Rewrites the text of a call, up to and with its opening parenthesis. A call in a template may
// need several: `object.read(x)` calls a member function for one type and a `Function` member for
// another.
struct CalleeForm {
  std::vector<std::pair<TokenRange, TokenRope>> replacements;
  std::string prefix;

  [[nodiscard]] TokenRope apply(TokenRope callee) const;
};

// Calls a function that the source does not name: an operator, or `begin` for a range-based for.
struct OperatorForm {
  std::string name;
  bool is_member = false;
  bool is_postfix = false;
  std::string deferral;  // opens a call of abi::defer; empty if the form suits all instantiations

  [[nodiscard]] LoweredCall apply(const std::vector<TokenRope>& operands) const;
};

std::vector<OperatorForm> plan_operator_forms(const Context& context,
                                              const InstantiatedExprs& views, bool is_deferred);

// One form for each way in which the instantiations in `views` reach a suspend function. If
// `is_deferred`, a form that does not suit an instantiation is a substitution failure there.
// `has_explicit_this` puts `this->` before an implicit member access.
std::vector<CalleeForm> plan_callee_forms(const Context& context, const clang::CallExpr& written,
                                          const InstantiatedExprs& views, bool is_deferred,
                                          bool has_explicit_this);

}  // namespace fermata
