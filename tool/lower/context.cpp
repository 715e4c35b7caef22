#include "lower/context.h"

#include <clang/Basic/TargetInfo.h>

#include "check/check.h"
#include "diagnostics/table.h"
#include "frontend/attributes.h"
#include "frontend/walk.h"
#include "lower/constructions.h"
#include "lower/result_type.h"

namespace fermata {

namespace {

// The captured variables that a lambda with the result type `decltype(auto)` returns by name.
std::vector<const clang::DeclRefExpr*> find_names_returned_by_type(
    const clang::LambdaExpr& lambda) {
  std::vector<const clang::DeclRefExpr*> names;
  const clang::FunctionDecl& function = *lambda.getCallOperator();
  const clang::AutoType* deduced = function.getDeclaredReturnType()->getContainedAutoType();
  if (deduced == nullptr || !deduced->isDecltypeAuto()) return names;
  for (const clang::ReturnStmt* statement : return_statements(function)) {
    if (statement->getRetValue() == nullptr) continue;
    const auto* name =
        dyn_cast<clang::DeclRefExpr>(&strip_implicit_nodes(*statement->getRetValue()));
    if (name != nullptr && name->getDecl()->getDeclContext() != &function) names.push_back(name);
  }
  return names;
}

}  // namespace

Context::Context(const ParsedUnit& parsed, const SuspendAnalysis& unit_analysis,
                 const clang::FunctionDecl& written, Edits& unit_edits,
                 DeclaredTypes& unit_declared_types, std::string prefix)
    : ast(parsed.context),
      tokens(parsed.tokens),
      reporter(parsed.reporter),
      analysis(unit_analysis),
      function(written),
      edits(unit_edits),
      instantiations(tokens, written, analysis.instantiations(written)),
      escapes(instantiations.functions()),
      spelling(written),
      declared_types(unit_declared_types),
      names_{"frame", "caller", "body", "result", "tag", "call", "main"} {
  coroutine.prefix = std::move(prefix);
  coroutine.pointer_size =
      static_cast<unsigned>(ast.getTypeSizeInChars(ast.VoidPtrTy).getQuantity());
  // Microsoft's std::exception_ptr has two words.
  coroutine.exception_slot_size =
      coroutine.pointer_size * (ast.getTargetInfo().getCXXABI().isMicrosoft() ? 4 : 3);
  const TokenRange text = tokens.range({written.getBeginLoc(), written.getBody()->getEndLoc()});
  for (TokenIndex token = text.begin; token < text.end; ++token) {
    if (tokens.is(token, tok::identifier) && !tokens.is(token - 1, tok::period, tok::arrow))
      identifier_spans_.try_emplace(tokens.text(token), TokenRange::single(token))
          .first->second.end = token + 1;
  }
  for (const clang::FunctionDecl* instantiation : instantiations.functions()) {
    for_each_evaluated(instantiation->getBody(), [this](const clang::Stmt& statement) {
      if (const auto* loop = dyn_cast<clang::CXXForRangeStmt>(&statement))
        find_range_loop_calls(*loop);
      return true;
    });
    const llvm::DenseSet<const clang::Expr*> constructions =
        find_written_constructions(tokens, *instantiation);
    for (const CallSite* site : analysis.calls_from(*instantiation)) {
      if (SuspendAnalysis::is_declared_suspend(*site->callee) && !is_lambda(site->callee) &&
          diagnose_unsupported_declaration({site->callee, nullptr}) != nullptr)
        continue;
      const TokenIndex closing = get_point_token(*site->call);
      const bool is_written = isa<clang::CXXConstructorDecl>(site->callee)
                                  ? constructions.contains(site->call)
                                  : is_operator_syntax(*site->call) ||
                                        (tokens.is(closing, tok::r_paren) &&
                                         tokens.index(site->call->getBeginLoc()) != closing);
      if (!is_written && !range_loop_calls_.contains(site->call)) {
        reporter.report(site->call->getExprLoc(), diag::err_implicit_suspend_call, site->callee);
        continue;
      }
      for (TokenSet* set : {&points, &unlowered, &split_points}) set->insert(closing);
    }
  }

  for (const clang::FunctionDecl* instantiation : instantiations.functions()) {
    for_each_evaluated(instantiation->getBody(), [this](const clang::Stmt& statement) {
      if (const auto* call = dyn_cast<clang::Expr>(&statement)) find_in_place_arguments(*call);
      return true;
    });
  }

  Walk walk;
  walk.on_statement = [this](const clang::Stmt& statement) {
    has_jumps = has_jumps || isa<clang::GotoStmt, clang::SwitchStmt>(statement);
    coroutine.has_statement_expressions =
        coroutine.has_statement_expressions || isa<clang::StmtExpr>(statement);
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(&statement)) {
      if (isa<clang::VarDecl, clang::BindingDecl>(name->getDecl())) {
        references[name->getDecl()].push_back(tokens.index(name->getLocation()));
        if (name->isNonOdrUse() == clang::NOUR_Unevaluated)
          unevaluated_references.insert(tokens.index(name->getLocation()));
      }
    } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&statement)) {
      lambdas.insert(tokens.index(lambda->getBeginLoc()));
      for (const clang::DeclRefExpr* returned : find_names_returned_by_type(*lambda)) {
        declared_type_uses.try_emplace(returned->getDecl());
        declared_type_returns[returned->getDecl()].push_back(tokens.index(returned->getLocation()));
      }
      for (const clang::LambdaCapture& capture : lambda->explicit_captures()) {
        if (capture.capturesVariable())
          captures[capture.getCapturedVar()].push_back(tokens.index(capture.getLocation()));
      }
    } else if (const auto* size = dyn_cast<clang::SizeOfPackExpr>(&statement)) {
      if (const auto* pack = dyn_cast<clang::VarDecl>(size->getPack())) {
        references[pack].push_back(tokens.index(size->getPackLoc()));
      }
    }
    return true;
  };
  const auto note_type_use = [this](const clang::Expr* operand, TokenIndex keyword) {
    const auto* name = dyn_cast_or_null<clang::DeclRefExpr>(
        operand != nullptr ? &strip_implicit_nodes(*operand) : nullptr);
    if (name == nullptr || !tokens.is(keyword, tok::kw_decltype)) return;
    declared_type_uses[name->getDecl()].push_back({keyword, tokens.skip(keyword + 1)});
  };
  walk.on_type = [&](clang::TypeLoc type) {
    if (const auto query = type.getAs<clang::DecltypeTypeLoc>()) {
      note_type_use(query.getUnderlyingExpr(), tokens.index(query.getDecltypeLoc()));
    }
    return true;
  };
  walk.on_declaration = [&](const clang::Decl& decl) {
    has_bindings = has_bindings || isa<clang::DecompositionDecl>(decl);
    const auto* variable = dyn_cast<clang::VarDecl>(&decl);
    if (variable == nullptr || variable->getTypeSourceInfo() == nullptr) return true;
    const auto deduced = variable->getTypeSourceInfo()->getTypeLoc().getAs<clang::AutoTypeLoc>();
    if (deduced && deduced.isDecltypeAuto())
      note_type_use(strip_initializer_brackets(variable->getInit()),
                    tokens.index(deduced.getNameLoc()));
    return true;
  };
  walk.over(written.getBody());

  Walk names;
  names.on_statement = [](const clang::Stmt& statement) {
    return !isa<clang::LambdaExpr>(statement);
  };
  names.on_declaration = [this](const clang::Decl& decl) {
    if (const auto* named = dyn_cast<clang::NamedDecl>(&decl)) {
      declared_names_[named->getNameAsString()].insert(tokens.index(decl.getLocation()));
    }
    return !isa<clang::FunctionDecl>(decl);
  };
  names.over(written.getBody());
}

