#include "lower/body.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include "check/check.h"
#include "diagnostics/table.h"
#include "frontend/walk.h"
#include "lower/constant_contexts.h"
#include "lower/constructions.h"

#include "lower/function_names.h"

#include "codegen/body_printer.h"
#include "lower/statements.h"
#include "lower/statics.h"

namespace fermata {
namespace {

// Compilers accept 2048 levels of brackets; the rest is left to expressions.
constexpr int max_nesting_depth = 1000;
constexpr std::size_t max_point_count = 32767;  // what a Point can tell apart
// A body is inlined twice, to enter and to resume it. Past these sizes, one copy serves both.
constexpr std::size_t max_duplicated_points = 16;
constexpr TokenIndex max_duplicated_tokens = 600;
// Past this size, inlining the one copy costs the compiler too much time.
constexpr std::size_t max_inlined_points = 64;

int nesting(const Nodes& nodes) {
  int deepest = 0;
  for (const Node& node : nodes) {
    const int other = nesting(node.other) - (chained_branch(node) != nullptr ? 1 : 0);
    deepest = std::max({deepest, nesting(node.body), other});
  }
  return nodes.empty() ? 0 : deepest + 1;
}

bool is_pack_element(const clang::ValueDecl& variable) {
  const auto* function = dyn_cast<clang::FunctionDecl>(variable.getDeclContext());
  const clang::FunctionDecl* pattern =
      function != nullptr ? function->getTemplateInstantiationPattern() : nullptr;
  return pattern != nullptr &&
         llvm::any_of(pattern->parameters(), [&](const clang::ParmVarDecl* each) {
           return each->isParameterPack() && each->getName() == variable.getName();
         });
}

// A statement for each implicit capture, which uses it.
std::vector<std::string> spell_capture_uses(const clang::LambdaExpr& lambda) {
  std::vector<std::string> uses;
  clang::SourceLocation previous;
  for (const clang::LambdaCapture& capture : lambda.implicit_captures()) {
    if (!capture.capturesVariable()) {
      uses.emplace_back("static_cast<void>(this);");
      continue;
    }
    const clang::ValueDecl& variable = *capture.getCapturedVar();
    if (std::exchange(previous, variable.getLocation()) == variable.getLocation()) continue;
    const std::string use = "static_cast<void>(" + variable.getNameAsString() + ")";
    uses.push_back(is_pack_element(variable) ? "(" + use + ", ...);" : use + ";");
  }
  return uses;
}

// The attributes that decide how the compiler translates the function's code.
std::string spell_code_generation_attributes(const Context& context) {
  std::string text;
  for (const clang::Attr* attribute : context.function.attrs()) {
    if (const auto* target = dyn_cast<clang::TargetAttr>(attribute)) {
      text += " __attribute__((target(" + string_literal(target->getFeaturesStr().str()) + ")))";
    } else if (const auto* exemption = dyn_cast<clang::NoSanitizeAttr>(attribute)) {
      for (const llvm::StringRef sanitizer : exemption->sanitizers())
        text += " __attribute__((no_sanitize(" + string_literal(sanitizer.str()) + ")))";
    }
  }
  return text;
}

// Also true in a default argument.
bool is_in_member_initializer(const clang::FunctionDecl& function) {
  for (const clang::DeclContext* scope = &function; scope != nullptr; scope = scope->getParent()) {
    const auto* closure = dyn_cast<clang::CXXRecordDecl>(scope);
    if (closure != nullptr && closure->isLambda() &&
        (closure->getDeclContext()->isRecord() ||
         isa_and_nonnull<clang::ParmVarDecl>(closure->getLambdaContextDecl()))) {
      return true;
    }
  }
  return false;
}

class BodyLowerer {
 public:
  BodyLowerer(Context& context, Signature& signature, IrDump& dump)
      : context_(context),
        coroutine_(context.coroutine),
        signature_(signature),
        dump_(dump),
        origin_(signature.body().begin) {}

