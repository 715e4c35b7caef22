#include "check/suspend_analysis.h"

#include <clang/AST/DeclFriend.h>

#include <llvm/Support/SaveAndRestore.h>

#include "check/check.h"
#include "frontend/attributes.h"
#include "frontend/llvm_versions.h"
#include "frontend/walk.h"

namespace fermata {
namespace {

bool is_instantiation(const clang::Decl& decl) {
  if (const auto* function = dyn_cast<clang::FunctionDecl>(&decl)) {
    return function->isTemplateInstantiation();
  }
  if (const auto* record = dyn_cast<clang::CXXRecordDecl>(&decl)) {
    return clang::isTemplateInstantiation(record->getTemplateSpecializationKind());
  }
  const auto* variable = dyn_cast<clang::VarDecl>(&decl);
  return variable != nullptr &&
         clang::isTemplateInstantiation(variable->getTemplateSpecializationKind());
}

// The same for a parameter in all redeclarations and instantiations of its function.
clang::SourceLocation get_parameter_key(const clang::ParmVarDecl& parameter) {
  const auto* function = dyn_cast<clang::FunctionDecl>(parameter.getDeclContext());
  if (function == nullptr || is_lambda(function)) return parameter.getLocation();
  const auto find_index = [&](const clang::FunctionDecl& declaration) {
    return llvm::find_if(declaration.parameters(),
                         [&](const clang::ParmVarDecl* each) {
                           return each->getLocation() == parameter.getLocation();
                         }) -
           declaration.param_begin();
  };
  const clang::FunctionDecl& first = get_first_written_declaration(*function);
  // An instantiation has one parameter for each element of a pack.
  auto index = static_cast<unsigned>(parameter.getFunctionScopeIndex());
  for (const clang::FunctionDecl* declaration : first.redecls()) {
    if (const auto found = find_index(*declaration); found < declaration->getNumParams())
      index = static_cast<unsigned>(found);
  }
  return index < first.getNumParams() ? first.getParamDecl(index)->getLocation()
                                      : parameter.getLocation();
}

const clang::Expr* callee_name(const clang::CallExpr& call) {
  return call.getCallee()->IgnoreParenImpCasts();
}

}  // namespace

class SuspendAnalysis::Visitor : public AstVisitor {
  using Base = AstVisitor;

 public:
  explicit Visitor(SuspendAnalysis& analysis) : analysis_(analysis) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
    ShouldWalkTypesOfTypeLocs = false;
  }

  bool TraverseDecl(const clang::Decl* decl) override {
    if (decl == nullptr) return true;
    const llvm::SaveAndRestore outer(state_);
    state_.instantiated = state_.instantiated || is_instantiation(*decl);
    if (const auto* function = dyn_cast<clang::FunctionDecl>(decl)) {
      if (!enter(*function)) return true;
    } else if (isa<clang::ParmVarDecl>(decl)) {
      move_to(EvaluationContext::default_argument);
    } else if (isa<clang::FieldDecl>(decl)) {
      move_to(EvaluationContext::member_initializer);
    } else if (const auto* variable = dyn_cast<clang::VarDecl>(decl)) {
      if (!variable->hasLocalStorage()) move_to(EvaluationContext::static_initializer);
    }
    for (const AttributeKind kind : {AttributeKind::no_suspend, AttributeKind::blocking}) {
      const clang::AnnotateAttr* mark = find_attribute(*decl, kind);
      if (mark != nullptr && !mark->isInherited() && !state_.instantiated)
        analysis_.marked_declarations_.push_back(decl);
    }
    return Base::TraverseDecl(decl);
  }

