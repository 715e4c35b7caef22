#include "frontend/lowered_name.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Support/Regex.h>

namespace fermata {
namespace {

constexpr char lowered_suffix[] = "_fermata";

std::string get_operator_word(clang::OverloadedOperatorKind kind) {
  static constexpr llvm::StringRef names[] = {
      "",
#define OVERLOADED_OPERATOR(Name, ...) #Name,
#include <clang/Basic/OperatorKinds.def>
  };
  return names[kind].lower();
}

}  // namespace

std::string get_lowered_name(const clang::FunctionDecl& function) {
  const clang::OverloadedOperatorKind kind = function.getOverloadedOperator();
  if (kind == clang::OO_None) return function.getNameAsString() + lowered_suffix;
  // Operator lookup ignores members, but a member would hide a function of the same name.
  return (function.isCXXClassMember() ? "operator_" : "free_operator_") + get_operator_word(kind) +
         lowered_suffix;
}

std::string restore_declared_names(std::string text) {
  static const llvm::Regex lowered_operator(std::string("(free_)?operator_([a-z]+)") +
                                            lowered_suffix);
  static const llvm::Regex suffix(std::string(lowered_suffix) + "([(<[]|$)");
  llvm::SmallVector<llvm::StringRef, 3> match;
  while (lowered_operator.match(text, &match)) {
    const auto kinds = llvm::seq<int>(clang::OO_None + 1, clang::NUM_OVERLOADED_OPERATORS);
    const auto kind = llvm::find_if(kinds, [&](int each) {
      return get_operator_word(clang::OverloadedOperatorKind(each)) == match[2];
    });
    if (kind == kinds.end()) break;
    text = lowered_operator.sub(
        std::string("operator") + clang::getOperatorSpelling(clang::OverloadedOperatorKind(*kind)),
        text);
  }
  while (suffix.match(text)) text = suffix.sub("\\1", text);
  return text;
}

}  // namespace fermata
