#include "lower/declarator.h"

namespace fermata {
namespace {

bool is_qualifier(const Tokens& tokens, TokenIndex token) {
  return tokens.is(token, tok::kw_const, tok::kw_volatile, tok::kw_restrict);
}

// The first token of the `A<B>::C` before the `::*` of a pointer to member.
TokenIndex class_name_begin(const Tokens& tokens, TokenIndex colons, TokenIndex floor) {
  TokenIndex token = colons;
  while (token > floor && tokens.is(token, tok::coloncolon) &&
         tokens.is(token - 1, tok::identifier, tok::greater, tok::greatergreater)) {
    int depth = 0;
    do {
      --token;
      depth -= tokens.get_angle_depth_change(token);
    } while (depth > 0 || tokens.is(token, tok::less));
    if (tokens.is(token - 1, tok::coloncolon)) --token;
  }
  return token;
}

}  // namespace

TokenRope spell_token_list(const Tokens& tokens, const TokenList& list,
                           const std::shared_ptr<const Edits>& overlay) {
  TokenRope code;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (i > 0 && list[i] != list[i - 1] + 1 && tokens.follows_space(list[i])) code += " ";
    code += TokenRope(TokenRange::single(list[i]), overlay);
  }
  return code;
}

void append(TokenList& list, TokenRange range) {
  for (TokenIndex token = range.begin; token < range.end; ++token) list.push_back(token);
}

TokenIndex declarator_begin(const Tokens& tokens, TokenIndex specifiers_begin, TokenIndex name) {
  TokenIndex begin = name;
  for (TokenIndex token = name; token > specifiers_begin;) {
    token = tokens.with_leading_attributes(token) - 1;
    if (tokens.is(token, tok::star) && tokens.is(token - 1, tok::coloncolon)) {
      begin = token = class_name_begin(tokens, token - 1, specifiers_begin);
    } else if (tokens.is(token, tok::star, tok::amp, tok::ampamp, tok::l_paren)) {
      begin = token;
    } else if (!is_qualifier(tokens, token)) {
      break;
    }
  }
  return std::max(begin, specifiers_begin);
}

TokenRange find_declarator(const Tokens& tokens, const clang::Decl& decl, TokenRange rest) {
  if (isa<clang::DecompositionDecl>(decl)) return rest;
  TokenIndex end = std::max(tokens.index(decl.getEndLoc()), tokens.index(decl.getLocation())) + 1;
  while (end < rest.end && !tokens.is(end, tok::comma)) end = tokens.skip(end);
  return {rest.begin, end};
}

Specifiers split_specifiers(const Tokens& tokens, TokenRange range) {
  Specifiers specifiers;
  for (TokenIndex token = range.begin; token < range.end;) {
    const bool is_attribute = tokens.skip_attribute(token) != token;
    const bool is_other =
        is_attribute || tokens.is(token, tok::kw_static, tok::kw_inline, tok::kw_virtual,
                                  tok::kw_extern, tok::kw_friend, tok::kw_constexpr,
                                  tok::kw_register, tok::kw___extension__, tok::string_literal);
    const TokenIndex end =
        std::min(range.end, is_attribute ? tokens.skip_attribute(token) : tokens.skip(token));
    append(is_other ? specifiers.other : specifiers.type, {token, end});
    token = end;
  }
  return specifiers;
}

TypePattern::TypePattern(const Tokens& tokens, const TokenList& type,
                         const clang::DeducedType* placeholder,
                         const std::shared_ptr<const Edits>& overlay)
    : written_(spell_token_list(tokens, type, overlay)) {
  if (placeholder == nullptr) {
    int depth = 0;
    is_simple_ = llvm::all_of(type, [&](TokenIndex token) {
      depth += tokens.get_angle_depth_change(token);
      return depth > 0 ||
             tokens.is(token, tok::identifier, tok::coloncolon, tok::greater,
                       tok::greatergreater) ||
             (type.size() == 1 && !tokens.is(token, tok::kw_void));
    });
    return;
  }
  if (isa<clang::DeducedTemplateSpecializationType>(placeholder)) {
    kind_ = Kind::class_template;
    TokenList name;
    for (const TokenIndex token : type) {
      is_qualifier(tokens, token) ? void(before_ += tokens.text(token).str() + " ")
                                  : name.push_back(token);
    }
    after_ = spell_token_list(tokens, name, overlay);
    return;
  }
  if (cast<clang::AutoType>(placeholder)->isDecltypeAuto()) {
    kind_ = Kind::exact;
    return;
  }

  kind_ = Kind::value;
  bool qualified = false;
  bool behind_auto = false;
  for (const TokenIndex token : type) {
    if (!behind_auto) {  // what else stands here is a constraint, which the source has met
      if (is_qualifier(tokens, token)) before_ += tokens.text(token).str() + " ";
      qualified = qualified || is_qualifier(tokens, token);
      behind_auto = tokens.is(token, tok::kw_auto);
      continue;
    }
    after_ += (is_qualifier(tokens, token) ? " " : "") + tokens.text(token).str();
    if (tokens.is(token, tok::star)) {
      ++pointers_;
    } else if (tokens.is(token, tok::amp, tok::ampamp)) {
      kind_ = tokens.is(token, tok::ampamp) && !qualified && pointers_ == 0 ? Kind::forwarding
                                                                            : Kind::lvalue;
    } else if (is_qualifier(tokens, token)) {
      qualified = true;
    } else {
      kind_ = Kind::exotic;
      return;
    }
  }
}

TypePattern TypePattern::exactly(TokenRope type) {
  TypePattern pattern;
  pattern.written_ = std::move(type);
  return pattern;
}

TypePattern TypePattern::any_value() {
  TypePattern pattern = exactly("auto");
  pattern.kind_ = Kind::value;
  return pattern;
}

TypePattern TypePattern::any_reference() {
  TypePattern pattern = exactly("auto&&");
  pattern.kind_ = Kind::forwarding;
  pattern.after_ = "&&";
  return pattern;
}

TokenRope TypePattern::deduce(const TokenRope& initializer) const {
  TokenRope type = concat("decltype((", initializer, "))");
  switch (kind_) {
    case Kind::given:
    case Kind::exotic:
      return written_;
    case Kind::exact:
      return concat("decltype(", initializer, ")");
    case Kind::class_template:
      return concat(before_, "decltype(", after_, initializer, ")");
    case Kind::value:
      type = concat(abi("Value<"), type, ">");
      break;
    case Kind::lvalue:
      type = concat(abi("Unref<"), type, ">");
      break;
    case Kind::forwarding:
      break;
  }
  for (unsigned i = 0; i < pointers_; ++i) type = concat(abi("Pointee<"), type, ">");
  return concat(before_, type, after_);
}

TokenRope TypePattern::deduce_array(const TokenRope& initializer) const {
  return concat(before_, abi("Unref<decltype(("), initializer, "))>", after_);
}

}  // namespace fermata
