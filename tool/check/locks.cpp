// A function may resume on another thread, so a lock on a standard mutex and an object that is
// marked [[fermata::no_suspend]] must not be alive across a suspension point.
#include "check/check.h"
#include "check/control_flow.h"
#include "check/library.h"
#include "diagnostics/table.h"
#include "frontend/attributes.h"
#include "frontend/walk.h"

namespace fermata {
namespace {

bool is_standard_class(const clang::CXXRecordDecl* record, Names names) {
  return is_in_standard_library(record) && has_name(record, names);
}

bool names_standard_mutex(const clang::TemplateArgument& argument) {
  if (argument.getKind() == clang::TemplateArgument::Pack) {
    return llvm::any_of(argument.pack_elements(), names_standard_mutex);
  }
  return argument.getKind() == clang::TemplateArgument::Type &&
         is_standard_mutex(argument.getAsType()->getAsCXXRecordDecl());
}

bool is_thread_affine(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition()) return false;
  record = record->getDefinition();
  if (has_attribute(*record, AttributeKind::no_suspend)) return true;
  if (is_standard_class(record, {"lock_guard", "unique_lock", "scoped_lock", "shared_lock"})) {
    const auto& guard = cast<clang::ClassTemplateSpecializationDecl>(*record);
    return llvm::any_of(guard.getTemplateArgs().asArray(), names_standard_mutex);
  }
  return llvm::any_of(record->bases(),
                      [](const auto& base) { return is_thread_affine(base.getType()); }) ||
         llvm::any_of(record->fields(),
                      [](const auto* field) { return is_thread_affine(field->getType()); });
}

bool is_unlockable(clang::QualType type) {
  return is_standard_class(type->getAsCXXRecordDecl(), {"unique_lock", "shared_lock"});
}

// Proves that a std::unique_lock or std::shared_lock owns no mutex.
class LockState {
 public:
  LockState(const clang::VarDecl& lock, const clang::Stmt& body) : lock_(lock) {
    // A pointer, a reference or a closure could lock it anywhere.
    llvm::DenseSet<const clang::Expr*> call_operands;
    for_each_evaluated(&body, [&](const clang::Stmt& statement) {
      const auto* call = dyn_cast<clang::CallExpr>(&statement);
      if (call != nullptr &&
          (call->isCallToStdMove() || !can_borrow(call->getCallReturnType(lock.getASTContext())) ||
           CallOperands(*call).object != nullptr)) {
        for (const clang::Expr* operand : get_operands(*call))
          call_operands.insert(operand->IgnoreParenImpCasts());
      }
      const auto* name = dyn_cast<clang::DeclRefExpr>(&statement);
      has_alias_ =
          has_alias_ || (name != nullptr && is_lock(name) && !call_operands.contains(name));
      return true;
    });
  }

  [[nodiscard]] bool is_unlocked_at(const clang::Expr& point,
                                    const ControlFlow& control_flow) const {
    if (has_alias_ ||
        llvm::any_of(get_operands(point), [this](const auto* each) { return is_lock(each); }))
      return false;
    bool may_be_locked = false;
    const bool reaches_entry = control_flow.search_backward(
        point,
        [&](const clang::Stmt& statement) {
          const std::optional<bool> locks = classify_statement(statement);
          may_be_locked = may_be_locked || locks.value_or(false);
          return locks.has_value();
        },
        [this](const clang::Expr& condition, bool result) {
          return implies_unlocked(condition, result);
        });
    return !may_be_locked && !reaches_entry;
  }

 private:
  static std::vector<const clang::Expr*> get_operands(const clang::Expr& expression) {
    if (!isa<clang::CallExpr>(expression)) return get_arguments(expression);
    const CallOperands call(cast<clang::CallExpr>(expression));
    std::vector<const clang::Expr*> operands = call.arguments;
    if (call.object != nullptr) operands.push_back(call.object);
    return operands;
  }

  [[nodiscard]] bool is_lock(const clang::Expr* expression) const {
    const auto* name = dyn_cast_or_null<clang::DeclRefExpr>(
        expression != nullptr ? expression->IgnoreParenImpCasts() : nullptr);
    return name != nullptr && name->getDecl() == &lock_;
  }