  bool TraverseStmt(const clang::Stmt* statement) override {
    // Default arguments and member initializers are seen where they are declared.
    if (statement == nullptr || isa<clang::CXXDefaultInitExpr>(statement)) return true;
    if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(statement)) {
      return TraverseDecl(argument->getParam());
    }
    const llvm::SaveAndRestore outer(state_);
    if (const clang::Expr* selected = get_selected_operand(*statement)) {
      TraverseStmt(selected);
      move_to(EvaluationContext::unevaluated);
    }
    if (is_unevaluated(*statement)) move_to(EvaluationContext::unevaluated);
    return Base::TraverseStmt(statement);
  }

  bool TraverseTypeLoc(clang::TypeLoc type, bool with_qualifier) override {
    const llvm::SaveAndRestore outer(state_);
    const clang::TypeLoc plain = type.isNull() ? type : type.getUnqualifiedLoc();
    if (plain.getAs<clang::DecltypeTypeLoc>() || plain.getAs<clang::TypeOfExprTypeLoc>()) {
      move_to(EvaluationContext::unevaluated);
    }
    return Base::TraverseTypeLoc(type, with_qualifier);
  }

  // The operand of an attribute, such as `assume`, is never evaluated.
  bool TraverseAttr(const clang::Attr* /*attribute*/) override { return true; }

  // Types hold copies of expressions that were seen with their TypeLoc.
  bool TraverseType(clang::QualType /*type*/, bool /*with_qualifier*/) override { return true; }

  // One form only: both would take exponential time on nested lists.
  bool TraverseInitListExpr(const clang::InitListExpr* list) override {
    for (const clang::Stmt* element : list->children()) TraverseStmt(element);
    TraverseStmt(list->getArrayFiller());
    return true;
  }

  bool TraverseLambdaExpr(const clang::LambdaExpr* lambda) override {
    if (!seen_lambdas_.insert(lambda).second) return true;
    if (const clang::CXXRecordDecl& closure = *lambda->getLambdaClass();
        !closure.isDependentContext())
      analysis_.lambda_instantiations_[closure.getLocation()].push_back(lambda);
    if (!state_.instantiated && written_lambdas_.insert(lambda->getBeginLoc()).second) {
      analysis_.functions_.push_back({lambda->getCallOperator(), lambda});
    }
    for (const clang::Expr* capture : lambda->capture_inits()) TraverseStmt(capture);
    if (const clang::FunctionTemplateDecl* generic = lambda->getDependentCallOperator()) {
      return TraverseDecl(generic);
    }
    return TraverseDecl(lambda->getCallOperator());
  }

  bool VisitCXXRecordDecl(const clang::CXXRecordDecl* record) override {
    if (!record->isThisDeclarationADefinition()) return true;
    for (const clang::CXXBaseSpecifier& base : record->bases()) {
      const clang::CXXRecordDecl* closure = base.getType()->getAsCXXRecordDecl();
      // The library inherits only to save space, as in std::tuple.
      if (closure != nullptr && closure->isLambda() && !record->isInStdNamespace()) {
        analysis_.inherited_closures_.insert(closure->getLocation());
      }
    }
    return true;
  }

  bool VisitFriendDecl(const clang::FriendDecl* declaration) override {
    if (const auto* function = dyn_cast_or_null<clang::FunctionDecl>(declaration->getFriendDecl()))
      analysis_.friend_locations_[function->getCanonicalDecl()].push_back(
          declaration->getLocation());
    return true;
  }

  bool VisitUsingDecl(const clang::UsingDecl* declaration) override {
    analysis_.using_declarations_.push_back(declaration);
    return true;
  }

  bool VisitNamedDecl(const clang::NamedDecl* decl) override {
    const clang::IdentifierInfo* name = decl->getIdentifier();
    if (name != nullptr && (name->isStr("std") || name->isStr("fermata")) &&
        !isa<clang::ValueDecl>(decl) &&
        !decl->getDeclContext()->getRedeclContext()->isTranslationUnit()) {
      analysis_.hides_namespaces_ = true;
    }
    return true;
  }

  bool VisitCallExpr(const clang::CallExpr* call) override {
    const clang::FunctionDecl* callee = call->getDirectCallee();
    if (callee == nullptr) return true;
    called_name_ = callee_name(*call);
    const auto* member = dyn_cast<clang::MemberExpr>(called_name_);
    if (is_lambda(callee) && ((member != nullptr && member->hasExplicitTemplateArgs()) ||
                              !llvm::all_of(call->arguments(), can_be_forwarded))) {
      analysis_.unforwardable_closures_.insert(
          cast<clang::CXXMethodDecl>(callee)->getParent()->getLocation());
    }
    if (state_.dependent || state_.context == EvaluationContext::unevaluated) {
      return true;
    }
    add_call(*call, state_.context);
    if (state_.context != EvaluationContext::exempt && isa<clang::CXXConversionDecl>(callee) &&
        cast<clang::CXXMethodDecl>(callee)->getParent()->isLambda()) {
      analysis_.references_.push_back({call, callee});
    }
    return true;
  }

  bool VisitDeclRefExpr(const clang::DeclRefExpr* name) override {
    analysis_.add_wrapped_name(*name, state_.instantiated);
    return note_name(*name, name->getDecl());
  }
  bool VisitMemberExpr(const clang::MemberExpr* name) override {
    return note_name(*name, name->getMemberDecl());
  }
  bool VisitCXXConstructExpr(const clang::CXXConstructExpr* construct) override {
    if (state_.context != EvaluationContext::unevaluated)
      analysis_.add_wrapped_names(*construct, state_.instantiated);
    return add_construction(*construct);
  }

  bool VisitCXXInheritedCtorInitExpr(const clang::CXXInheritedCtorInitExpr* construct) override {
    return add_construction(*construct);
  }

  bool TraverseConstructorInitializer(const clang::CXXCtorInitializer* initializer) override {
    const llvm::SaveAndRestore outer(state_);
    move_to(EvaluationContext::constructor_initializer);
    return Base::TraverseConstructorInitializer(initializer);
  }

 private:
  struct State {
    const clang::FunctionDecl* function = nullptr;
    EvaluationContext context = EvaluationContext::static_initializer;
    bool instantiated = false;
    bool dependent = false;
  };

  void move_to(EvaluationContext context) {
    if (state_.context != EvaluationContext::exempt) state_.context = context;
  }

  void add_call(const clang::Expr& call, EvaluationContext context) {
    const clang::FunctionDecl* callee = get_callee(call);
    const bool is_declared = is_declared_suspend(*callee);
    if (!is_declared && !is_lambda(callee) && !callee->isTemplateInstantiation()) return;
    // An instantiation's body belongs to its definition, which may be another declaration.
    const clang::FunctionDecl* definition = is_declared ? nullptr : callee->getDefinition();
    analysis_.calls_.push_back(
        {&call, definition != nullptr ? definition : callee, state_.function, context});
  }

  // The runtime has lowered branches for calls, and none for constructions.
  bool add_construction(const clang::Expr& construction) {
    called_name_ = &construction;
    if (!state_.dependent && state_.context != EvaluationContext::unevaluated)
      add_call(construction, state_.context == EvaluationContext::exempt ? EvaluationContext::body
                                                                         : state_.context);
    return note_name(construction, get_callee(construction));
  }

  bool enter(const clang::FunctionDecl& function) {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
    if (method != nullptr && method->getParent()->isLambda() && !is_lambda(method)) return false;
    state_.function = &function;
    state_.dependent = function.isDependentContext();
    move_to(has_attribute(function, AttributeKind::calls_plain) ? EvaluationContext::exempt
                                                                : EvaluationContext::body);

    const bool declared = is_declared_suspend(function);
    if (declared && method == nullptr)
      analysis_.free_function_names_.insert(function.getDeclName());
    if (!state_.instantiated && !is_lambda(&function) && !function.isImplicit() &&
        (declared || state_.dependent)) {
      analysis_.functions_.push_back({&function, nullptr});
    }
    if (state_.dependent) return true;
    if (declared || is_lambda(&function)) analysis_.candidates_.push_back(&function);
    const clang::TemplateSpecializationKind kind = function.getTemplateSpecializationKind();
    if (kind == clang::TSK_ExplicitInstantiationDeclaration ||
        kind == clang::TSK_ExplicitInstantiationDefinition) {
      analysis_.explicit_instantiations_.push_back(&function);
    }
    if (method != nullptr && method->getPrimaryTemplate() == nullptr && !is_lambda(method) &&
        state_.instantiated) {
      analysis_.virtual_instantiations_[get_first_written_declaration(function).getLocation()]
          .push_back(method);
    }
    if ((declared || is_lambda(&function)) && function.doesThisDeclarationHaveABody()) {
      auto& instantiations = analysis_.instantiations_by_body_[function.getBody()->getBeginLoc()];
      if (seen_bodies_.insert(&function).second) instantiations.push_back(&function);
    }
    return true;
  }

  bool note_name(const clang::Expr& name, const clang::Decl* decl) {
    const auto* function = dyn_cast<clang::FunctionDecl>(decl);
    if (function == nullptr) return true;
    if (function->isTemplateInstantiation() && !state_.dependent && function != state_.function) {
      analysis_.first_uses_.try_emplace(function->getCanonicalDecl(), state_.function,
                                        name.getExprLoc());
    }
    if (&name != called_name_ && !state_.dependent &&
        state_.context != EvaluationContext::unevaluated && function->isTemplateInstantiation()) {
      analysis_.addressed_instantiations_.insert(function->getCanonicalDecl());
    }
    if (&name != called_name_ && state_.context != EvaluationContext::exempt &&
        (is_lambda(function) || is_declared_suspend(*function))) {
      analysis_.references_.push_back(
          {&name, function, state_.context == EvaluationContext::unevaluated});
    }
    return true;
  }

  SuspendAnalysis& analysis_;
  State state_;
  const clang::Expr* called_name_ = nullptr;  // a callee is visited right after its call
  llvm::DenseSet<const clang::Expr*> seen_lambdas_;
  llvm::DenseSet<clang::SourceLocation> written_lambdas_;
  llvm::DenseSet<const clang::FunctionDecl*> seen_bodies_;
};