  LoweredBody lower(bool is_outermost) {
    keep_capture_order();
    keep_function_names(context_);
    lower_constant_contexts(context_);
    bind_in_place_parameters();
    context_.lambda_attributes = spell_code_generation_attributes(context_);
    if (is_outermost) {
      for (const TokenRope& tag : share_statics(context_)) add_line(tag);
    }
    if (context_.points.empty()) return {plain_body(), {}, {}, FunctionReport::Form::plain};

    const ResultType result =
        plan_result_type(context_, signature_.result(), signature_.renaming());
    TokenRope type_name = coroutine_.prefix + "result";
    const auto builtin = context_.builtin_type(
        get_types(context_.instantiations.functions(),
                  [](const clang::FunctionDecl* each) { return lowered_result_type(*each); }));
    // The target compiler may instantiate a virtual member where Clang has not.
    const auto* method = dyn_cast<clang::CXXMethodDecl>(&context_.function);
    const bool may_differ =
        method != nullptr && method->isVirtual() && method->getReturnType()->isDependentType();
    if (builtin && !result.needs_deferred_deduction() && !may_differ) {
      type_name = *builtin;
    } else if (!result.needs_deferred_deduction()) {
      add_line(concat("using ", type_name, " [[maybe_unused]] = ", result.spelled, ";"));
    }
    const bool recursive = signature_.result().is_deduced() && calls_itself(context_);
    if (recursive && !is_lambda(&context_.function)) {
      add_line(concat("if (false) return ", abi("Step<"), type_name, ">{};",
                      TokenRope::literal("  // so that the body can call it")));
    }

    ReturnLowerer returns(context_, result, type_name);
    if (!result.needs_deferred_deduction() && !is_sequence_body(context_.function) &&
        !is_constructor())
      returns.find_tail_calls();
    returns.ask_for_declared_types();
    // Another file may discard the tail calls, and only a machine has a version.
    const bool needs_version =
        is_header_template(context_) && context_.instantiations.has_constant_branches();
    const TokenRope code = context_.points.empty() && !needs_version
                               ? frameless_body(returns)
                               : lower_state_machine(result, returns, type_name);
    returns.keep_implicit_moves(true);
    return {code, result.spelled_with_own_names, recursive ? result.spelled : TokenRope(),
            context_.points.empty() && !needs_version ? FunctionReport::Form::tail_calls
                                                      : FunctionReport::Form::machine};
  }

 private:
  [[nodiscard]] bool is_constructor() const {
    return isa<clang::CXXConstructorDecl>(context_.function);
  }

  void add_line(const TokenRope& code) { prologue_ += concat(TokenRope::line(1, origin_), code); }

  [[nodiscard]] TokenRope get_prologue() const {
    TokenRope prologue = prologue_;
    for (const TokenRope& declaration : context_.leading_declarations)
      prologue += concat(TokenRope::line(1, origin_), declaration);
    return prologue;
  }

  TokenRope braces(const TokenRope& last_lines) const {
    return braces_around(
        concat(get_prologue(), last_lines, TokenRope::line(0, signature_.body().end - 1)));
  }

  TokenRope braces_around(const TokenRope& inside) const {
    const bool quiet = coroutine_.dispatches > 1 || context_.has_jumps || context_.has_bindings;
    return braced_body(inside, quiet, !is_in_member_initializer(context_.function));
  }

  // Another file may leave this lambda as it is, and exchange the closure with this one. Compilers
  // lay out implicit captures in the order of their first uses, which lowering may change.
  void keep_capture_order() {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(&context_.function);
    if (!is_lambda(method) || !context_.analysis.is_shared_between_files(*method->getParent()))
      return;
    std::set<std::vector<std::string>> orders;
    for (const clang::LambdaExpr* lambda :
         context_.analysis.get_lambda_instantiations(*method->getParent())) {
      if (lambda->getLambdaClass()->isExternallyVisible())
        orders.insert(spell_capture_uses(*lambda));
    }
    if (llvm::all_of(orders, [](const auto& uses) { return uses.size() < 2; })) return;
    if (orders.size() == 1) {
      add_line(llvm::join(*orders.begin(), " "));
    } else if (may_leave_function(*method)) {
      context_.reporter.report(method->getParent()->getLocation(),
                               diag::err_shared_lambda_captures);
    }
  }

  void mark_used(const clang::ParmVarDecl& parameter, const std::string& name) {
    const std::string use = "static_cast<void>(" + name + ")";
    add_line(parameter.isParameterPack() ? "(" + use + ", ...);" : use + ";");
  }

