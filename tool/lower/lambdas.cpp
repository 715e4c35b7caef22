// A suspend lambda becomes a lowered closure inside a wrapper that has the declared signature. See
// runtime/include/fermata/abi/lambda.hpp.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include "check/check.h"
#include "diagnostics/table.h"
#include "lower/signature.h"
#include "lower/syntax.h"

namespace fermata {

// From after the captures to the body.
TokenRope Signature::spell_lambda_head(const TokenRope& result) const {
  const TokenIndex begin = tokens_.range(lambda_->getIntroducerRange()).end;
  const TokenRange constraints{trailing_.empty() ? core_.end : trailing_.end, body_.begin};
  TokenRope head({begin, name_.end}, lowered_edits_);
  if (parentheses_.empty())
    head += "(" + abi("Call ") + prefix_ + (name_.end < core_.end ? "caller) " : "caller)");
  // Each has one caller, into whose loop it belongs.
  if (is_sequence_body(function_) || is_flow_body(function_)) {
    head +=
        concat(TokenRope({name_.end, parentheses_.end}, lowered_edits_), " FERMATA_INLINE_BEFORE ",
               TokenRope({parentheses_.end, core_.end}, lowered_edits_), " FERMATA_INLINE_AFTER");
  } else {
    head += TokenRope({name_.end, core_.end}, lowered_edits_);
  }
  if (!result.empty()) head += concat(" -> ", abi("Step<"), result, ">");
  return concat(head, constraints.empty() ? "" : " ", TokenRope(constraints, lowered_edits_), " ");
}

// A lambda with the declared parameters and an empty body. Overload resolution can examine it
// without instantiating the real body.
TokenRope Signature::spell_signature_lambda() const {
  auto edits = std::make_shared<Edits>();
  allow_unused_parameters(*edits);
  remove_attributes(tokens_, {name_.begin, declarator_.end}, {"suspend"}, *edits);
  const TokenRange head{tokens_.range(lambda_->getIntroducerRange()).end, core_.end};
  const TokenRange constraints{trailing_.empty() ? core_.end : trailing_.end, body_.begin};
  return concat("[]", TokenRope(head, edits), " ", TokenRope(constraints, edits),
                constraints.empty() ? "" : " ", "{}");
}

// A factory of a lambda with the declared signature; see ExactLambda.
TokenRope Signature::spell_forwarding_lambda() const {
  auto edits = std::make_shared<Edits>();
  name_for_forwarding(*edits);
  remove_attributes(tokens_, {name_.begin, declarator_.end}, {"suspend"}, *edits);
  const std::string call = prefix_ + "call";
  std::vector<TokenRope> arguments{call};
  for (const auto& [index, parameter] : llvm::enumerate(function_.parameters())) {
    const std::string name = forwarded_name(*parameter, index, "parameter_");
    arguments.push_back(concat("static_cast<decltype(", name, ")&&>(", name,
                               parameter->isParameterPack() ? ")..." : ")"));
  }
  const TokenRope template_arguments = spell_template_arguments();
  const std::string sibling = prefix_ + "sibling";
  const TokenRange head{tokens_.range(lambda_->getIntroducerRange()).end, core_.end};
  return concat(
      "[](auto ", sibling, ") { return [", sibling, "]", TokenRope(head, edits), " -> ",
      result_.is_deduced() ? TokenRope("decltype(auto)") : TokenRope(trailing_, edits), " ",
      TokenRope({trailing_.empty() ? core_.end : trailing_.end, body_.begin}, edits), " { return ",
      sibling, ".run([&](auto& ", prefix_, "closure, ", abi("Call "), call, ") { return ", prefix_,
      "closure",
      template_arguments.empty() ? TokenRope() : concat(".template operator()", template_arguments),
      "(", join(arguments), "); }); }; }");
}

// Each parameter that a conversion may bind a temporary to, and `Empty` for the others. No elements
// if there is no such parameter.
std::vector<TokenRope> Signature::spell_reference_parameters() const {
  if (llvm::none_of(function_.parameters(), has_declared_referent)) return {};
  std::vector<TokenRope> types;
  for (const clang::ParmVarDecl* parameter : function_.parameters()) {
    types.push_back(has_declared_referent(parameter)
                        ? TokenRope(tokens_.range(
                              parameter->getTypeSourceInfo()->getTypeLoc().getSourceRange()))
                        : TokenRope(abi("Empty")));
  }
  return types;
}

// The text before the lowered closure.
TokenRope Signature::open_closure_wrapper(const TokenRope& result) const {
  const clang::CXXRecordDecl& closure = *lambda_->getLambdaClass();
  if (!analysis_.has_forwarding_wrapper(closure))
    return abi(analysis_.has_overloaded_call(closure) ? "BaseLambda{{}, " : "Lambda{{}, ");
  if (analysis_.needs_exact_signature(closure)) {
    if (classify_move_constructor(lambda_->getType()) != MoveConstructibility::moves)
      unit_.reporter.report(lambda_->getBeginLoc(), diag::err_exact_lambda_immovable);
    if (lambda_->capture_size() != 0 && analysis_.is_shared_between_files(closure) &&
        may_leave_function(function_))
      unit_.reporter.report(lambda_->getBeginLoc(), diag::err_shared_lambda_layout);
    return concat(abi("ExactLambda{"), spell_forwarding_lambda(), ", ");
  }
  const bool changes_parameters =
      llvm::any_of(parameters_, [](const Parameter& each) { return each.is_passed_in_place; });
  TokenRope signature =
      result.empty() || changes_parameters ? spell_signature_lambda() : abi("Empty{}");
  if (const std::vector<TokenRope> types = spell_reference_parameters(); !types.empty())
    signature = concat(abi("declare_parameters<"), join(types), ">(", signature, ")");
  return concat(abi(lambda_->isMutable() ? "MutableGenericLambda{" : "GenericLambda{"), signature,
                ", ");
}

// Another file may use the same instantiation of the enclosing template and leave this lambda as it
// is. Both files must give its neighbours the same mangled names, which count the lambdas of a
// scope (Itanium C++ ABI 5.1.8). So the lowered closure moves into a scope with a unique signature.
Wrapping Signature::isolate_lambda_numbering() const {
  // One line, because a macro's argument may not contain #line.
  std::string placeholder = "[]";
  TokenIndex next = tokens_.range(lambda_->getIntroducerRange()).end;
  for (const clang::ParmVarDecl* parameter : function_.parameters()) {
    if (parameter->hasAttr<clang::UnusedAttr>()) continue;
    const TokenIndex begin =
        tokens_.with_leading_attributes(tokens_.index(parameter->getBeginLoc()));
    placeholder += tokens_.text({std::exchange(next, begin), begin}) + "[[maybe_unused]] ";
  }
  placeholder += tokens_.text({next, parentheses_.empty() ? name_.end : parentheses_.end}) + " {}";

  const std::string identity =
      std::to_string(
          unit_.context.getSourceManager().getPresumedLineNumber(lambda_->getBeginLoc())) +
      tokens_.text({whole_.begin, body_.begin});
  const bool is_local = lambda_->getLambdaClass()->getDeclContext()->isFunctionOrMethod() ||
                        lambda_->getCaptureDefault() != clang::LCD_None ||
                        llvm::any_of(lambda_->captures(), [](const clang::LambdaCapture& capture) {
                          return capture.capturesThis();
                        });
  return {"(FERMATA_RESERVE_LAMBDA_NUMBER(" + placeholder + ") " + (is_local ? "[&](" : "[](") +
              abi("LambdaScope<0x") + llvm::utohexstr(llvm::xxh3_64bits(identity)) + ">) { return ",
          "; }({}))"};
}

void Signature::edit_lambda(Edits& edits, const TokenRope& body, const TokenRope& recursive_result,
                            const Wrapping& around) const {
  const TokenRope result = result_.is_deduced() ? recursive_result : result_.written();
  const Wrapping scope = analysis_.is_shared_between_files(*lambda_->getLambdaClass())
                             ? isolate_lambda_numbering()
                             : Wrapping();
  if (analysis_.keeps_original_lambda(*lambda_->getLambdaClass())) {
    return edits.replace(whole_, concat(abi("CopiedLambda{"), whole_, ", ",
                                        tokens_.range(lambda_->getIntroducerRange()),
                                        spell_lambda_head(result), body, "}"));
  }
  edits.insert_before(whole_.begin,
                      concat(around.before, scope.before, open_closure_wrapper(result)));
  edits.replace({tokens_.range(lambda_->getIntroducerRange()).end, whole_.end},
                concat(spell_lambda_head(result), body, "}", scope.after, around.after));
}

}  // namespace fermata