SuspendAnalysis::SuspendAnalysis(const clang::ASTContext& context) {
  Visitor(*this).TraverseAST(context);
  infer_suspend_functions();
  select_copied_instantiations();
  find_in_place_parameters();
  find_plain_lambda_calls();
  llvm::erase_if(calls_, [this](const CallSite& site) { return !suspends(*site.callee); });
  for (const CallSite& site : calls_) {
    if (site.context == EvaluationContext::body) calls_by_caller_[site.caller].push_back(&site);
  }
  remove_unwrappable_names();
  llvm::erase_if(references_, [this](const FunctionReference& reference) {
    const auto* name = dyn_cast<clang::DeclRefExpr>(reference.name);
    if (name != nullptr && wrapped_names_.contains(name->getLocation())) return true;
    const auto* method = dyn_cast<clang::CXXMethodDecl>(reference.function);
    if (method == nullptr || !method->getParent()->isLambda()) return reference.is_unevaluated;
    const clang::CXXRecordDecl& closure = *method->getParent();
    const bool keeps_signature = !has_forwarding_wrapper(closure) && !has_overloaded_call(closure);
    return !lambda_ever_suspends(closure) || (reference.is_unevaluated && keeps_signature);
  });
  for (WrittenFunction& written : functions_) {
    written.is_inferred = written.lambda == nullptr &&
                          inferred_templates_.contains(written.decl->getFirstDecl()->getLocation());
  }
  llvm::erase_if(functions_, [this](const WrittenFunction& written) {
    return !written.is_inferred && !must_lower(written);
  });
}

