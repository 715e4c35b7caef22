#include "lower/signature.h"

#include "check/check.h"
#include "diagnostics/table.h"
#include "frontend/lowered_name.h"
#include "lower/expr_builder.h"

namespace fermata {
namespace {

// These speak of the declared result or parameters, or rule out what the lowered function does.
constexpr llvm::StringRef unsupported_attributes[] = {
    "suspend",        "noreturn",        "Noreturn",      "pure",       "const",      "malloc",
    "nonnull",        "returns_nonnull", "format",        "format_arg", "alloc_size", "alloc_align",
    "assume_aligned", "access",          "lifetimebound", "sentinel"};

bool is_virtual_specifier(const Tokens& tokens, TokenIndex token) {
  return tokens.is(token, tok::identifier) &&
         (tokens.text(token) == "override" || tokens.text(token) == "final");
}

}  // namespace

void remove_attributes(const Tokens& tokens, TokenRange range,
                       llvm::ArrayRef<llvm::StringRef> names, Edits& edits) {
  for (const AttributeItem& item : tokens.attributes(range)) {
    if (llvm::is_contained(names, item.name)) edits.remove(item.removal);
  }
}

Signature::Signature(const ParsedUnit& unit, const SuspendAnalysis& analysis,
                     const WrittenFunction& function, const std::string& prefix,
                     const Signature* previous)
    : unit_(unit),
      analysis_(analysis),
      tokens_(unit.tokens),
      function_(*function.decl),
      lambda_(function.lambda),
      prefix_(prefix) {
  if (function_.doesThisDeclarationHaveABody() && !function_.isDeleted()) {
    body_ = tokens_.range(function_.getBody()->getSourceRange());
  }
  if (lambda_ == nullptr || lambda_->hasExplicitParameters()) {
    parentheses_ = tokens_.range(function_.getFunctionTypeLoc().getParensRange());
  }
  lambda_ != nullptr ? find_lambda() : find_declaration(previous);
  find_parameters();
  remove_attributes(tokens_, {lambda_ != nullptr ? name_.end : specifiers_.begin, declarator_.end},
                    unsupported_attributes, *lowered_edits_);
  // Only a lambda is sure to have its body wherever it is called.
  if (lambda_ == nullptr)
    remove_attributes(tokens_, {specifiers_.begin, declarator_.end}, {"always_inline"},
                      *lowered_edits_);
}

void Signature::find_parameters() {
  for (const clang::ParmVarDecl* parameter : function_.parameters()) {
    const std::string name = parameter->getNameAsString();
    const bool by_value = !parameter->getType().getNonPackExpansionType()->isReferenceType();
    const std::string hint =
        name.empty() ? "parameter_" + std::to_string(parameters_.size()) : name + "_in";
    parameters_.push_back({parameter, name, by_value ? prefix_ + hint : "",
                           by_value && analysis_.is_passed_in_place(*parameter)});
    if (parameters_.back().is_passed_in_place) declare_as_reference(*parameter);
  }
  const std::string call = abi(isa<clang::CXXConstructorDecl>(function_) ? "ConstructorCall "
                               : is_sequence_body(function_)             ? "Reentry "
                                                                         : "Call ") +
                           prefix_ + "caller";
  if (parentheses_.empty()) return;
  lowered_edits_->insert_after(parentheses_.begin, parameters_.empty() ? call : call + ", ");
  if (parameters_.empty()) lowered_edits_->remove(parentheses_.inner());  // `void`
}

// `const T x` becomes `T&& x`. Redeclarations may disagree on the `const`.
void Signature::declare_as_reference(const clang::ParmVarDecl& parameter) {
  TokenIndex name = tokens_.index(parameter.getLocation());
  if (tokens_.is(name - 1, tok::ellipsis)) --name;
  int depth = 0;
  TokenRange qualifier;  // the last one is the parameter's own
  for (TokenIndex token = tokens_.index(parameter.getBeginLoc()); token < name;
       token = tokens_.skip(token)) {
    depth += tokens_.get_angle_depth_change(token);
    if (depth == 0 && tokens_.is(token, tok::kw_const)) qualifier = TokenRange::single(token);
  }
  if (parameter.getType().getNonPackExpansionType().isLocalConstQualified())
    lowered_edits_->remove(qualifier);
  lowered_edits_->insert_after(name - 1, "&&");
  if (parameter.getName().empty()) return;
  // In the rest of the declarator, `decltype(x)` must still be the declared type.
  for (TokenIndex token = name; token + 3 < declarator_.end; ++token) {
    if (!tokens_.is(token, tok::kw_decltype) || !tokens_.is(token + 3, tok::r_paren) ||
        tokens_.text(token + 2) != parameter.getName()) {
      continue;
    }
    lowered_edits_->insert_before(token, parameter.getType().isConstQualified()
                                             ? abi("Unref<const ") + abi("Unref<")
                                             : abi("Unref<"));
    lowered_edits_->insert_after(token + 3, parameter.getType().isConstQualified() ? ">>" : ">");
  }
}

// Qualifiers, the exception specification and a trailing return type.
void Signature::find_suffix(TokenIndex from) {
  TokenIndex token = from;
  while (true) {
    if (tokens_.is(token, tok::kw_noexcept, tok::kw_throw)) {
      exceptions_ = {token,
                     tokens_.is(token + 1, tok::l_paren) ? tokens_.skip(token + 1) : token + 1};
      token = exceptions_.end;
    } else if (tokens_.is(token, tok::kw_const, tok::kw_volatile, tok::kw_restrict, tok::amp,
                          tok::ampamp, tok::kw_mutable, tok::kw_constexpr)) {
      if (tokens_.is(token, tok::kw_constexpr)) lowered_edits_->remove(TokenRange::single(token));
      ++token;
    } else if (tokens_.skip_attribute(token) != token) {
      token = tokens_.skip_attribute(token);
    } else {
      break;
    }
  }
  core_.end = token;
  if (!tokens_.is(token, tok::arrow)) return;
  TokenIndex end = token + 1;
  const TokenIndex known_end =
      tokens_.index(function_.getFunctionTypeLoc().getReturnLoc().getEndLoc());
  while ((known_end != no_token && end <= known_end) ||
         (!tokens_.is(end, tok::l_brace, tok::semi, tok::comma, tok::equal, tok::kw_try,
                      tok::kw_requires, tok::kw___attribute, tok::eof) &&
          !is_virtual_specifier(tokens_, end))) {
    end = tokens_.skip(end);
  }
  trailing_ = {token + 1, end};
}

void Signature::find_declaration(const Signature* previous) {
  const clang::DeclarationNameInfo name = function_.getNameInfo();
  name_ = tokens_.range(name.getSourceRange());
  const bool is_constructor = isa<clang::CXXConstructorDecl>(function_);
  if (!is_constructor) lowered_edits_->replace(name_, get_lowered_name(function_));
  if (const clang::NestedNameSpecifierLoc scope = function_.getQualifierLoc())
    name_.begin = tokens_.index(scope.getBeginLoc());
  if (const auto* arguments = function_.getTemplateSpecializationArgsAsWritten();
      arguments != nullptr && tokens_.is(name_.end, tok::less)) {
    name_.end = tokens_.index(arguments->RAngleLoc) + 1;
  }

  specifiers_.begin = tokens_.with_leading_attributes(tokens_.index(function_.getInnerLocStart()));
  head_ = {std::min(specifiers_.begin, tokens_.index(function_.getOuterLocStart())),
           specifiers_.begin};
  if (const clang::FunctionTemplateDecl* generic = function_.getDescribedFunctionTemplate()) {
    const TokenIndex keyword = tokens_.index(generic->getTemplateParameters()->getTemplateLoc());
    if (tokens_.is(keyword, tok::kw_template)) head_.begin = std::min(head_.begin, keyword);
  }
  if (previous != nullptr) {
    specifiers_ = previous->specifiers_;
    declarator_.begin = whole_.begin = previous->whole_.end;
  } else {
    specifiers_.end = declarator_.begin = declarator_begin(tokens_, specifiers_.begin, name_.begin);
    for (TokenIndex token = specifiers_.begin; token < specifiers_.end;
         token = tokens_.skip(token)) {
      if (tokens_.is(token, tok::kw_constexpr)) lowered_edits_->remove(TokenRange::single(token));
    }
    whole_.begin = head_.begin;
  }

  core_.begin = name_.begin;
  for (TokenIndex token = name_.end; token < parentheses_.begin; token = tokens_.skip(token)) {
    if (tokens_.is(token, tok::r_paren)) --core_.begin;  // `int (f)(int)`
  }
  find_suffix(parentheses_.end);

  // What surrounds the core belongs to the result: `int (&f())[3]`.
  TokenList type = split_specifiers(tokens_, specifiers_).type;
  llvm::append_range(type, split_specifiers(tokens_, {declarator_.begin, core_.begin}).type);
  rest_.begin = trailing_.empty() ? core_.end : trailing_.end;
  for (bool inside = tokens_.is(rest_.begin, tok::r_paren);
       inside &&
       tokens_.is(rest_.begin, tok::r_paren, tok::l_paren, tok::l_square, tok::kw_noexcept,
                  tok::kw_throw, tok::kw_const, tok::kw_volatile, tok::amp, tok::ampamp);) {
    append(type, {rest_.begin, tokens_.skip(rest_.begin)});
    rest_.begin = tokens_.skip(rest_.begin);
  }
  if (!trailing_.empty()) {
    type.clear();
    append(type, trailing_);
  }
  const clang::QualType declared = function_.getFunctionTypeLoc().getReturnLoc().getType();
  result_ = TypePattern(tokens_, type, declared->getContainedDeducedType(), lowered_edits_);

  rest_.end = body_.begin;
  if (body_.empty()) {
    rest_.end = rest_.begin;
    const TokenIndex known_end = tokens_.index(function_.getEndLoc());
    while (rest_.end <= known_end || !tokens_.is(rest_.end, tok::semi, tok::comma, tok::eof))
      rest_.end = tokens_.skip(rest_.end);
    followed_ = tokens_.is(rest_.end, tok::comma);
  }
  whole_.end = body_.empty() ? rest_.end + 1 : body_.end;
  if (is_constructor) find_initializers();
  declarator_.end = rest_.end;

  // A covariant override returns what the function that it overrides returns.
  const clang::QualType lowered =
      function_.isDependentContext() ? declared : lowered_result_type(function_);
  if (!result_.is_deduced() && !unit_.context.hasSameType(lowered, declared)) {
    const std::optional<std::string> text = Spelling(function_).type(lowered);
    if (!text)
      unit_.reporter.report(function_.getLocation(), diag::err_covariant_type_unnamed, &function_,
                            lowered);
    result_ = TypePattern::exactly(text.value_or("void"));
  }
}

void Signature::find_initializers() {
  result_ = TypePattern::exactly("void");
  initializers_ = rest_;
  while (!initializers_.empty() && !tokens_.is(initializers_.begin, tok::colon))
    initializers_.begin = tokens_.skip(initializers_.begin);
  rest_.end = initializers_.begin;
}

void Signature::find_lambda() {
  whole_ = tokens_.range(lambda_->getSourceRange());
  name_ = tokens_.range(lambda_->getIntroducerRange());
  if (const clang::TemplateParameterList* list = lambda_->getTemplateParameterList();
      list != nullptr && tokens_.is(name_.end, tok::less)) {
    name_.end = tokens_.index(list->getRAngleLoc()) + 1;
  }
  while (parentheses_.empty() && tokens_.skip_attribute(name_.end) != name_.end) {
    remove_attributes(tokens_, {name_.end, tokens_.skip_attribute(name_.end)},
                      unsupported_attributes, *lowered_edits_);
    name_.end = tokens_.skip_attribute(name_.end);
  }
  declarator_ = {name_.end, body_.begin};
  find_suffix(parentheses_.empty() ? name_.end : parentheses_.end);
  result_ = TypePattern::any_value();
  if (trailing_.empty()) return;
  TokenList type;
  append(type, trailing_);
  const clang::QualType declared = function_.getFunctionTypeLoc().getReturnLoc().getType();
  result_ = TypePattern(tokens_, type, declared->getContainedDeducedType(), lowered_edits_);
}

void Signature::rename_parameter(const Parameter& parameter, llvm::ArrayRef<TokenIndex> uses) {
  const TokenIndex name = tokens_.index(parameter.decl->getLocation());
  if (parameter.name.empty()) {
    return lowered_edits_->insert_before(tokens_.is(name, tok::ellipsis) ? name + 1 : name,
                                         " " + parameter.outer_name);
  }
  const auto rename = [&](TokenIndex token) {
    lowered_edits_->replace(TokenRange::single(token), parameter.outer_name);
  };
  rename(name);
  for (TokenIndex token = name + 1; token < declarator_.end; ++token) {
    const bool is_qualified =
        tokens_.is(token - 1, tok::period, tok::arrow, tok::coloncolon) && token != trailing_.begin;
    const bool names_attribute =
        tokens_.is(token - 3, tok::kw___attribute) ||
        (tokens_.is(token - 1, tok::l_square) && tokens_.is(token - 2, tok::l_square));
    if (tokens_.is(token, tok::identifier) && tokens_.text(token) == parameter.name &&
        !is_qualified && !names_attribute && !tokens_.is(token + 1, tok::coloncolon) &&
        !tokens_.is(token - 1, tok::kw_struct, tok::kw_class, tok::kw_enum, tok::kw_union)) {
      rename(token);
    }
  }
  llvm::for_each(uses, rename);
}

TokenRope Signature::lowered_result() const {
  return result_.is_deduced() ? "auto" : concat(abi("Step<"), result_.written(), ">");
}

// What we put before the specifiers belongs on their line.
TokenRope Signature::spell_head_separator() const {
  if (head_.empty()) return {};
  const auto line = [this](TokenIndex token) {
    return unit_.context.getSourceManager().getPresumedLineNumber(tokens_.location(token));
  };
  return line(head_.end - 1) == line(head_.end) ? " " : TokenRope::line(0, head_.end);
}

TokenRope Signature::lowered(bool is_always_inlined) const {
  const std::shared_ptr<const Edits> edits = lowered_edits_;
  if (isa<clang::CXXConstructorDecl>(function_)) {
    return concat(TokenRope(head_, edits), spell_head_separator(),
                  TokenRope({specifiers_.begin, declarator_.end}, edits),
                  initializers_.empty() ? "" : " ", TokenRope(initializers_, edits));
  }
  const TokenRope specifiers =
      spell_token_list(tokens_, split_specifiers(tokens_, specifiers_).other, edits);
  const bool trails = !trailing_.empty() && !result_.is_deduced();
  return concat(TokenRope(head_, edits), spell_head_separator(), specifiers,
                !is_always_inlined              ? " "
                : function_.isInlineSpecified() ? " FERMATA_INLINE_COPY "
                                                : " FERMATA_INLINE_COPY inline ",
                trails ? "auto" : lowered_result(), " ", TokenRope(core_, edits),
                trails ? concat(" -> ", lowered_result()) : TokenRope(), rest_.empty() ? "" : " ",
                TokenRope(rest_, edits));
}

std::string Signature::forwarded_name(const clang::NamedDecl& decl, std::size_t index,
                                      const char* kind) const {
  return decl.getIdentifier() != nullptr ? decl.getNameAsString()
                                         : prefix_ + kind + std::to_string(index);
}

void Signature::name_for_forwarding(Edits& edits) const {
  const auto name = [&](const clang::NamedDecl& decl, std::size_t index, const char* kind) {
    if (decl.getIdentifier() != nullptr || decl.isImplicit()) return;
    TokenIndex place = tokens_.index(decl.getLocation());
    if (tokens_.is(place, tok::kw_class, tok::kw_typename)) ++place;
    if (tokens_.is(place, tok::ellipsis)) ++place;
    edits.insert_after(place - 1, " " + forwarded_name(decl, index, kind));
  };
  for (const auto& [index, parameter] : llvm::enumerate(function_.parameters()))
    name(*parameter, index, "parameter_");
  if (const clang::FunctionTemplateDecl* generic = function_.getDescribedFunctionTemplate()) {
    for (const auto& [index, parameter] : llvm::enumerate(*generic->getTemplateParameters()))
      name(*parameter, index, "argument_");
  }
}

void Signature::remove_defaults(Edits& edits) const {
  const auto remove = [&](const clang::Decl& parameter, clang::SourceLocation last) {
    const TokenIndex end = tokens_.index(last) + 1;
    TokenIndex equal = tokens_.index(parameter.getLocation());
    while (equal < end && !tokens_.is(equal, tok::equal)) ++equal;
    // A default that ends in `>` may share a token with the end of the list.
    const bool splits = tokens_.is(end - 1, tok::greatergreater) && end == head_.end;
    edits.replace({equal, end}, splits ? ">" : "");
  };
  for (const clang::ParmVarDecl* parameter : function_.parameters()) {
    if (parameter->hasDefaultArg() && !parameter->hasInheritedDefaultArg())
      remove(*parameter, parameter->getEndLoc());
  }
  if (const clang::FunctionTemplateDecl* generic = function_.getDescribedFunctionTemplate()) {
    for (const clang::NamedDecl* parameter : *generic->getTemplateParameters()) {
      if (!parameter->isImplicit()) remove(*parameter, parameter->getEndLoc());
    }
  }
}

void Signature::remove_virtual(Edits& edits) const {
  for (TokenIndex token = specifiers_.begin; token < specifiers_.end; ++token) {
    if (tokens_.is(token, tok::kw_virtual)) edits.remove(TokenRange::single(token));
  }
  for (TokenIndex token = rest_.begin; token < rest_.end; token = tokens_.skip(token)) {
    if (is_virtual_specifier(tokens_, token)) edits.remove(TokenRange::single(token));
  }
  if (function_.isPureVirtual() && tokens_.is(rest_.end - 2, tok::equal))
    edits.remove({rest_.end - 2, rest_.end});
}

TokenRope Signature::kept(bool has_body, bool has_defaults) const {
  auto edits = std::make_shared<Edits>();
  if (!has_defaults) remove_defaults(*edits);
  remove_attributes(tokens_, {specifiers_.begin, declarator_.end},
                    {"suspend", "always_inline", "used"}, *edits);
  remove_virtual(*edits);
  if (has_body) {
    name_for_forwarding(*edits);
    allow_unused_parameters(*edits);
  }
  const bool is_friend = function_.getFriendObjectKind() != clang::Decl::FOK_None;
  const bool may_look_unused = !function_.isExternallyVisible() && (!is_friend || has_body) &&
                               !function_.hasAttr<clang::UnusedAttr>();
  return concat(TokenRope(head_, edits), spell_head_separator(),
                may_look_unused ? "[[maybe_unused]] " : "", TokenRope(specifiers_, edits),
                tokens_.follows_space(declarator_.begin) ? " " : "", TokenRope(declarator_, edits));
}

// `<T, N>` for the function's own explicit template parameters; empty if it has none.
TokenRope Signature::spell_template_arguments() const {
  const clang::FunctionTemplateDecl* generic = function_.getDescribedFunctionTemplate();
  if (generic == nullptr) return {};
  std::vector<TokenRope> arguments;
  for (const auto& [index, parameter] : llvm::enumerate(*generic->getTemplateParameters())) {
    if (parameter->isImplicit()) break;
    arguments.emplace_back(forwarded_name(*parameter, index, "argument_") +
                           (parameter->isParameterPack() ? "..." : ""));
    if (parameter->isParameterPack()) break;
  }
  return arguments.empty() ? TokenRope() : concat("<", join(arguments), ">");
}

TokenRope Signature::forwarding_call() const {
  TokenRope callee = concat(TokenRope(name_, lowered_edits_), spell_template_arguments());
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function_);
  if (method != nullptr && function_.getQualifier()) {  // a dependent scope would need `template`
    const TokenRange own = tokens_.range(function_.getNameInfo().getSourceRange());
    TokenRope unqualified({own.begin, name_.end}, lowered_edits_);
    for (const Fragment& piece : llvm::drop_begin(callee.pieces())) unqualified += TokenRope(piece);
    callee = unqualified;
  }
  if (method != nullptr && method->getRefQualifier() == clang::RQ_RValue) {
    callee = concat("std::move(*this).",
                    function_.getDescribedFunctionTemplate() != nullptr ? "template " : "", callee);
  }
  std::vector<TokenRope> arguments{"{" + abi("Position{}, ") + abi("tail}")};
  for (const auto& [index, parameter] : llvm::enumerate(function_.parameters())) {
    const std::string name = forwarded_name(*parameter, index, "parameter_");
    arguments.emplace_back(abi("pass<decltype(") + name + ")>()" +
                           (parameter->isParameterPack() ? "..." : ""));
  }
  return concat(callee, "(", join(arguments), ")");
}