  // Binds the names of the parameters that the lowered function takes by reference.
  void bind_in_place_parameters() {
    for (const Parameter& parameter : signature_.parameters()) {
      if (!parameter.is_passed_in_place || parameter.name.empty()) continue;
      const bool is_const = parameter.decl->getType().getNonPackExpansionType().isConstQualified();
      if (is_const && is_constructor()) {
        restore_const_parameter(context_, *parameter.decl, *signature_.renaming());
      } else if (is_const) {
        signature_.rename_parameter(parameter, {});
        add_line("[[maybe_unused]] const auto& " + parameter.name + " = " + parameter.outer_name +
                 ";");
      }
      if (context_.references[parameter.decl].empty()) mark_used(*parameter.decl, parameter.name);
      const std::string type = abi("Unref<decltype(") + parameter.name + ")>";
      context_.set_declared_type(*parameter.decl,
                                 is_const ? "std::add_const_t<" + type + ">" : type);
    }
  }

  TokenRope plain_body() {
    ResultType result;
    result.declared = signature_.result();
    TokenRope type = result.declared.written();
    for (const clang::ReturnStmt* exit : return_statements(context_.function)) {
      if (exit->getRetValue() == nullptr) continue;
      const std::optional<TokenRope> parameter_type =
          spell_in_place_result(context_, result.declared, *exit->getRetValue());
      if (parameter_type && context_.instantiations.has_constant_branches())
        context_.report(origin_, diag::err_result_type_needed_early,
                        describe_function(context_.function));
      type = parameter_type.value_or(type);
    }
    ReturnLowerer(context_, result, type).keep_implicit_moves(false);
    const TokenRange body = signature_.body();
    if (is_constructor())
      return braces(concat(TokenRope::line(1, origin_), "static_cast<void>(", coroutine_.prefix,
                           "caller); ", body));
    TokenRope statements = isa<clang::CXXTryStmt>(context_.function.getBody())
                               ? concat("{ ", body, " }")
                               : TokenRope(body);
    if (context_.function.isMain()) statements = concat("{ ", body, " return 0; }");
    const TokenRope call = concat("return ", abi("complete("), coroutine_.prefix, "caller, [&]()",
                                  context_.lambda_attributes, " -> ", type, " ", statements, ");");
    return get_prologue().empty() ? concat("{ ", call, " }")
                                  : braces(concat(TokenRope::line(1, origin_), call));
  }

  TokenRope frameless_body(ReturnLowerer& returns) {
    returns.edit_in_place(false, {});
    const TokenRange body = signature_.body();
    const auto& block = cast<clang::CompoundStmt>(*context_.function.getBody());
    const bool returns_last =
        isa<clang::ReturnStmt>(block.body_back()) || returns.is_tail_call(*block.body_back());
    const TokenRope last = returns_last ? TokenRope() : returns.fall_off(false);
    return braces_around(concat(
        get_prologue(), TokenRope::comments(1, TokenRange::single(body.begin + 1), true),
        TokenRope::line(1, body.begin + 1), body.inner(), TokenRope::trailing_comment(body.end - 2),
        TokenRope::comments(1, TokenRange::single(body.end - 1), true),
        last.empty() ? TokenRope() : concat(TokenRope::line(1, body.end - 1), last),
        TokenRope::line(0, body.end - 1)));
  }

  // By-value parameters are passed on to the body: scalars as they are, the others in the frame.
  void pass_parameters(std::vector<TokenRope>& declarations, std::vector<TokenRope>& arguments) {
    for (const Parameter& parameter : signature_.parameters()) {
      if (parameter.outer_name.empty() || parameter.is_passed_in_place) continue;
      signature_.rename_parameter(parameter, context_.references[parameter.decl]);
      const std::vector<const clang::VarDecl*> instantiations =
          context_.instantiations.of(*parameter.decl);
      const std::vector<clang::QualType> types = get_types(instantiations);
      const bool has_destructor = llvm::any_of(types, [](clang::QualType type) {
        return type.isDestructedType() != clang::QualType::DK_none;
      });
      const bool used = !context_.references[parameter.decl].empty();
      const bool is_pack = parameter.decl->isParameterPack();
      if (!used && !has_destructor) {
        mark_used(*parameter.decl, parameter.outer_name);
        continue;
      }
      const std::string declared = "decltype(" + parameter.outer_name + ")";
      const std::optional<unsigned> size = context_.scalar_size(types);
      const bool escapes = llvm::any_of(instantiations, [this](const clang::VarDecl* each) {
        return context_.escapes.escapes(*each);
      });
      context_.set_declared_type(*parameter.decl, declared);
      if (size && !escapes && !is_pack &&
          !context_.is_redeclared(parameter.name, signature_.body()) &&
          keep_const_qualifier(context_, *parameter.decl)) {
        Variable variable;
        variable.name = variable.declared_name = parameter.name;
        variable.origin = context_.tokens.index(parameter.decl->getLocation());
        variable.storage = Variable::Storage::native_scalar;
        variable.size = *size;
        variable.is_parameter = true;
        context_.bind(*parameter.decl, context_.add(variable));
        // Compilers check a dependent parameter's uses less, so it stays one.
        const auto builtin = parameter.decl->getType()->isDependentType()
                                 ? std::nullopt
                                 : context_.builtin_type(types);
        declarations.emplace_back(builtin.value_or(abi("Value<") + declared + ">") + " " +
                                  parameter.name);
        arguments.emplace_back(parameter.outer_name);
        continue;
      }
      check_frame_parameter(*parameter.decl, types);
      if (used) coroutine_.frame_parameters.push_back(parameter.name);
      declarations.emplace_back(declared + (is_pack ? "&... " : "& ") +
                                (used ? parameter.name : ""));
      arguments.emplace_back(abi("keep<") + declared + ">(" + parameter.outer_name +
                             (is_pack ? ")..." : ")"));
    }
  }