bool SuspendAnalysis::must_pass_in_place(const clang::ParmVarDecl& parameter,
                                         const clang::FunctionDecl& function) const {
  const clang::QualType type = parameter.getType();
  if (type->isReferenceType()) return false;

  // A plain instantiation has none of the liberties of a suspend function.
  const bool is_plain_copy = !is_lambda(&function) && !suspends(function);
  return classify_move_constructor(type.getUnqualifiedType()) == MoveConstructibility::copies ||
         (is_plain_copy && !type.isTriviallyCopyableType(function.getASTContext()));
}

void SuspendAnalysis::find_in_place_parameters() {
  for (const clang::FunctionDecl* function : candidates_) {
    if (!is_called_lowered(*function) || has_attribute(*function, AttributeKind::lowered)) continue;
    for (const clang::ParmVarDecl* parameter : function->parameters()) {
      if (must_pass_in_place(*parameter, *function))
        in_place_parameters_.insert(get_parameter_key(*parameter));
    }
  }
}

void SuspendAnalysis::find_plain_lambda_calls() {
  llvm::DenseSet<clang::SourceLocation> lowered_calls;
  for (const CallSite& site : calls_) {
    if (suspends(*site.callee)) lowered_calls.insert(get_call_location(*site.call));
  }
  llvm::copy_if(calls_, std::back_inserter(plain_lambda_calls_), [&](const CallSite& site) {
    return is_lambda(site.callee) && site.context != EvaluationContext::exempt &&
           !lowered_calls.contains(get_call_location(*site.call)) &&
           lambda_ever_suspends(*cast<clang::CXXMethodDecl>(site.callee)->getParent());
  });
  const auto get_closure = [](const CallSite& site) -> const clang::CXXRecordDecl& {
    return *cast<clang::CXXMethodDecl>(site.callee)->getParent();
  };
  for (const CallSite& site : plain_lambda_calls_) {
    const clang::CXXRecordDecl& closure = get_closure(site);
    if (classify_move_constructor(site.callee->getReturnType().getUnqualifiedType()) !=
            MoveConstructibility::moves &&
        can_copy_lambda(closure))
      unmodified_closures_.insert(closure.getLocation());
  }
  llvm::erase_if(plain_lambda_calls_,
                 [&](const CallSite& site) { return keeps_original_lambda(get_closure(site)); });
}