  // Whether the lock may own a mutex after `statement`; nothing if that does not change it.
  [[nodiscard]] std::optional<bool> classify_statement(const clang::Stmt& statement) const {
    if (const auto* declaration = dyn_cast<clang::DeclStmt>(&statement)) {
      if (!llvm::is_contained(declaration->decls(), &lock_)) return std::nullopt;
      const auto* construction =
          dyn_cast<clang::CXXConstructExpr>(lock_.getInit()->IgnoreCasts()->IgnoreImplicit());
      if (construction == nullptr) return true;
      const unsigned count = construction->getNumArgs();
      return count != 0 &&
             !is_standard_class(construction->getArg(count - 1)->getType()->getAsCXXRecordDecl(),
                                {"defer_lock_t"});
    }
    if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&statement)) {
      const bool is_move = is_unlockable(construction->getType()) &&
                           construction->getConstructor()->isMoveConstructor();
      const auto* source = is_move ? dyn_cast<clang::CallExpr>(construction->getArg(0)) : nullptr;
      if (source != nullptr && source->isCallToStdMove() && is_lock(source->getArg(0)))
        return false;
    }
    const auto* expression = dyn_cast<clang::CallExpr>(&statement);
    if (expression == nullptr) return std::nullopt;
    const CallOperands call(*expression);
    if (is_lock(call.object)) {
      if (has_name(call.callee, {"unlock"})) return false;
      if (!call.object->getType().isConstQualified()) return true;
    }
    if (llvm::any_of(call.arguments, [this](const auto* each) { return is_lock(each); }))
      return true;
    return std::nullopt;
  }

  // As in `while (!lock.try_lock())` and `if (lock.owns_lock())`.
  [[nodiscard]] bool implies_unlocked(const clang::Expr& condition, bool result) const {
    const clang::Expr* const inner = condition.IgnoreParenImpCasts();
    if (const auto* unary = dyn_cast<clang::UnaryOperator>(inner)) {
      return unary->getOpcode() == clang::UO_LNot &&
             implies_unlocked(*unary->getSubExpr(), !result);
    }
    const auto* call = dyn_cast<clang::CXXMemberCallExpr>(inner);
    return !result && call != nullptr && call->getType()->isBooleanType() &&
           is_lock(call->getImplicitObjectArgument());
  }

  const clang::VarDecl& lock_;
  bool has_alias_ = false;
};

class LockChecker {
 public:
  LockChecker(const clang::FunctionDecl& function, const SuspendAnalysis& analysis,
              Reporter& reporter)
      : function_(function), reporter_(reporter) {
    for (const CallSite* site : analysis.calls_from(function))
      suspension_points_.insert(site->call);
    for (const clang::ParmVarDecl* parameter : function.parameters()) declare(parameter);
  }

  void check() { visit(function_.getBody(), nullptr); }

 private:
  struct Object {
    const clang::VarDecl* variable;
    clang::QualType type;  // the variable's, or that of a temporary which it extends
  };

  // `full_expression` is null outside an expression.
  void visit(const clang::Stmt* statement, const clang::Expr* full_expression) {
    if (statement == nullptr || is_unevaluated(*statement)) return;
    if (const auto* declaration = dyn_cast<clang::DeclStmt>(statement)) {
      for (const clang::Decl* decl : declaration->decls()) {
        const auto* variable = dyn_cast<clang::VarDecl>(decl);
        if (variable != nullptr) visit(variable->getInit(), nullptr);
        declare(variable);
      }
      return;
    }
    if (full_expression == nullptr) full_expression = dyn_cast<clang::Expr>(statement);
    const std::size_t outer_count = objects_.size();
    if (const auto* handler = dyn_cast<clang::CXXCatchStmt>(statement))
      declare(handler->getExceptionDecl());
    if (const auto* lambda = dyn_cast<clang::LambdaExpr>(statement)) {
      for (const clang::Expr* capture : lambda->capture_inits()) visit(capture, full_expression);
    } else {
      for (const clang::Stmt* child : statement->children()) visit(child, full_expression);
    }
    if (suspension_points_.contains(statement)) {
      check_variables(cast<clang::Expr>(*statement));
      check_temporaries(cast<clang::Expr>(*statement), *full_expression);
    }
    if (!isa<clang::LabelStmt, clang::SwitchCase>(statement)) objects_.resize(outer_count);
  }

