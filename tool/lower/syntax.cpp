#include "lower/syntax.h"

#include <clang/AST/StmtOpenMP.h>

#include "frontend/walk.h"

namespace fermata {
namespace {

const clang::Expr* wrapped_by(const clang::Expr& node) {
  if (const auto* full = dyn_cast<clang::FullExpr>(&node)) return full->getSubExpr();
  if (const auto* cast = dyn_cast<clang::ImplicitCastExpr>(&node)) return cast->getSubExpr();
  if (const auto* bind = dyn_cast<clang::CXXBindTemporaryExpr>(&node)) return bind->getSubExpr();
  if (const auto* made = dyn_cast<clang::MaterializeTemporaryExpr>(&node))
    return made->getSubExpr();
  if (const auto* list = dyn_cast<clang::CXXStdInitializerListExpr>(&node))
    return list->getSubExpr();
  if (const auto* copy = dyn_cast<clang::ArrayInitLoopExpr>(&node)) {
    return copy->getCommonExpr()->getSourceExpr();
  }
  if (const auto* designated = dyn_cast<clang::DesignatedInitExpr>(&node))
    return designated->getInit();
  if (const auto* construct = dyn_cast<clang::CXXConstructExpr>(&node)) {
    const bool implicit = !isa<clang::CXXTemporaryObjectExpr>(construct) &&
                          construct->getParenOrBraceRange().isInvalid() &&
                          construct->getNumArgs() > 0 && !construct->getArg(0)->isDefaultArgument();
    return implicit ? construct->getArg(0) : nullptr;
  }
  if (const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(&node)) {
    return call->getOperator() == clang::OO_Arrow ? call->getArg(0) : nullptr;
  }
  if (const auto* call = dyn_cast<clang::CXXMemberCallExpr>(&node)) {
    const auto* callee = dyn_cast<clang::MemberExpr>(call->getCallee());
    const bool implicit = callee != nullptr &&
                          isa<clang::CXXConversionDecl>(callee->getMemberDecl()) &&
                          callee->getMemberLoc().isInvalid();
    return implicit ? callee->getBase() : nullptr;
  }
  if (const auto* member = dyn_cast<clang::MemberExpr>(&node)) {
    const auto* field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
    return field != nullptr && field->isAnonymousStructOrUnion() ? member->getBase() : nullptr;
  }
  return nullptr;
}

// What initializes the object of `T(a)` or `T{a}`, or else the node itself.
const clang::Expr* get_initializer(const clang::Expr& core) {
  if (const auto* unresolved = dyn_cast<clang::CXXUnresolvedConstructExpr>(&core)) {
    return unresolved->isListInitialization() ? unresolved->getArg(0) : &core;
  }
  const auto* cast = dyn_cast<clang::ExplicitCastExpr>(&core);
  if (cast == nullptr) return &core;
  const clang::Expr* inner = cast->getSubExpr();
  if (const auto* bind = dyn_cast<clang::CXXBindTemporaryExpr>(inner)) inner = bind->getSubExpr();
  const bool own = cast->getCastKind() == clang::CK_ConstructorConversion ||
                   isa<clang::InitListExpr, clang::CXXParenListInitExpr>(inner);
  return own ? inner : &core;
}

void add_elements(const clang::InitListExpr& list, Exprs& operands) {
  for (const clang::Expr* element : list.inits()) {
    const auto* nested = dyn_cast_or_null<clang::InitListExpr>(element);
    if (nested != nullptr && is_elided(*nested)) {
      add_elements(*nested, operands);
    } else {
      operands.push_back(element);
    }
  }
}

Exprs all_operands(const clang::Expr& core) {
  Exprs operands;
  if (is_unevaluated(core) ||
      isa<clang::UserDefinedLiteral, clang::StmtExpr, clang::SubstNonTypeTemplateParmExpr,
          clang::PredefinedExpr>(core)) {
    return operands;
  }
  if (const clang::Expr* selected = get_selected_operand(core)) return {selected};
  if (const clang::MaterializeTemporaryExpr* array = find_list_array(core)) {
    add_elements(cast<clang::InitListExpr>(strip_implicit_nodes(*array)), operands);
  } else if (const clang::CXXConstructExpr* construct = find_construction(core)) {
    llvm::append_range(operands, construct->arguments());
  } else if (const clang::InitListExpr* list = find_init_list(core)) {
    add_elements(*list, operands);
  } else if (const auto* parens = dyn_cast<clang::CXXParenListInitExpr>(get_initializer(core))) {
    llvm::append_range(operands, parens->getUserSpecifiedInitExprs());
  } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&core)) {
    for (const auto& [capture, init] : llvm::zip(lambda->captures(), lambda->capture_inits())) {
      if (lambda->isInitCapture(&capture)) operands.push_back(init);
    }
  } else if (const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(&core)) {
    llvm::append_range(operands, call->arguments());
    if (call->getOperator() == clang::OO_PlusPlus || call->getOperator() == clang::OO_MinusMinus) {
      operands.resize(1);
    }
  } else if (const auto* rewritten = dyn_cast<clang::CXXRewrittenBinaryOperator>(&core)) {
    operands = {rewritten->getLHS(), rewritten->getRHS()};
  } else if (const auto* fold = dyn_cast<clang::CXXFoldExpr>(&core)) {
    operands = {fold->getLHS(), fold->getRHS()};
  } else if (const auto* elvis = dyn_cast<clang::BinaryConditionalOperator>(&core)) {
    operands = {elvis->getCommon(), elvis->getFalseExpr()};
  } else if (const auto* allocation = dyn_cast<clang::CXXNewExpr>(&core)) {
    llvm::append_range(operands, allocation->placement_arguments());
    operands.push_back(allocation->getArraySize().value_or(nullptr));
    if (const clang::Expr* init = allocation->getInitializer()) {
      const clang::Expr& inner = strip_implicit_nodes(*init);
      const bool own = is_argument_list(inner) || isa<clang::InitListExpr>(inner) ||
                       inner.getStmtClass() == clang::Stmt::CXXConstructExprClass;
      llvm::append_range(operands, own ? all_operands(inner) : Exprs{init});
    }
  } else {
    for (const clang::Stmt* child : core.children())
      operands.push_back(dyn_cast_or_null<clang::Expr>(child));
  }
  return operands;
}

