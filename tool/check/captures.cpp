// Code that runs later must not refer to a local object that is destroyed before it has run: the
// body of a job or of a detached coroutine, and a returned flow, sequence or Function.
//
// Awaiting a job is no exemption, because an exception or a cancellation skips the wait.
#include "check/borrows.h"
#include "check/check.h"
#include "check/detached.h"
#include "check/writes.h"
#include "diagnostics/table.h"
#include "frontend/llvm_versions.h"

namespace fermata {
namespace {

// The alternatives of diag::err_dangling_capture and diag::err_dangling_reference.
enum class Consumer : std::uint8_t { job, detached_coroutine, returned_value };

struct Launch {
  const clang::Expr* scope;
  const clang::Expr* body;
};

std::optional<Launch> match_launch(const CallOperands& call) {
  if (!is_in_runtime(call.callee) || call.arguments.empty()) return std::nullopt;
  if (call.object == nullptr) {
    if (!has_name(call.callee, {"produce"})) return std::nullopt;
    return Launch{call.arguments.front(), call.arguments.back()};
  }
  if (has_name(call.callee, {"launch_in"}) && !call.object->getType()->isPointerType()) {
    return Launch{call.arguments.front(), call.object->IgnoreParenImpCasts()};
  }
  if (!has_name(call.callee, {"launch", "async"})) return std::nullopt;
  return Launch{call.object, call.arguments.back()};
}

bool is_returned_callable(const clang::Stmt& statement) {
  const auto* exit = dyn_cast<clang::ReturnStmt>(&statement);
  const clang::Expr* const value = exit != nullptr ? exit->getRetValue() : nullptr;
  return value != nullptr && value->isPRValue() && stores_callables(value->getType()) &&
         is_in_runtime(value->getType()->getAsCXXRecordDecl());
}

// A scope outlives the objects of `function`, or only those declared after `variable`.
struct ScopeExtent {
  const clang::DeclContext* function = nullptr;  // null if the extent is not known
  const clang::VarDecl* variable = nullptr;
};

class CaptureChecker {
 public:
  CaptureChecker(const ParsedUnit& unit, const SuspendAnalysis& analysis,
                 const clang::FunctionDecl& outermost, FunctionIndex& index)
      : sources_(unit.context.getSourceManager()),
        reporter_(unit.reporter),
        analysis_(analysis),
        outermost_(outermost),
        index_(index),
        borrows_(index_) {}

  void check() {
    for (const clang::Stmt* statement : index_.get_statements()) {
      if (is_returned_callable(*statement)) check_return(cast<clang::ReturnStmt>(*statement));
      const auto* call = dyn_cast<clang::CallExpr>(statement);
      if (call == nullptr) continue;
      const CallOperands operands(*call);
      if (const std::optional<Launch> launch = match_launch(operands)) {
        check_launch(*call, *launch);
      } else if (starts_detached_coroutine(operands)) {
        check_detached(*call);
      }
    }
  }

 private:
  void check_launch(const clang::CallExpr& call, const Launch& launch) {
    const ScopeExtent extent = find_extent(*launch.scope);
    if (extent.function == nullptr || completes_in_launch(call, *launch.body)) return;
    for (const Borrow& borrow : find_borrows(*launch.body)) {
      if (!is_destroyed_within(extent, borrow)) continue;
      report(borrow, *launch.body, Consumer::job);
      if (borrow.temporary == nullptr && borrow.holder == nullptr &&
          borrow.variable->getIdentifier() != nullptr) {
        reporter_.report(borrow.variable->getLocation(), diag::note_declare_before_scope,
                         borrow.variable, extent.variable != nullptr, extent.variable);
      }
      reporter_.report(call.getExprLoc(), diag::note_use_coroutine_scope);
    }
  }

  void check_detached(const clang::CallExpr& call) {
    if (!may_outlive_start(CallOperands(call), analysis_)) return;
    const clang::FunctionDecl& caller = *index_.find_function(call);
    std::vector<std::pair<Borrow, const clang::Expr*>> borrows;
    llvm::DenseSet<const clang::Decl*> variables;
    for (const clang::Expr* argument : call.arguments()) {
      for (const Borrow& borrow : find_borrows(*argument)) {
        borrows.emplace_back(borrow, argument);
        variables.insert(borrow.variable);
      }
    }
    for (const auto& [borrow, argument] : borrows) {
      if (!is_local_to(caller, borrow) ||
          (borrow.variable != nullptr &&
           may_wait_within_lifetime(index_.get_control_flow(caller), call, *borrow.variable,
                                    variables))) {
        continue;
      }
      report(borrow, *argument, Consumer::detached_coroutine);
      reporter_.report(call.getExprLoc(), diag::note_coroutine_is_detached);
    }
  }