// Two closures can stand for one if they have no state, and no names that the linker sees.
bool SuspendAnalysis::can_copy_lambda(const clang::CXXRecordDecl& closure) const {
  bool has_identity = false;
  Walk walk;
  walk.on_declaration = [&](const clang::Decl& decl) {
    has_identity = has_identity || has_static_state(&decl) || isa<clang::TagDecl>(decl);
    return true;
  };
  walk.on_statement = [&](const clang::Stmt& node) {
    has_identity = has_identity || isa<clang::LambdaExpr>(node);
    return true;
  };
  walk.over(closure.getLambdaCallOperator()->getBody());
  return !has_identity && closure.isGenericLambda() && closure.isCapturelessLambda() &&
         !has_overloaded_call(closure) && !is_shared_between_files(closure);
}

bool SuspendAnalysis::is_shared_between_files(const clang::CXXRecordDecl& closure) const {
  const clang::FunctionDecl& call_operator = *closure.getLambdaCallOperator();
  return (call_operator.isDependentContext() || call_operator.isTemplateInstantiation()) &&
         !closure.getASTContext().getSourceManager().isInMainFile(closure.getLocation()) &&
         llvm::any_of(get_lambda_instantiations(closure), [](const clang::LambdaExpr* lambda) {
           return lambda->getLambdaClass()->isExternallyVisible();
         });
}