const clang::Stmt* last_substatement(const clang::Stmt& statement) {
  if (const auto* branch = dyn_cast<clang::IfStmt>(&statement)) {
    return branch->getElse() != nullptr ? branch->getElse() : branch->getThen();
  }
  if (const auto* loop = dyn_cast<clang::WhileStmt>(&statement)) return loop->getBody();
  if (const auto* loop = dyn_cast<clang::ForStmt>(&statement)) return loop->getBody();
  if (const auto* loop = dyn_cast<clang::CXXForRangeStmt>(&statement)) return loop->getBody();
  if (const auto* choice = dyn_cast<clang::SwitchStmt>(&statement)) return choice->getBody();
  if (const auto* label = dyn_cast<clang::SwitchCase>(&statement)) return label->getSubStmt();
  if (const auto* label = dyn_cast<clang::LabelStmt>(&statement)) return label->getSubStmt();
  if (const auto* marked = dyn_cast<clang::AttributedStmt>(&statement)) return marked->getSubStmt();
  const auto* directive = dyn_cast<clang::OMPExecutableDirective>(&statement);
  if (directive != nullptr && !directive->isStandaloneDirective()) return directive->getRawStmt();
  return nullptr;
}

}  // namespace

const clang::Expr& strip_implicit_nodes(const clang::Expr& outer, Exprs* wrappers) {
  const clang::Expr* node = &outer;
  while (const clang::Expr* inner = wrapped_by(*node)) {
    if (wrappers != nullptr) wrappers->push_back(node);
    node = inner;
  }
  return *node;
}

clang::SourceRange written_range(const clang::Expr& core) {
  if (core.getStmtClass() == clang::Stmt::CXXConstructExprClass) {
    return cast<clang::CXXConstructExpr>(core).getParenOrBraceRange();
  }
  if (const auto* list = dyn_cast<clang::InitListExpr>(&core);
      list != nullptr && list->getSyntacticForm() != nullptr) {
    return list->getSyntacticForm()->getSourceRange();
  }
  return core.getSourceRange();
}

Exprs written_operands(const clang::Expr& core) {
  Exprs operands = all_operands(core);
  llvm::erase_if(operands, [](const clang::Expr* operand) {
    if (operand == nullptr) return true;
    const clang::Expr& inner = strip_implicit_nodes(*operand);
    return inner.isImplicitCXXThis() || written_range(inner).isInvalid() ||
           isa<clang::CXXDefaultArgExpr, clang::CXXDefaultInitExpr, clang::ImplicitValueInitExpr>(
               inner);
  });
  return operands;
}

const clang::CXXConstructExpr* find_construction(const clang::Expr& core) {
  return dyn_cast<clang::CXXConstructExpr>(get_initializer(core));
}

const clang::CXXConstructExpr* find_constructor_call(const clang::Expr& core) {
  const auto* allocation = dyn_cast<clang::CXXNewExpr>(&core);
  return allocation != nullptr ? allocation->getConstructExpr() : find_construction(core);
}

const clang::InitListExpr* find_init_list(const clang::Expr& core) {
  return dyn_cast<clang::InitListExpr>(get_initializer(core));
}

const clang::Expr* get_aggregate_initializer(const clang::Expr& core) {
  const clang::Expr* initializer = get_initializer(core);
  return isa<clang::InitListExpr, clang::CXXParenListInitExpr>(initializer) ? initializer : nullptr;
}