  void check_return(const clang::ReturnStmt& exit) {
    const clang::Expr& value = *exit.getRetValue();
    for (const Borrow& borrow : find_borrows(value)) {
      if (!is_local_to(*index_.find_function(exit), borrow)) continue;
      report(borrow, value, Consumer::returned_value);
      reporter_.report(exit.getReturnLoc(), diag::note_returned_here);
    }
  }

  Borrows find_borrows(const clang::Expr& value) {
    Borrows borrows = borrows_.find_referents(value);
    llvm::erase_if(borrows, [this](const Borrow& each) {
      return (each.variable != nullptr && !each.variable->hasLocalStorage()) ||
             borrows_.may_change_owner(each);
    });
    return borrows;
  }

  // An undispatched job that cannot suspend, and has no scope for children, ends inside `launch`.
  [[nodiscard]] bool completes_in_launch(const clang::CallExpr& call,
                                         const clang::Expr& body) const {
    const clang::CXXRecordDecl* const closure = body.getType()->getAsCXXRecordDecl();
    return closure != nullptr && closure->isLambda() && !analysis_.lambda_ever_suspends(*closure) &&
           closure->getLambdaCallOperator()->param_empty() &&
           llvm::any_of(call.arguments(), [](const clang::Expr* argument) {
             const auto* name = dyn_cast<clang::DeclRefExpr>(argument->IgnoreParenImpCasts());
             return name != nullptr && is_in_runtime(name->getDecl()) &&
                    has_name(name->getDecl(), {"undispatched"});
           });
  }

  [[nodiscard]] const clang::DeclContext* get_function(const Borrow& borrow) const {
    return borrow.variable != nullptr ? borrow.variable->getDeclContext()
                                      : index_.find_function(*borrow.temporary);
  }

  [[nodiscard]] bool is_local_to(const clang::FunctionDecl& function, const Borrow& borrow) const {
    return borrow.holder == nullptr && get_function(borrow) == &function;
  }

  // A scope that is owned by a smart pointer or a container may end at any time.
  ScopeExtent find_extent(const clang::Expr& scope) {
    const clang::Expr* const named = scope.IgnoreParenImpCasts();
    if (isa<clang::CXXThisExpr>(named)) return {&outermost_};
    if (const auto* member = dyn_cast<clang::MemberExpr>(named)) {
      const bool is_of_this = isa<clang::CXXThisExpr>(member->getBase()->IgnoreParenImpCasts());
      const bool is_indirect =
          member->isArrow() || member->getMemberDecl()->getType()->isReferenceType();
      if (member->getType()->isPointerType() || (is_indirect && !is_of_this)) return {};
      return find_extent(*member->getBase());
    }
    if (const auto* call = dyn_cast<clang::CXXMemberCallExpr>(named)) {
      if (!is_in_runtime(call->getMethodDecl()) || !has_name(call->getMethodDecl(), {"background"}))
        return {};
      return find_extent(*call->getImplicitObjectArgument());
    }
    if (const auto* unary = dyn_cast<clang::UnaryOperator>(named))
      return find_extent(*unary->getSubExpr());
    const auto* name = dyn_cast<clang::DeclRefExpr>(named);
    const auto* variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
    if (variable == nullptr) return {};
    const bool is_pointer = variable->getType()->isPointerType();
    if (!is_pointer && !variable->getType()->isReferenceType()) {
      return variable->hasLocalStorage() ? ScopeExtent{variable->getDeclContext(), variable}
                                         : ScopeExtent{&outermost_};
    }
    if (isa<clang::ParmVarDecl>(variable)) return {variable->getDeclContext()};
    if (!variable->hasLocalStorage()) return is_pointer ? ScopeExtent() : ScopeExtent{&outermost_};
    // The order test ends the recursion for a variable that is initialized with itself.
    const clang::Expr* const initializer = variable->getInit();
    if (initializer == nullptr || !(initializer->getEndLoc() < name->getLocation()) ||
        (is_pointer && is_assigned(*variable))) {
      return {};
    }
    return find_extent(*initializer);
  }

  [[nodiscard]] bool is_assigned(const clang::VarDecl& variable) const {
    return llvm::any_of(index_.get_statements(), [&](const clang::Stmt* statement) {
      return !isa<clang::DeclStmt>(statement) &&
             classify_write(*statement, variable, {}).replaces_contents;
    });
  }