void Context::find_range_loop_calls(const clang::CXXForRangeStmt& loop) {
  for (const clang::Expr* call : get_range_loop_calls(loop))
    range_loop_calls_[&strip_implicit_nodes(*call)] = tokens.index(loop.getColonLoc());
}

TokenIndex Context::get_point_token(const clang::Expr& call) const {
  const auto implicit = range_loop_calls_.find(&call);
  return implicit != range_loop_calls_.end() ? implicit->second
                                             : tokens.index(get_call_location(call));
}

void Context::find_in_place_arguments(const clang::Expr& call) {
  const clang::FunctionDecl* callee = get_callee(call);
  if (callee == nullptr || !points.contains(get_point_token(call))) return;
  // An implicit constructor call may end at the token of a suspension point.
  if (isa<clang::CXXConstructExpr>(call) && !is_suspend_construction(*this, call)) return;
  const unsigned first =
      isa<clang::CXXOperatorCallExpr>(call) && callee->isCXXClassMember() ? 1 : 0;
  for (const auto& [parameter, argument] :
       llvm::zip(callee->parameters(), llvm::drop_begin(get_arguments(call), first))) {
    // The runtime copies such an argument as it likes, but it must get the original.
    const bool is_copied_by_runtime =
        has_attribute(*callee, AttributeKind::lowered) &&
        classify_move_constructor(parameter->getType()) == MoveConstructibility::copies;
    if (parameter->getType()->isReferenceType() ||
        !(is_copied_by_runtime || analysis.is_passed_in_place(*parameter))) {
      continue;
    }
    const auto* omitted = dyn_cast<clang::CXXDefaultArgExpr>(argument);
    in_place_arguments.insert(omitted != nullptr ? omitted->getExpr() : argument);
  }
}

