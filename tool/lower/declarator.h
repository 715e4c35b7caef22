// Finds the parts of a declaration among its tokens, and spells its type without its name.
#pragma once

#include "frontend/tokens.h"

namespace fermata {

using TokenList = std::vector<TokenIndex>;

TokenRope spell_token_list(const Tokens& tokens, const TokenList& list,
                           const std::shared_ptr<const Edits>& overlay = nullptr);
void append(TokenList& list, TokenRange range);

// Where the specifiers end: at the first `*`, `&` or `(` before the name, or else the name.
TokenIndex declarator_begin(const Tokens& tokens, TokenIndex specifiers_begin, TokenIndex name);

// Of a declaration's text from this declarator on, the part up to the next one.
TokenRange find_declarator(const Tokens& tokens, const clang::Decl& decl, TokenRange rest);

struct Specifiers {
  TokenList type;
  TokenList other;  // such as `static`, and attributes
};
Specifiers split_specifiers(const Tokens& tokens, TokenRange range);

// A type as it was written, which may hold `auto` or the name of a class template.
class TypePattern {
 public:
  TypePattern() = default;
  TypePattern(const Tokens& tokens, const TokenList& type, const clang::DeducedType* placeholder,
              const std::shared_ptr<const Edits>& overlay = nullptr);
  static TypePattern exactly(TokenRope type);
  static TypePattern any_value();      // auto
  static TypePattern any_reference();  // auto&&

  [[nodiscard]] bool is_deduced() const { return kind_ != Kind::given; }
  [[nodiscard]] bool is_class_template() const { return kind_ == Kind::class_template; }
  [[nodiscard]] bool is_decltype_auto() const { return kind_ == Kind::exact; }
  // Too involved to deduce by hand, as `auto (*f)(int)`.
  [[nodiscard]] bool has_complex_declarator() const { return kind_ == Kind::exotic; }
  // Whether a new-expression and a functional cast accept it as it is.
  [[nodiscard]] bool is_simple() const { return is_simple_; }

  [[nodiscard]] const TokenRope& written() const { return written_; }
  // The type, with this initializer; for a class template that is in brackets.
  [[nodiscard]] TokenRope deduce(const TokenRope& initializer) const;
  // The same for the copy of an array that a structured binding makes.
  [[nodiscard]] TokenRope deduce_array(const TokenRope& initializer) const;

 private:
  enum class Kind : std::uint8_t {
    given,
    value,
    lvalue,
    forwarding,
    exact,
    class_template,
    exotic
  };

  Kind kind_ = Kind::given;
  TokenRope written_;
  TokenRope before_;
  TokenRope after_;
  unsigned pointers_ = 0;
  bool is_simple_ = false;
};

}  // namespace fermata
