// Takes declaration statements, loop headers and handlers apart into single variables.
#include "lower/declarations.h"

#include "diagnostics/table.h"
#include "frontend/walk.h"
#include "lower/constant_contexts.h"

namespace fermata {
namespace {

bool is_automatic(const clang::Decl* decl) {
  const auto* variable = dyn_cast<clang::VarDecl>(decl);
  return variable != nullptr && variable->hasLocalStorage();
}

bool is_written(const clang::Expr* initializer) {
  return initializer != nullptr && written_range(strip_implicit_nodes(*initializer)).isValid();
}

// Whether binding again on each resume would repeat something that a program can see.
bool has_own_get(const clang::VarDecl* variable) {
  return llvm::any_of(
      cast<clang::DecompositionDecl>(variable)->bindings(), [](const clang::BindingDecl* binding) {
        const clang::VarDecl* holder = binding->getHoldingVar();
        if (holder == nullptr || holder->getInit() == nullptr) return false;
        const auto* get = dyn_cast<clang::CallExpr>(&strip_implicit_nodes(*holder->getInit()));
        return get == nullptr || get->isPRValue() || get->getDirectCallee() == nullptr ||
               !get->getDirectCallee()->isInStdNamespace();
      });
}

}  // namespace

bool DeclarationLowerer::lower(const clang::DeclStmt& statement, TokenRange text,
                               TokenIndex scope_end, Nodes& out) {
  const Tokens& tokens = context_.tokens;
  const auto first = llvm::find_if(statement.decls(), is_automatic);
  if (first == statement.decl_end()) return false;
  if (!context_.points.any_in({text.begin, scope_end}) &&
      llvm::none_of(statement.decls(), [this](const clang::Decl* decl) { return is_result(decl); }))
    return false;

  const auto& first_variable = cast<clang::VarDecl>(**first);
  const clang::RecordDecl* anonymous = first_variable.getType()->getAsRecordDecl();
  if (anonymous != nullptr && anonymous->isAnonymousStructOrUnion()) {
    Local whole = hidden("union", text.begin, context_.instantiations.of(first_variable), false);
    const std::string alias = context_.make_unique_name("type");
    out.emplace_back(Node::Kind::alias, text.begin, concat("using ", alias, " = ", text, ";"));
    whole.type = TypePattern::exactly(alias);
    whole.scope_end = scope_end;
    whole.is_pinned = true;
    declare_object(whole, out);
    for (const clang::FieldDecl* field : anonymous->fields()) {
      if (field->getIdentifier() == nullptr || field->isBitField()) {
        context_.report(text.begin, diag::err_anonymous_union_across_suspension);
      }
      const std::string name = field->getNameAsString();
      out.emplace_back(Node::Kind::barrier, text.begin,
                       concat("[[maybe_unused]] auto& ", name, " = ", whole.name, ".", name, ";"));
    }
    return true;
  }

  const auto* first_named = *llvm::find_if(
      statement.decls(), llvm::IsaPred<clang::DeclaratorDecl, clang::TypedefNameDecl>);
  TokenIndex next = declarator_begin(tokens, text.begin, tokens.index(first_named->getLocation()));
  Specifiers specifiers = split_specifiers(tokens, {text.begin, next});
  TokenRope specifier_text = TokenRange{text.begin, next};
  const auto* tag = dyn_cast<clang::TagDecl>(*statement.decl_begin());
  if (tag != nullptr && tag->isThisDeclarationADefinition()) {  // the type is defined once
    const TokenRange definition = tokens.range(tag->getSourceRange());
    const std::string alias = context_.make_unique_name("type");
    out.emplace_back(Node::Kind::alias, text.begin,
                     concat("using ", alias, " = ", definition, ";"));
    auto overlay = std::make_shared<Edits>();
    overlay->replace(definition, alias);
    type_overlay_ = overlay;
    specifier_text = TokenRope({text.begin, next}, overlay);
  }

  for (const clang::Decl* decl : statement.decls()) {
    if (!isa<clang::DeclaratorDecl>(decl)) continue;
    const TokenRange declarator = find_declarator(tokens, *decl, {next, text.end});
    next = declarator.end + 1;
    if (!is_automatic(decl) ||
        (!context_.points.any_in({declarator.begin, scope_end}) && !is_result(decl))) {
      out.emplace_back(Node::Kind::statement, declarator.begin,
                       concat(specifier_text, " ", declarator, ";"));
      out.back().declares = true;
      continue;
    }
    Local local =
        describe(cast<clang::VarDecl>(*decl), specifiers.type, specifier_text, declarator);
    local.scope_end = scope_end;
    if (!local.instantiations.empty() && llvm::all_of(local.instantiations, is_constant_variable)) {
      // A call in a constant expression stands in an arm that is not taken.
      for (TokenSet* set : {&context_.points, &context_.unlowered, &context_.split_points})
        set->erase(declarator);
      declare_constant(local, concat(specifier_text, " ", declarator, ";"), out);
    } else {
      declare(local, out);
    }
  }
  type_overlay_ = nullptr;
  return true;
}

bool DeclarationLowerer::must_run_again(const clang::DeclStmt& statement,
                                        TokenIndex scope_end) const {
  const TokenRange text = context_.tokens.range(statement.getSourceRange());
  const auto is_per_thread = [](const clang::Decl* decl) {
    return isa<clang::VarDecl>(decl) &&
           cast<clang::VarDecl>(decl)->getTLSKind() != clang::VarDecl::TLS_None;
  };
  if (llvm::none_of(statement.decls(), is_per_thread) ||
      !context_.points.any_in({text.end, scope_end}))
    return false;
  const bool reads_locals = any_evaluated(&statement, [](const clang::Stmt& node) {
    const auto* name = dyn_cast<clang::DeclRefExpr>(&node);
    return name != nullptr && is_automatic(name->getDecl()) &&
           name->isNonOdrUse() == clang::NOUR_None;
  });
  if (reads_locals) {
    context_.report(text.begin, diag::err_thread_local_reads_locals,
                    cast<clang::VarDecl>(*llvm::find_if(statement.decls(), is_per_thread)));
  }
  return true;
}

DeclarationLowerer::Local DeclarationLowerer::describe(const clang::VarDecl& variable,
                                                       const TokenList& type_specifiers,
                                                       const TokenRope& specifiers,
                                                       TokenRange declarator) {
  const Tokens& tokens = context_.tokens;
  const bool decomposes = isa<clang::DecompositionDecl>(variable);
  const TokenIndex name = tokens.index(variable.getLocation());
  Local local;
  local.name = decomposes ? context_.make_unique_name("bindings") : variable.getNameAsString();
  local.origin = name;
  local.decl = &variable;
  local.instantiations = context_.instantiations.of(variable);
  local.is_pinned = decomposes;
  const auto is_reference = [](const clang::VarDecl* each) {
    return each->getType()->isReferenceType();
  };
  local.is_reference =
      is_reference(&variable) ||
      (!local.instantiations.empty() && llvm::all_of(local.instantiations, is_reference));
  if (variable.hasAttr<clang::CleanupAttr>()) {
    context_.report(name, diag::err_cleanup_variable, &variable);
  }

  TokenIndex end = declarator.end;
  if (is_written(variable.getInit()) && !variable.isCXXForRangeDecl()) {
    local.initializer = variable.getInit();
    local.is_direct = variable.isDirectInit();
    end = local.is_direct ? tokens.partner(end - 1) : name;
    while (!local.is_direct && end < declarator.end && !tokens.is(end, tok::equal))
      end = tokens.skip(end);
    local.initializer_text = {end + (local.is_direct ? 0 : 1), declarator.end};
  }

  TokenRange name_text{name, tokens.skip(name)};
  local.declaration = decomposes
                          ? concat(specifiers, TokenRange{declarator.begin, name}, " ", local.name)
                          : concat(specifiers, " ", TokenRange{declarator.begin, end});
  while (name_text.begin > declarator.begin && tokens.is(name_text.begin - 1, tok::l_paren) &&
         tokens.is(name_text.end, tok::r_paren)) {
    name_text = {name_text.begin - 1, name_text.end + 1};
  }
  TokenList type = type_specifiers;
  llvm::append_range(type, split_specifiers(tokens, {declarator.begin, name_text.begin}).type);
  llvm::append_range(type, split_specifiers(tokens, {name_text.end, end}).type);
  // GCC's type traits do not know a restricted pointer, and the qualifier is only a promise.
  llvm::erase_if(type, [&](TokenIndex token) {
    return token + 1 == name && tokens.is(token, tok::kw_restrict);
  });
  const clang::TypeSourceInfo* written = variable.getTypeSourceInfo();
  auto overlay = type_overlay_;
  if (tokens.is(name_text.end, tok::l_square) && tokens.is(name_text.end + 1, tok::r_square)) {
    auto bounded =
        overlay != nullptr ? std::make_shared<Edits>(*overlay) : std::make_shared<Edits>();
    bounded->insert_after(name_text.end, unknown_bound(local));
    overlay = bounded;
  } else if (written->getType()->isIncompleteArrayType()) {
    context_.report(name, diag::err_array_bound_in_typedef, &variable);
  }
  local.type = TypePattern(tokens, type, written->getType()->getContainedDeducedType(), overlay);
  local.has_suffix = name_text.end < end;
  local.hides_its_type =
      llvm::any_of(type, [&](TokenIndex token) { return tokens.text(token) == local.name; });
  return local;
}

TokenRope DeclarationLowerer::unknown_bound(const Local& local) {
  std::set<std::uint64_t> bounds;
  for (const clang::VarDecl* instantiation : local.instantiations) {
    bounds.insert(context_.ast.getAsConstantArrayType(instantiation->getType())->getZExtSize());
  }
  if (bounds.size() == 1) return std::to_string(*bounds.begin());
  std::vector<TokenRope> counts{"0"};
  for (const clang::Expr* element : written_operands(strip_implicit_nodes(*local.initializer))) {
    const auto* expansion = dyn_cast<clang::PackExpansionExpr>(element);
    counts.emplace_back(expansion != nullptr ? pack_length(context_, *expansion->getPattern())
                                             : "1");
  }
  return join(counts, " + ");
}

DeclarationLowerer::Local DeclarationLowerer::hidden(
    llvm::StringRef hint, TokenIndex origin, std::vector<const clang::VarDecl*> instantiations,
    bool is_reference) {
  Local local;
  local.name = context_.make_unique_name(hint);
  local.origin = origin;
  local.instantiations = std::move(instantiations);
  local.is_reference = is_reference;
  local.type = is_reference ? TypePattern::any_reference() : TypePattern::any_value();
  local.declaration = concat(local.type.written(), " ", local.name);
  return local;
}

// An attribute such as `mode` or `vector_size` changes the variable's type, as it does a typedef's.
void DeclarationLowerer::apply_type_attributes(Local& local, Nodes& out) {
  const auto* variable = dyn_cast_or_null<clang::VarDecl>(local.decl);
  if (variable == nullptr || local.type.is_deduced()) return;
  const Tokens& tokens = context_.tokens;
  const auto changes_type = [](const AttributeItem& attribute) {
    return llvm::is_contained({"mode", "vector_size", "ext_vector_type", "matrix_type"},
                              attribute.name);
  };
  const bool has_attribute = llvm::any_of(local.declaration.pieces(), [&](const Fragment& piece) {
    return llvm::any_of(tokens.attributes(piece.range), changes_type);
  });
  if (!has_attribute) return;
  const std::string alias = context_.make_unique_name("type");
  out.emplace_back(
      Node::Kind::alias, local.origin,
      concat("typedef ",
             local.declaration.replace(TokenRange::single(local.origin), " " + alias + " "), ";"));
  local.type = TypePattern::exactly(alias);
  local.has_suffix = false;
}

void DeclarationLowerer::declare(Local& local, Nodes& out) {
  apply_type_attributes(local, out);
  local.is_reference ? declare_reference(local, out) : declare_object(local, out);
  if (const auto* bindings = dyn_cast_or_null<clang::DecompositionDecl>(local.decl)) {
    declare_bindings(*bindings, local, out);
  }
}

void DeclarationLowerer::declare_bindings(const clang::DecompositionDecl& written,
                                          const Local& whole, Nodes& out) {
  const Tokens& tokens = context_.tokens;
  if (llvm::none_of(whole.instantiations, has_own_get)) {
    out.emplace_back(
        Node::Kind::barrier, whole.origin,
        concat("[[maybe_unused]] auto& ", TokenRange{whole.origin, tokens.skip(whole.origin)},
               " = ", whole.name, ";"));
    // The lambdas of generated code could not capture a binding to a bit-field.
    for (const clang::BindingDecl* binding : written.bindings()) {
      const auto* member = dyn_cast_or_null<clang::MemberExpr>(binding->getBinding());
      if (member == nullptr || !member->refersToBitField()) continue;
      for (const TokenIndex reference : context_.references[binding]) {
        context_.edits.replace(TokenRange::single(reference),
                               whole.name + "." + member->getMemberDecl()->getNameAsString());
      }
    }
    return;
  }
  for (const auto& [index, binding] : llvm::enumerate(written.bindings())) {
    std::vector<const clang::VarDecl*> holders;
    holders.reserve(whole.instantiations.size());
    for (const clang::VarDecl* instantiation : whole.instantiations) {
      holders.push_back(
          cast<clang::DecompositionDecl>(instantiation)->bindings()[index]->getHoldingVar());
    }
    if (llvm::is_contained(holders, nullptr)) {
      return context_.report(whole.origin, diag::err_binding_protocol_differs, binding);
    }
    const std::string number = std::to_string(index);
    const TokenRope element =
        "std::tuple_element_t<" + number + ", " + abi("Unref<decltype(") + whole.name + ")>>";
    const std::string object = whole.is_reference
                                   ? "static_cast<decltype(" + whole.name + ")>(" + whole.name + ")"
                                   : "std::move(" + whole.name + ")";
    Local holder = hidden("", tokens.index(binding->getLocation()), holders, true);
    holder.name = binding->getNameAsString();
    holder.decl = binding;
    holder.declaration = "auto&& " + holder.name;
    holder.synthesized_initializer = concat(abi("tuple_element<"), number, ">(", object, ")");
    keep_declared_type(binding, element, [&](Node node) { out.push_back(std::move(node)); });
    declare_reference(holder, out);
  }
}

DeclarationLowerer::Iterators DeclarationLowerer::lower_range(const clang::CXXForRangeStmt& loop,
                                                              Nodes& out) {
  const TokenRange text = context_.range(*loop.getRangeInit());
  const auto instantiations = [&](auto part) {
    std::vector<const clang::VarDecl*> variables;
    for (const clang::CXXForRangeStmt* each : context_.instantiations.of(loop)) {
      variables.push_back(cast<clang::VarDecl>((each->*part)()->getSingleDecl()));
    }
    return variables;
  };
  using Part = const clang::DeclStmt* (clang::CXXForRangeStmt::*)() const;
  Local range = hidden("range", text.begin,
                       instantiations(Part{&clang::CXXForRangeStmt::getRangeStmt}), true);
  range.initializer = loop.getRangeInit();
  range.initializer_text = text;
  const VariableId range_id = declare_reference(range, out);

  const auto iterator = [&](const std::string& which, Part part) {
    Local local = hidden(which, text.begin, instantiations(part), false);
    // Calling a member here keeps the access rights that the loop had.
    const bool members = all_instantiations(initializer_views(local.instantiations),
                                            llvm::IsaPred<clang::CXXMemberCallExpr>);
    const TokenRope name = TokenRope::variable(range.name, range_id);
    local.synthesized_initializer =
        members ? concat(name, ".", which, "()") : concat(abi("range_"), which, "(", name, ")");
    local.synthesized_operand = name;
    // abi::range_begin is plain, so it must not be instantiated for a suspend function.
    if (!members && has_suspension_point(context_, initializer_views(local.instantiations)))
      local.synthesized_initializer = concat(which, "(", name, ")");
    const VariableId id = declare_object(local, out);
    return TokenRope::variable(local.name, id);
  };
  TokenRope begin = iterator("begin", &clang::CXXForRangeStmt::getBeginStmt);
  return {std::move(begin), iterator("end", &clang::CXXForRangeStmt::getEndStmt)};
}

void DeclarationLowerer::lower_loop_variable(const clang::CXXForRangeStmt& loop, TokenRange text,
                                             const TokenRope& iterator, TokenIndex scope_end,
                                             Nodes& out) {
  const Tokens& tokens = context_.tokens;
  const clang::VarDecl& variable = *loop.getLoopVariable();
  const TokenRope element = concat("*", iterator);
  if (!context_.points.any_in({tokens.index(loop.getRParenLoc()), scope_end}) &&
      !context_.points.contains(tokens.index(loop.getColonLoc()))) {
    out.emplace_back(Node::Kind::statement, text.begin, concat(text, " = ", element, ";"));
    out.back().declares = true;
    return;
  }
  const TokenIndex begin =
      declarator_begin(tokens, text.begin, tokens.index(variable.getLocation()));
  Local local = describe(variable, split_specifiers(tokens, {text.begin, begin}).type,
                         TokenRange{text.begin, begin}, {begin, text.end});
  local.synthesized_initializer = element;
  local.synthesized_operand = iterator;
  local.scope_end = scope_end;
  declare(local, out);
}

TokenRope DeclarationLowerer::lower_caught(const clang::VarDecl& caught, TokenRange text,
                                           Nodes& out) {
  const Tokens& tokens = context_.tokens;
  const std::vector<const clang::VarDecl*> instantiations = context_.instantiations.of(caught);
  // A reference finds the same object again, unless a pointer was converted for it.
  const bool is_reference = llvm::all_of(instantiations, [](const clang::VarDecl* each) {
    return each->getType()->isReferenceType();
  });
  const bool to_converted = llvm::any_of(instantiations, [](const clang::VarDecl* each) {
    const clang::QualType referent = each->getType().getNonReferenceType();
    return referent.isConstQualified() &&
           (referent->isPointerType() || referent->isMemberPointerType());
  });
  const bool scalar = context_
                          .scalar_size(get_types(instantiations,
                                                 [](const clang::VarDecl* each) {
                                                   return each->getType().getNonReferenceType();
                                                 }))
                          .has_value();
  const bool named = caught.getIdentifier() != nullptr;
  if ((is_reference && !to_converted) || (scalar && !named)) return text;

  TokenList type = split_specifiers(tokens, text).type;
  if (named) llvm::erase(type, tokens.index(caught.getLocation()));
  Local copy = hidden("copy", text.begin, instantiations, false);
  if (named) copy.name = caught.getNameAsString();
  copy.decl = &caught;
  copy.is_pinned = is_reference;
  copy.must_not_throw = true;
  const TokenRope declared = spell_token_list(tokens, type);
  copy.type = TypePattern::exactly(is_reference ? concat(abi("Unref<"), declared, ">") : declared);
  const std::string original = context_.make_unique_name("caught");
  copy.synthesized_initializer = original;
  declare_object(copy, out);
  return concat(abi("Unref<"), declared, scalar ? "> " : ">& ", original);
}

}  // namespace fermata
