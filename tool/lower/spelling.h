// Spells types and names that the user did not write where generated code needs them, such as the
// target of an implicit conversion.
#pragma once

#include "frontend/tokens.h"

namespace fermata {

class Spelling {
 public:
  // The declarations in `hidden_scope` are out of scope where the text is used.
  explicit Spelling(const clang::FunctionDecl& inside, clang::SourceRange hidden_scope = {})
      : inside_(inside), hidden_scope_(hidden_scope) {}

  // Empty if the type has no name, or none that the function may use.
  [[nodiscard]] std::optional<std::string> type(clang::QualType type) const;
  // The same for types that must all be one.
  [[nodiscard]] std::optional<std::string> common_type(
      const std::vector<clang::QualType>& types) const;

  // The qualified name, and its scope with the final `::`.
  [[nodiscard]] std::optional<std::string> declared(const clang::NamedDecl& decl) const;
  [[nodiscard]] std::optional<std::string> scope_of(const clang::NamedDecl& decl) const;
  [[nodiscard]] std::optional<std::string> argument(const clang::TemplateArgument& argument) const;
  [[nodiscard]] bool is_accessible(const clang::NamedDecl& decl) const;

 private:
  [[nodiscard]] std::optional<std::string> unqualified(const clang::Type& type) const;
  [[nodiscard]] std::optional<std::string> arguments(
      llvm::ArrayRef<clang::TemplateArgument> list) const;
  [[nodiscard]] bool is_declared_in_time(const clang::NamedDecl& decl) const;

  const clang::FunctionDecl& inside_;
  clang::SourceRange hidden_scope_;
};

}  // namespace fermata