const clang::MaterializeTemporaryExpr* find_list_array(const clang::Expr& core) {
  const clang::CXXConstructExpr* construct = find_construction(core);
  const auto* named = dyn_cast<clang::CXXFunctionalCastExpr>(&core);
  Exprs wrappers;
  if (construct != nullptr && construct->isStdInitListInitialization()) {
    strip_implicit_nodes(*construct->getArg(0), &wrappers);
  } else if (named != nullptr && named->isListInitialization() &&
             isa<clang::CXXStdInitializerListExpr>(named->getSubExpr()->IgnoreImplicit())) {
    strip_implicit_nodes(*named->getSubExpr(), &wrappers);
  }
  for (const clang::Expr* wrapper : llvm::reverse(wrappers)) {
    if (const auto* array = dyn_cast<clang::MaterializeTemporaryExpr>(wrapper)) return array;
  }
  return nullptr;
}

bool is_initializer_list(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && record->isInStdNamespace() && record->getName() == "initializer_list";
}

Exprs default_arguments(const clang::Expr& core) {
  const clang::Expr* call =
      find_constructor_call(core) != nullptr ? find_constructor_call(core) : &core;
  Exprs defaults;
  if (!isa<clang::CallExpr, clang::CXXConstructExpr>(call)) return defaults;
  for (const clang::Stmt* child : call->children()) {
    if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(child))
      defaults.push_back(argument->getExpr());
  }
  return defaults;
}

bool is_elided(const clang::InitListExpr& nested) {
  return nested.getSyntacticForm() == nullptr && !nested.getType()->isVoidType() &&
         !nested.getType()->isDependentType();
}

bool is_argument_list(const clang::Expr& core) {
  if (core.getStmtClass() == clang::Stmt::CXXConstructExprClass) {
    return !cast<clang::CXXConstructExpr>(core).isListInitialization();
  }
  return isa<clang::ParenListExpr, clang::CXXParenListInitExpr>(core);
}

const clang::Expr* strip_initializer_brackets(const clang::Expr* initializer) {
  if (initializer == nullptr) return nullptr;
  const clang::Expr& core = strip_implicit_nodes(*initializer);
  const Exprs operands = written_operands(core);
  const bool has_brackets = is_argument_list(core) || isa<clang::InitListExpr>(core) ||
                            core.getStmtClass() == clang::Stmt::CXXConstructExprClass;
  return has_brackets && operands.size() == 1 ? operands[0] : initializer;
}

const clang::VarDecl* named_variable(const clang::Expr& outer) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(strip_implicit_nodes(outer).IgnoreParens());
  return name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
}

std::array<const clang::Expr*, 5> get_range_loop_calls(const clang::CXXForRangeStmt& loop) {
  const auto get_initializer = [](const clang::DeclStmt* statement) {
    return cast<clang::VarDecl>(statement->getSingleDecl())->getInit();
  };
  return {get_initializer(loop.getBeginStmt()), get_initializer(loop.getEndStmt()), loop.getCond(),
          loop.getInc(), loop.getLoopVariable()->getInit()};
}

bool has_declared_referent(const clang::ParmVarDecl* parameter) {
  const clang::QualType type = parameter->getType();
  if (!isa<clang::ReferenceType>(type) || type->isInstantiationDependentType()) return false;
  const clang::QualType referent = type->getPointeeType();
  const auto is_pack = [](const clang::ParmVarDecl* each) { return each->isParameterPack(); };
  const auto* function = cast<clang::FunctionDecl>(parameter->getDeclContext());
  return (type->isRValueReferenceType() || referent.isConstQualified()) &&
         (referent->isRecordType() || referent->isArithmeticType()) &&
         !isa<clang::DecltypeType>(referent) &&
         llvm::none_of(function->parameters().take_front(parameter->getFunctionScopeIndex()),
                       is_pack);
}

TokenIndex statement_end(const Tokens& tokens, const clang::Stmt& statement) {
  if (const clang::Stmt* last = last_substatement(statement)) return statement_end(tokens, *last);
  TokenIndex last = tokens.index(statement.getEndLoc());
  if (isa<clang::CompoundStmt, clang::CXXTryStmt>(statement)) return last + 1;
  // A label at the end of a block stands on an empty statement that has no token of its own.
  if (isa<clang::NullStmt>(statement)) return last + 1;
  // Clang gives a wrong end, or none, to an alias declaration that is an init-statement.
  if (last == no_token || tokens.is(tokens.index(statement.getBeginLoc()), tok::kw_using))
    last = tokens.index(statement.getBeginLoc());
  while (last < tokens.size() && !tokens.is(last, tok::semi, tok::annot_pragma_openmp_end))
    last = tokens.skip(last);
  return last + 1;
}

}  // namespace fermata