void Signature::allow_unused_parameters(Edits& edits) const {
  for (const clang::ParmVarDecl* parameter : function_.parameters()) {
    if (parameter->hasAttr<clang::UnusedAttr>()) continue;
    edits.insert_before(tokens_.with_leading_attributes(tokens_.index(parameter->getBeginLoc())),
                        "[[maybe_unused]] ");
  }
}

TokenRope Signature::spell_parameter_query() const {
  auto edits = std::make_shared<Edits>();
  name_for_forwarding(*edits);
  std::vector<TokenRope> types;
  for (const auto& [index, parameter] : llvm::enumerate(function_.parameters())) {
    types.emplace_back("decltype(" + forwarded_name(*parameter, index, "parameter_") +
                       (parameter->isParameterPack() ? ")..." : ")"));
  }
  return concat(TokenRope(head_, edits), spell_head_separator(),
                "[[maybe_unused]] static auto constructor_parameters_fermata",
                TokenRope(parentheses_, edits), " -> ", abi("Types<"), join(types), "> ",
                TokenRope(rest_, edits), ";");
}

TokenRope Signature::spell_deleted_overload() const {
  auto edits = std::make_shared<Edits>(*lowered_edits_);
  remove_virtual(*edits);
  const TokenRope specifiers =
      spell_token_list(tokens_, split_specifiers(tokens_, specifiers_).other, edits);
  const TokenRope result = result_.is_deduced() ? "void" : lowered_result();
  return concat(TokenRope(head_, edits), " ", specifiers, " auto ", TokenRope(core_, edits), " -> ",
                result, " ",
                TokenRope(function_.isDeleted() || function_.isDefaulted()
                              ? TokenRange{rest_.begin, rest_.end - 2}
                              : rest_,
                          edits),
                " = delete;");
}

}  // namespace fermata