  bool is_destroyed_within(const ScopeExtent& extent, const Borrow& borrow) {
    const auto is_within = [&](const clang::DeclContext* function, clang::SourceLocation location) {
      return extent.function->Encloses(function) &&
             (extent.variable == nullptr ||
              sources_.isBeforeInTranslationUnit(extent.variable->getLocation(), location));
    };
    if (borrow.holder == nullptr) {
      return get_function(borrow) != nullptr &&
             is_within(get_function(borrow), borrow.variable != nullptr
                                                 ? borrow.variable->getLocation()
                                                 : borrow.temporary->getExprLoc());
    }
    // A closure's copy lives as long as the closure: a job's body, or a local that is called here.
    const clang::CXXRecordDecl* const closure = borrow.holder->getLambdaClass();
    if (is_job_body(*closure)) return is_within(closure->getDeclContext(), closure->getLocation());
    return llvm::any_of(index_.find_calls(borrow.holder->getCallOperator()), [&](const auto* call) {
      const clang::Expr* const object = CallOperands(*call).object;
      return object != nullptr &&
             llvm::any_of(borrows_.find_storage(*object), [&](const Borrow& each) {
               return each.holder == nullptr && is_destroyed_within(extent, each);
             });
    });
  }

  [[nodiscard]] bool is_job_body(const clang::CXXRecordDecl& closure) const {
    return llvm::any_of(index_.get_statements(), [&](const clang::Stmt* statement) {
      const auto* call = dyn_cast<clang::CallExpr>(statement);
      const std::optional<Launch> launch =
          call != nullptr ? match_launch(CallOperands(*call)) : std::nullopt;
      return launch && launch->body->getType()->getAsCXXRecordDecl() == &closure;
    });
  }

  void report(const Borrow& borrow, const clang::Expr& value, Consumer consumer) {
    const clang::ValueDecl* const captured =
        borrow.capture != nullptr ? borrow.capture->getCapturedVar() : nullptr;
    const clang::SourceLocation location =
        captured != nullptr ? borrow.capture->getLocation() : value.getBeginLoc();
    // The variable of a structured binding has no name.
    const auto* name = dyn_cast<clang::DeclRefExpr>(borrow.use);
    const bool is_named = name != nullptr && name->getDecl()->getIdentifier() != nullptr;
    if (name != nullptr && name->getDecl() == captured &&
        borrow.capture->getCaptureKind() == clang::LCK_ByRef) {
      return reporter_.report(location, diag::err_dangling_capture, captured,
                              static_cast<int>(consumer));
    }
    const auto quote = [](const clang::NamedDecl& decl) {
      return "'" + decl.getNameAsString() + "'";
    };
    reporter_.report(location, diag::err_dangling_reference,
                     captured != nullptr ? "capture " + quote(*captured) : "this value",
                     is_named          ? quote(*name->getDecl())
                     : name != nullptr ? "a local object"
                                       : "a temporary",
                     static_cast<int>(consumer));
    reporter_.report(borrow.use->getBeginLoc(), diag::note_reference_created);
  }

  const clang::SourceManager& sources_;
  Reporter& reporter_;
  const SuspendAnalysis& analysis_;
  const clang::FunctionDecl& outermost_;
  FunctionIndex& index_;
  BorrowAnalysis borrows_;
};

// Checks each of the user's functions together with the lambdas in its body.
class FunctionVisitor : public AstVisitor {
 public:
  FunctionVisitor(const ParsedUnit& unit, const SuspendAnalysis& analysis)
      : unit_(unit), analysis_(analysis) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
    ShouldWalkTypesOfTypeLocs = false;
  }

  bool TraverseDecl(const clang::Decl* decl) override {
    if (decl == nullptr || is_in_runtime(decl) ||
        unit_.context.getSourceManager().isInSystemHeader(decl->getLocation()))
      return true;
    const auto* function = dyn_cast<clang::FunctionDecl>(decl);
    if (function != nullptr && function->doesThisDeclarationHaveABody() &&
        !function->isDependentContext() && !checked_.contains(function)) {
      FunctionIndex index(*function);
      CaptureChecker(unit_, analysis_, *function, index).check();
      for (const clang::Stmt* each : index.get_statements())
        checked_.insert(index.find_function(*each));
    }
    return AstVisitor::TraverseDecl(decl);
  }

 private:
  const ParsedUnit& unit_;
  const SuspendAnalysis& analysis_;
  llvm::DenseSet<const clang::FunctionDecl*> checked_;
};

}  // namespace

bool is_runtime_name(const clang::NamedDecl& decl, llvm::StringRef name) {
  const auto* space = dyn_cast<clang::NamespaceDecl>(decl.getDeclContext());
  return decl.getIdentifier() != nullptr && decl.getName() == name && space != nullptr &&
         space->getName() == "fermata" && space->getParent()->isTranslationUnit();
}

void check_captures(const ParsedUnit& unit, const SuspendAnalysis& analysis) {
  FunctionVisitor(unit, analysis).TraverseAST(unit.context);
}

}  // namespace fermata