bool Context::is_redeclared(const std::string& name, TokenRange scope) const {
  const auto found = declared_names_.find(name);
  return found != declared_names_.end() && found->second.any_in(scope);
}

bool Context::is_name_unique(const std::string& name, TokenRange scope) const {
  const auto span = identifier_spans_.find(name);
  return span == identifier_spans_.end() ||
         (scope.begin <= span->second.begin && span->second.end <= scope.end);
}

std::string Context::make_unique_name(llvm::StringRef hint) {
  if (hint.starts_with(coroutine.prefix)) hint = hint.drop_front(coroutine.prefix.size());
  std::string name = hint.str();
  const bool reserved = hint.starts_with("resume_") || hint.starts_with("scope_");
  while (name.empty() || (reserved && name == hint) || !names_.insert(name).second) {
    name = hint.str() + (hint.empty() ? "" : "_") + std::to_string(++next_number_);
  }
  return coroutine.prefix + name;
}

VariableId Context::add(Variable variable) {
  coroutine.variables.push_back(std::move(variable));
  return static_cast<VariableId>(coroutine.variables.size()) - 1;
}

void Context::bind(const clang::ValueDecl& decl, VariableId id) {
  for (const TokenIndex token : references[&decl]) coroutine.uses[token] = id;
}

void Context::set_declared_type(const clang::ValueDecl& decl, const TokenRope& type) {
  declared_types[&decl] = type;
  for (const TokenRange use : declared_type_uses[&decl]) edits.replace(use, type);
  for (const TokenIndex name : declared_type_returns[&decl]) {
    edits.replace(TokenRange::single(name),
                  concat("static_cast<", abi("ReturnedCapture<"), type, ", decltype((",
                         TokenRange::single(name), "))>>(", TokenRange::single(name), ")"));
  }
}

std::optional<unsigned> Context::scalar_size(const std::vector<clang::QualType>& types) const {
  constexpr unsigned register_size = 8;
  std::optional<unsigned> largest;
  for (const clang::QualType type : types) {
    if (!type->isScalarType() || type->isAnyComplexType() || type->isDependentType())
      return std::nullopt;
    largest = std::max(largest.value_or(0),
                       static_cast<unsigned>(ast.getTypeSizeInChars(type).getQuantity()));
  }
  return largest <= register_size ? largest : std::nullopt;
}

std::optional<unsigned> Context::compute_slot_size(
    const std::vector<clang::QualType>& types) const {
  constexpr std::int64_t max_size = 4096;
  // The target compiler may instantiate a virtual member where Clang has not.
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  if (method != nullptr && method->isVirtual() && method->isDependentContext()) return std::nullopt;
  std::set<std::uint64_t> sizes;
  for (clang::QualType type : types) {
    if (type->isReferenceType() || type->isVoidType()) type = ast.VoidPtrTy;
    if (type->isDependentType() || type->isIncompleteType() || type->isPlaceholderType() ||
        !type->isObjectType() || !type->isConstantSizeType())
      return std::nullopt;
    const clang::TypeInfoChars layout = ast.getTypeInfoInChars(type);
    if (layout.Width.getQuantity() > max_size || !has_portable_size(type)) return std::nullopt;
    const auto alignment =
        std::max<std::uint64_t>(layout.Align.getQuantity(), coroutine.pointer_size);
    sizes.insert(llvm::alignTo(layout.Width.getQuantity(), coroutine.pointer_size) + alignment -
                 coroutine.pointer_size);
  }
  return sizes.size() == 1 ? std::optional(static_cast<unsigned>(*sizes.begin())) : std::nullopt;
}

std::optional<std::string> Context::builtin_type(const std::vector<clang::QualType>& types) const {
  // `long` is what many aliases are on one target only, so it is left to decltype.
  const auto is_plain = [](clang::QualType type) {
    const auto* builtin = type->getAs<clang::BuiltinType>();
    return builtin != nullptr &&
           (isa<clang::BuiltinType>(type) || (builtin->getKind() != clang::BuiltinType::Long &&
                                              builtin->getKind() != clang::BuiltinType::ULong));
  };
  if (!llvm::all_of(types, is_plain)) return std::nullopt;
  return spelling.common_type(get_types(
      types, [](clang::QualType type) { return type.getCanonicalType().getUnqualifiedType(); }));
}

}  // namespace fermata
