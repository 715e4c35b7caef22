// The result type of a suspend function, as its lowered body can name it.
#pragma once

#include "lower/context.h"
#include "lower/declarator.h"

namespace fermata {

struct ResultType {
  TypePattern declared;
  // Empty if it is deduced from something that only the body can name. Each return statement
  // then notes it, and the function reads the note after the body.
  TokenRope spelled;
  TokenRope spelled_with_own_names;  // of the parameters, which the lowered function changes
  bool is_void = false;              // in every instantiation, like the next
  bool in_register = false;
  bool is_object = false;

  [[nodiscard]] bool needs_deferred_deduction() const { return spelled.empty(); }
};

std::vector<const clang::ReturnStmt*> return_statements(const clang::FunctionDecl& function);
bool calls_itself(const Context& context);

// `renaming` gives the parameters their names in the lowered function.
ResultType plan_result_type(Context& context, const TypePattern& declared,
                            const std::shared_ptr<const Edits>& renaming);

// The type that `decltype(auto)` deduces from `return value;`, if that names a by-value parameter
// which the lowered function takes by reference.
std::optional<TokenRope> spell_in_place_result(Context& context, const TypePattern& declared,
                                               const clang::Expr& value);

}  // namespace fermata