  void declare(const clang::VarDecl* variable) {
    if (variable == nullptr || !variable->hasLocalStorage()) return;
    if (is_thread_affine(variable->getType()))
      return objects_.push_back({variable, variable->getType()});
    if (isa<clang::ParmVarDecl>(variable)) return;
    for_each_evaluated(variable->getInit(), [&](const clang::Stmt& statement) {
      const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(&statement);
      if (temporary != nullptr && temporary->getExtendingDecl() == variable &&
          is_thread_affine(temporary->getType())) {
        objects_.push_back({variable, temporary->getType()});
      }
      return true;
    });
  }

  void check_variables(const clang::Expr& point) {
    for (const auto& [variable, type] : objects_) {
      const bool can_unlock = is_unlockable(variable->getType());
      if (can_unlock && lock_states_.try_emplace(variable, *variable, *function_.getBody())
                            .first->second.is_unlocked_at(point, get_control_flow())) {
        continue;
      }
      const int subject = variable->getIdentifier() != nullptr ? 0 : 1;
      report(variable->getLocation(), point,
             can_unlock ? Diagnostic(diag::err_lock_held_across_suspension, subject, variable, type)
                        : Diagnostic(diag::err_alive_across_suspension, subject, variable, type));
    }
  }

  // A by-value argument of `point` is the callee's parameter, and is checked there.
  void check_temporaries(const clang::Expr& point, const clang::Expr& full_expression) {
    llvm::DenseSet<const clang::Stmt*> operands;
    llvm::DenseSet<const clang::Stmt*> temporaries;
    for_each_evaluated(&full_expression, [&](const clang::Stmt& statement) {
      operands.insert(&statement);
      const auto* value = dyn_cast<clang::Expr>(&statement);
      if (isa<clang::CallExpr, clang::CXXConstructExpr, clang::InitListExpr>(statement) &&
          value->isPRValue() && is_thread_affine(value->getType())) {
        temporaries.insert(value);
      }
      return true;
    });
    for (const clang::Expr* argument : get_arguments(point)) {
      if (argument->isPRValue()) temporaries.erase(argument->IgnoreCasts()->IgnoreImplicit());
    }
    if (temporaries.empty()) return;
    // The root is the first that the search meets of an earlier iteration of a loop.
    operands.erase(full_expression.IgnoreImplicit());
    get_control_flow().search_backward(point, [&](const clang::Stmt& statement) {
      if (!operands.contains(&statement)) return true;
      if (!temporaries.contains(&statement)) return false;
      report(statement.getBeginLoc(), point,
             Diagnostic(diag::err_alive_across_suspension, 2, "",
                        cast<clang::Expr>(statement).getType()));
      return true;
    });
  }

  void report(clang::SourceLocation location, const clang::Expr& point, const Diagnostic& error) {
    reporter_.report(location, error);
    reporter_.report(point.getExprLoc(), diag::note_suspension_point,
                     describe_function(*get_callee(point)));
  }

  const ControlFlow& get_control_flow() {
    return control_flow_ ? *control_flow_ : control_flow_.emplace(function_);
  }

  const clang::FunctionDecl& function_;
  Reporter& reporter_;
  llvm::DenseSet<const clang::Stmt*> suspension_points_;
  std::vector<Object> objects_;  // the thread-affine ones that are in scope
  std::map<const clang::VarDecl*, LockState> lock_states_;
  std::optional<ControlFlow> control_flow_;
};

}  // namespace

bool is_standard_mutex(const clang::CXXRecordDecl* record) {
  return is_standard_class(record, {"mutex", "recursive_mutex", "timed_mutex",
                                    "recursive_timed_mutex", "shared_mutex", "shared_timed_mutex"});
}

void check_locks(const ParsedUnit& unit, const SuspendAnalysis& analysis) {
  llvm::DenseSet<const clang::FunctionDecl*> checked;
  for (const CallSite& site : analysis.suspend_calls()) {
    if (site.context == EvaluationContext::body && analysis.suspends(*site.caller) &&
        checked.insert(site.caller).second) {
      LockChecker(*site.caller, analysis, unit.reporter).check();
    }
  }
}

}  // namespace fermata