  void check_frame_parameter(const clang::ParmVarDecl& parameter,
                             const std::vector<clang::QualType>& types) {
    for (const clang::QualType type : types) {
      if (classify_move_constructor(type.getUnqualifiedType()) != MoveConstructibility::moves ||
          has_hidden_destructor(type))
        context_.reporter.report(parameter.getLocation(), diag::err_parameter_immovable, &parameter,
                                 type);
    }
  }

  void add_object_guard() {
    Variable guard;
    guard.name = context_.make_unique_name("object");
    guard.origin = origin_;
    guard.storage = Variable::Storage::part;
    guard.part_guard = "ConstructionGuard";
    guard.arguments = "this";
    Node declaration(Node::Kind::declaration, origin_);
    declaration.variable = context_.add(guard);
    coroutine_.body.insert(coroutine_.body.begin(), declaration);
  }

  void check_unlowered_calls() {
    if (context_.reporter.failed()) return;
    for (const TokenIndex closing : context_.unlowered.all())
      context_.report(closing, diag::err_call_outside_statement);
  }

  // Files that instantiate a header's template differently lower it differently, and the linker
  // must not mix one's entry with another's resume.
  [[nodiscard]] std::string spell_version(const TokenRope& body) const {
    if (!is_header_template(context_)) return "0";
    std::string summary;
    for (const Fragment& piece : body.pieces()) summary += piece.text;
    // A closure in the frame is lowered in only the files where it suspends.
    Walk walk;
    walk.on_statement = [&](const clang::Stmt& statement) {
      if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&statement))
        summary += context_.analysis.lambda_ever_suspends(*lambda->getLambdaClass()) ? 's' : 'p';
      return true;
    };
    walk.over(context_.function.getBody());
    return "0x" + llvm::utohexstr(llvm::xxh3_64bits(summary));
  }

  [[nodiscard]] std::string spell_frame_type(const TokenRope& body, bool has_one_copy) const {
    std::vector<std::string> arguments{std::to_string(coroutine_.saved_bytes),
                                       std::to_string(coroutine_.points.size()),
                                       coroutine_.outer_scopes.empty() ? "false" : "true",
                                       spell_version(body),
                                       std::to_string(coroutine_.callee_capacity),
                                       has_one_copy ? "true" : "false"};
    // These are the defaults.
    while (arguments.size() > 2 && (arguments.back() == "0" || arguments.back() == "false"))
      arguments.pop_back();
    return abi("Frame<") + llvm::join(arguments, ", ") + ">";
  }

  [[nodiscard]] bool only_yields() const {
    const auto yields = [](const CallSite* site) { return is_yield(*site->callee); };
    return is_sequence_body(context_.function) &&
           llvm::all_of(context_.instantiations.functions(), [&](const clang::FunctionDecl* each) {
             return llvm::all_of(context_.analysis.calls_from(*each), yields);
           });
  }