bool SuspendAnalysis::must_lower(const WrittenFunction& function) const {
  if (function.lambda != nullptr) return lambda_ever_suspends(*function.lambda->getLambdaClass());
  if (has_attribute(*function.decl, AttributeKind::lowered)) return false;
  // A program that uses no flow must not get the runtime's flows inlined.
  if (is_in_runtime(function.decl) && function.decl->isTemplated() &&
      function.decl->doesThisDeclarationHaveABody() && instantiations(*function.decl).empty())
    return false;
  return is_declared_suspend(*function.decl) ||
         llvm::any_of(get_virtual_instantiations(*function.decl), [](const auto* instantiation) {
           return is_declared_suspend(*instantiation);
         });
}

bool SuspendAnalysis::is_declared_suspend(const clang::FunctionDecl& function) {
  const clang::FunctionDecl& latest = *function.getMostRecentDecl();
  if (has_attribute(latest, AttributeKind::suspend) ||
      has_attribute(latest, AttributeKind::lowered))
    return true;
  if (const clang::FunctionTemplateDecl* primary = function.getPrimaryTemplate()) {
    return is_declared_suspend(*primary->getTemplatedDecl());
  }
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(function.getCanonicalDecl())) {
    for (const clang::CXXMethodDecl* overridden : method->overridden_methods()) {
      if (is_declared_suspend(*overridden)) return true;
    }
  }
  const clang::FunctionDecl* pattern = function.getInstantiatedFromMemberFunction();
  return pattern != nullptr && is_declared_suspend(*pattern);
}

bool SuspendAnalysis::suspends(const clang::FunctionDecl& function) const {
  return is_declared_suspend(function) || inferred_functions_.contains(&function);
}

bool SuspendAnalysis::lambda_ever_suspends(const clang::CXXRecordDecl& closure) const {
  return suspend_closures_.contains(closure.getLocation()) ||
         is_declared_suspend(*closure.getLambdaCallOperator());
}

bool SuspendAnalysis::needs_exact_signature(const clang::CXXRecordDecl& closure) const {
  return has_forwarding_wrapper(closure) &&
         (inherited_closures_.contains(closure.getLocation()) ||
          unforwardable_closures_.contains(closure.getLocation()));
}

bool SuspendAnalysis::has_forwarding_wrapper(const clang::CXXRecordDecl& closure) const {
  const clang::CXXMethodDecl& call_operator = *closure.getLambdaCallOperator();
  return closure.isGenericLambda() ||
         llvm::any_of(call_operator.parameters(), [this](const clang::ParmVarDecl* parameter) {
           return parameter->hasDefaultArg() || is_passed_in_place(*parameter);
         });
}

bool SuspendAnalysis::is_passed_in_place(const clang::ParmVarDecl& parameter) const {
  // A member may point to a constructor's parameter, so that cannot move before the body runs.
  if (isa<clang::CXXConstructorDecl>(parameter.getDeclContext()))
    return !parameter.getType().getNonPackExpansionType()->isReferenceType();
  return !in_place_parameters_.empty() &&
         in_place_parameters_.contains(get_parameter_key(parameter));
}

const CallSite* SuspendAnalysis::reason(const clang::FunctionDecl& lambda) const {
  const auto found = inferred_functions_.find(&lambda);
  return found != inferred_functions_.end() ? &found->second : nullptr;
}

std::vector<const clang::FunctionDecl*> SuspendAnalysis::instantiations(
    const clang::FunctionDecl& written) const {
  if (!written.doesThisDeclarationHaveABody() || written.getBody() == nullptr) return {};
  return instantiations_by_body_.lookup(written.getBody()->getBeginLoc());
}

std::vector<const clang::CXXMethodDecl*> SuspendAnalysis::get_virtual_instantiations(
    const clang::FunctionDecl& written) const {
  return virtual_instantiations_.lookup(written.getCanonicalDecl()->getLocation());
}

std::pair<const clang::FunctionDecl*, clang::SourceLocation> SuspendAnalysis::first_use(
    const clang::FunctionDecl& instantiation) const {
  return first_uses_.lookup(instantiation.getCanonicalDecl());
}

}  // namespace fermata
