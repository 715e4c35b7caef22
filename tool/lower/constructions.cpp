#include "lower/constructions.h"

#include "diagnostics/table.h"
#include "frontend/callee.h"
#include "frontend/walk.h"
#include "lower/full_expression.h"

namespace fermata {
namespace {

// Whether the lowered form of a plain construction might compile, by selecting another constructor.
bool has_lowered_constructor(const Context& context, const clang::CXXRecordDecl& record) {
  const auto is_lowered = [&](const clang::Decl* member) {
    const auto* constructor = dyn_cast_or_null<clang::CXXConstructorDecl>(member->getAsFunction());
    return constructor != nullptr && context.analysis.has_lowered_declaration(*constructor);
  };
  return llvm::any_of(record.decls(), is_lowered);
}

}  // namespace

llvm::DenseSet<const clang::Expr*> find_written_constructions(const Tokens& tokens,
                                                              const clang::FunctionDecl& function) {
  llvm::DenseSet<const clang::Expr*> written;
  llvm::DenseSet<const clang::Expr*> excluded;
  const auto add = [&](const clang::CXXConstructExpr* construction) {
    if (construction != nullptr && !construction->getType()->isArrayType() &&
        !construction->isStdInitListInitialization() && !excluded.contains(construction))
      written.insert(construction);
  };
  for_each_evaluated(function.getBody(), [&](const clang::Stmt& node) {
    if (const auto* declaration = dyn_cast<clang::DeclStmt>(&node)) {
      for (const clang::Decl* decl : declaration->decls()) {
        const auto* variable = dyn_cast<clang::VarDecl>(decl);
        if (variable != nullptr && variable->getInitStyle() == clang::VarDecl::CallInit &&
            variable->getInit() != nullptr)
          add(find_construction(strip_implicit_nodes(*variable->getInit())));
      }
    } else if (const auto* allocation = dyn_cast<clang::CXXNewExpr>(&node)) {
      if (allocation->isArray()) excluded.insert(allocation->getConstructExpr());
      add(allocation->getConstructExpr());
    } else if (isa<clang::CStyleCastExpr, clang::CXXNamedCastExpr>(node)) {
      excluded.insert(find_construction(cast<clang::Expr>(node)));
    } else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&node)) {
      // An element that an aggregate's list omits has the location of the closing brace.
      const clang::SourceRange brackets = construction->getParenOrBraceRange();
      if (brackets.isValid() && !tokens.is(tokens.index(brackets.getBegin()), tok::r_brace))
        add(construction);
    }
    return true;
  });
  return written;
}

bool is_suspend_construction(const Context& context, const clang::Expr& core) {
  const clang::CXXConstructExpr* construction = find_constructor_call(core);
  if (construction == nullptr) return false;
  const clang::FunctionDecl* constructor = construction->getConstructor();
  if (constructor->getDefinition() != nullptr) constructor = constructor->getDefinition();
  return context.analysis.is_called_lowered(*constructor) &&
         context.points.contains(context.get_point_token(*construction));
}

bool has_suspend_construction(const Context& context, const InstantiatedExprs& views) {
  return any_instantiation(
      views, [&](const clang::Expr& core) { return is_suspend_construction(context, core); });
}

void describe_construction(ExprNode& expr, const Context& context, const InstantiatedExprs& views,
                           TokenRange text) {
  if (!isa<clang::CXXNewExpr>(views[0].core)) expr.kind = ExprNode::Kind::call;
  expr.constructs = expr.suspends = expr.has_effects = true;
  expr.description = abbreviate_call(context, text);
  std::set<const clang::FunctionDecl*> instantiations;
  for (const InstantiatedExpr& view : views) {
    instantiations.insert(view.instantiation);
    const clang::CXXConstructExpr* construction = find_constructor_call(*view.core);
    if (is_suspend_construction(context, *view.core)) {
      expr.closing = context.get_point_token(*construction);
      continue;
    }
    expr.is_dependent_suspend_call = true;
    if (construction != nullptr &&
        has_lowered_constructor(context, *construction->getConstructor()->getParent()))
      expr.diagnostic = Diagnostic(diag::err_overloads_indistinguishable);
  }
  // The initializer of a scalar has no node for its parentheses.
  const std::size_t count =
      views[0].instantiation != nullptr ? instantiations.size() : views.size();
  if (count < context.instantiations.reaching(text.begin).size())
    expr.is_dependent_suspend_call = true;
}

void restore_const_parameter(Context& context, const clang::ParmVarDecl& parameter,
                             Edits& initializer_edits) {
  std::set<TokenIndex> visited;
  Edits* edits = &initializer_edits;
  Walk walk;
  walk.on_statement = [&](const clang::Stmt& node) {
    if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&node)) {
      for (const clang::LambdaCapture& capture : lambda->explicit_captures())
        visited.insert(context.tokens.index(capture.getLocation()));
    }
    const auto* name = dyn_cast<clang::DeclRefExpr>(&node);
    if (name == nullptr || name->getDecl() != &parameter) return true;
    const TokenRange use = context.range(*name);
    if (!context.tokens.is(use.begin - 2, tok::kw_decltype) && visited.insert(use.begin).second)
      edits->replace(use, concat("std::as_const(", use, ")"));
    return true;
  };
  for (const clang::CXXCtorInitializer* initializer :
       cast<clang::CXXConstructorDecl>(context.function).inits())
    walk.over(initializer->getInit());
  edits = &context.edits;
  walk.over(context.function.getBody());
}

void FullExpression::spell_construction(ExprNode& expr, const Target& target,
                                        SuspensionPoint& point) {
  std::vector<TokenRope> arguments;
  for (const ExprNode::Fragment& piece : expr.spelling) {
    if (piece.operand >= static_cast<int>(expr.allocation.placement_count) &&
        (!piece.is_default || expr.spells_defaults))
      arguments.push_back(text(expr.operands[piece.operand]));
  }
  const CoroutineBody& coroutine = context_.coroutine;
  const std::string& slot = coroutine.variables[target.id].name;
  std::string type = "typename decltype(" + slot + ")::Object";
  const bool has_braces = context_.tokens.is(expr.closing, tok::r_brace);
  point.plain_call = concat(type, has_braces ? "{" : "(", join(arguments), has_braces ? "}" : ")");
  if (expr.is_dependent_suspend_call)
    type =
        "typename " + abi("Deferred<decltype(") + coroutine.prefix + "call), " + type + ">::type";
  arguments.insert(arguments.begin(), ", " + coroutine.frame() + "}");
  point.lowered_calls = {{concat(abi("finish_construction("), coroutine.frame(), ", ::new (", slot,
                                 ".place()) ", type, "({"),
                          concat(join(arguments), "))")}};
}

// `memory` is the slot that holds the address. Returns the name of an abi::Placement.
std::string FullExpression::construct_in_memory(ExprNode& expr, const std::string& memory) {
  Target target;
  target.id = add_temporary(Variable::Storage::part);
  Variable& object = context_.coroutine.variables[target.id];
  object.part_guard = "Placement";
  object.type = expr.allocation.type;
  object.arguments = "*" + memory;
  object.has_destructor = false;
  declare(target.id);
  call(expr, &target);
  return context_.coroutine.variables[target.id].name;
}

}  // namespace fermata