  TokenRope lower_state_machine(const ResultType& result, ReturnLowerer& returns,
                                const TokenRope& type_name) {
    std::vector<TokenRope> declarations;
    std::vector<TokenRope> arguments{
        coroutine_.prefix + (only_yields() ? "caller.only_yields()" : "caller"),
        coroutine_.prefix + "body"};
    ResultGuards result_guards = returns.find_result_variables();
    if (result.needs_deferred_deduction()) {
      add_line("struct " + coroutine_.prefix + "tag;");
      for (const clang::ReturnStmt* exit : return_statements(context_.function)) {
        if (exit->getRetValue() == nullptr ||
            result_guards.count(named_variable(*exit->getRetValue())) != 0)
          continue;
        context_.split_points.insert(context_.tokens.index(exit->getReturnLoc()));
      }
    }

    pass_parameters(declarations, arguments);
    lower_statements(context_, returns, result_guards);
    if (is_constructor()) add_object_guard();
    returns.edit_in_place(true, result_guards);
    const TokenIndex closing = signature_.body().end - 1;
    if (!ends_by_leaving(coroutine_.body))
      coroutine_.body.emplace_back(Node::Kind::statement, closing, returns.fall_off(true));
    if (nesting(coroutine_.body) > max_nesting_depth) {
      context_.report(origin_, diag::err_nesting_limit, describe_function(context_.function),
                      max_nesting_depth);
      return {};
    }
    if (coroutine_.points.size() > max_point_count) {
      context_.report(origin_, diag::err_suspension_point_limit,
                      describe_function(context_.function), max_point_count);
      return {};
    }
    check_unlowered_calls();
    if (context_.reporter.failed()) return {};
    run_passes(coroutine_, context_.tokens, describe_function(context_.function), dump_);
    const TokenRope body = print_body(coroutine_, 2, origin_);
    const bool is_inlined =
        coroutine_.points.size() <= max_inlined_points && context_.lambda_attributes.empty();
    const bool is_small = coroutine_.points.size() <= max_duplicated_points &&
                          closing - origin_ <= max_duplicated_tokens;
    declarations.insert(declarations.begin(), spell_frame_type(body, is_inlined && !is_small) +
                                                  "& " + coroutine_.frame());
    TokenRope specifiers = signature_.exception_specification();
    if (const std::string& attributes = context_.lambda_attributes; !attributes.empty()) {
      specifiers = concat("FERMATA_BEFORE_NOEXCEPT(", attributes, ") ", specifiers,
                          " FERMATA_AFTER_NOEXCEPT(", attributes, ")");
    } else if (is_inlined) {
      specifiers = specifiers.empty()
                       ? TokenRope("FERMATA_INLINE")
                       : concat("FERMATA_INLINE_BEFORE ", specifiers, " FERMATA_INLINE_AFTER");
    }
    const TokenRope type = result.needs_deferred_deduction()
                               ? TokenRope(abi("NotedResult<") + coroutine_.prefix + "tag>")
                               : type_name;
    const TokenRope entry = concat(abi("enter<"), type, ">(", join(arguments), ")");
    return braces(concat(TokenRope::line(1, origin_), "auto ", coroutine_.prefix, "body = [&](",
                         join(declarations), ")", specifiers.empty() ? "" : " ", specifiers,
                         " -> bool {", body, TokenRope::line(1, closing), "};",
                         TokenRope::line(1, origin_),
                         is_constructor() ? concat(coroutine_.prefix, "caller.finish(", entry, ");")
                                          : concat("return ", entry, ";")));
  }

  Context& context_;
  CoroutineBody& coroutine_;
  Signature& signature_;
  IrDump& dump_;
  TokenIndex origin_;
  TokenRope prologue_;
};

}  // namespace

TokenRope braced_body(const TokenRope& inside, bool may_mislead_compilers,
                      bool gcc_allows_pragmas) {
  const bool takes_types = llvm::any_of(inside.pieces(), [](const Fragment& piece) {
    return llvm::StringRef(piece.text).contains("decltype((");
  });
  if (!may_mislead_compilers && !takes_types) return concat("{", inside, "}");
  if (!gcc_allows_pragmas)
    return concat("{ FERMATA_BEGIN_QUIET_CLANG", inside, "FERMATA_END_QUIET_CLANG }");
  return concat("{ FERMATA_BEGIN_QUIET", inside, "FERMATA_END_QUIET }");
}

LoweredBody lower_body(Context& context, Signature& signature, bool is_outermost, IrDump& dump) {
  return BodyLowerer(context, signature, dump).lower(is_outermost);
}

}  // namespace fermata
