#include "check/borrows.h"

#include "check/writes.h"

namespace fermata {
namespace {

Borrows operator+(Borrows left, const Borrows& right) {
  for (const Borrow& borrow : right) {
    const auto is_same = [&](const Borrow& other) {
      return other.use == borrow.use && other.path == borrow.path &&
             other.capture == borrow.capture;
    };
    if (llvm::none_of(left, is_same)) left.push_back(borrow);
  }
  return left;
}

Borrows select_member(Borrows objects, const clang::FieldDecl* field) {
  for (Borrow& object : objects) object.path.push_back(field);
  return objects;
}

Borrows select_elements(Borrows owners, clang::QualType type) {
  if (type->isArrayType() || has_name(type->getAsCXXRecordDecl(), {"array", "optional"}))
    return owners;
  for (Borrow& owner : owners) owner.is_on_heap = true;
  return owners;
}

// Returns the operand that has the same value or designates the same object, if there is one.
const clang::Expr* find_transparent_operand(const clang::Expr& expression) {
  if (const auto* parentheses = dyn_cast<clang::ParenExpr>(&expression))
    return parentheses->getSubExpr();
  if (const auto* full = dyn_cast<clang::FullExpr>(&expression)) return full->getSubExpr();
  if (const auto* bound = dyn_cast<clang::CXXBindTemporaryExpr>(&expression))
    return bound->getSubExpr();
  if (const auto* opaque = dyn_cast<clang::OpaqueValueExpr>(&expression))
    return opaque->getSourceExpr();
  if (const auto* list = dyn_cast<clang::InitListExpr>(&expression)) {
    return list->isTransparent() ? list->getInit(0) : nullptr;
  }
  const auto* binary = dyn_cast<clang::BinaryOperator>(&expression);
  return binary != nullptr && binary->isCommaOp() ? binary->getRHS() : nullptr;
}

bool have_same_class(clang::QualType left, clang::QualType right) {
  return left->isRecordType() && left->getAsCXXRecordDecl() == right->getAsCXXRecordDecl();
}

// The builders and intermediate operators of flows and sequences keep all their operands.
bool builds_stream(const CallOperands& call, clang::QualType result) {
  if (!is_in_runtime(call.callee) || !stores_callables(result)) return false;
  if (call.object == nullptr) {
    return has_name(call.callee,
                    {"flow", "as_flow", "flow_of", "channel_flow", "callback_flow", "sequence"});
  }
  return stores_callables(call.object_type) && !call.callee->isOverloadedOperator() &&
         !has_name(call.callee, {"first", "fold", "value"});
}

// The field that a non-virtual getter such as `const T& get() const { return field_; }` returns.
const clang::FieldDecl* find_returned_field(const CallOperands& call) {
  const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(call.callee);
  if (method == nullptr || call.object == nullptr || method->isVirtual()) return nullptr;
  const auto* body = dyn_cast_or_null<clang::CompoundStmt>(method->getBody());
  const auto* exit = body != nullptr && body->size() == 1
                         ? dyn_cast<clang::ReturnStmt>(body->body_front())
                         : nullptr;
  const auto* member = exit != nullptr
                           ? dyn_cast<clang::MemberExpr>(exit->getRetValue()->IgnoreParenImpCasts())
                           : nullptr;
  if (member == nullptr || !isa<clang::CXXThisExpr>(member->getBase()->IgnoreParenImpCasts()))
    return nullptr;
  const auto* field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
  return field != nullptr && !field->getType()->isReferenceType() ? field : nullptr;
}

// The argument of `construction` that a member initializer stores, as in `value_(value)`.
const clang::Expr* find_stored_argument(const clang::CXXConstructExpr& construction,
                                        const clang::Expr& initializer) {
  const clang::Expr* value = initializer.IgnoreParenImpCasts();
  if (const auto* list = dyn_cast<clang::InitListExpr>(value); list && list->isTransparent()) {
    return find_stored_argument(construction, *list->getInit(0));
  }
  if (const auto* copy = dyn_cast<clang::CXXConstructExpr>(value)) {
    if (!copy->getConstructor()->isCopyOrMoveConstructor()) return nullptr;
    return find_stored_argument(construction, *copy->getArg(0));
  }
  if (const auto* call = dyn_cast<clang::CallExpr>(value); call && call->isCallToStdMove()) {
    return find_stored_argument(construction, *call->getArg(0));
  }
  const auto* name = dyn_cast<clang::DeclRefExpr>(value);
  const auto* parameter = name != nullptr ? dyn_cast<clang::ParmVarDecl>(name->getDecl()) : nullptr;
  return parameter != nullptr ? construction.getArg(parameter->getFunctionScopeIndex()) : nullptr;
}

}  // namespace

Borrows BorrowAnalysis::find_storage(const clang::Expr& glvalue) {
  if (!glvalue.isGLValue()) return {};
  if (const clang::Expr* operand = find_transparent_operand(glvalue)) return find_storage(*operand);
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(&glvalue)) return find_named_storage(*name);
  if (const auto* call = dyn_cast<clang::CallExpr>(&glvalue)) return find_call_storage(*call);
  if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(&glvalue)) {
    Borrow borrow;
    borrow.variable = dyn_cast_or_null<clang::VarDecl>(temporary->getExtendingDecl());
    borrow.use = borrow.temporary = temporary;
    return {borrow};
  }
  if (const auto* member = dyn_cast<clang::MemberExpr>(&glvalue)) {
    const auto* field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
    if (field == nullptr) return {};
    const Borrows storage = select_member(find_base_storage(*member->getBase()), field);
    return field->getType()->isReferenceType() ? find_contents(storage, {}) : storage;
  }
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&glvalue)) {
    return find_base_storage(*element->getBase());
  }
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(&glvalue)) {
    return unary->getOpcode() == clang::UO_Deref ? find_referents(*unary->getSubExpr())
                                                 : find_storage(*unary->getSubExpr());
  }
  if (const auto* conversion = dyn_cast<clang::CastExpr>(&glvalue)) {
    return find_storage(*conversion->getSubExpr());
  }
  if (const auto* choice = dyn_cast<clang::AbstractConditionalOperator>(&glvalue)) {
    return find_storage(*choice->getTrueExpr()) + find_storage(*choice->getFalseExpr());
  }
  return {};
}

Borrows BorrowAnalysis::find_named_storage(const clang::DeclRefExpr& name) {
  const clang::ValueDecl* const decl = name.getDecl();
  Borrow borrow;
  borrow.use = &name;
  borrow.variable = decl->getPotentiallyDecomposedVarDecl();
  if (borrow.variable == nullptr) return {};
  for (const clang::LambdaExpr* lambda = index_.find_lambda(index_.find_function(name));
       lambda != nullptr; lambda = index_.find_lambda(index_.find_function(*lambda))) {
    for (const clang::LambdaCapture& capture : lambda->captures()) {
      if (capture.getCaptureKind() != clang::LCK_ByCopy || capture.getCapturedVar() != decl)
        continue;
      borrow.holder = lambda;
      if (isa<clang::BindingDecl>(decl)) borrow.path = {nullptr};
      return {borrow};
    }
  }
  if (const auto* binding = dyn_cast<clang::BindingDecl>(decl)) {
    return binding->getBinding() != nullptr ? find_storage(*binding->getBinding()) : Borrows();
  }
  if (!borrow.variable->hasLocalStorage()) return {};
  if (!decl->getType()->isReferenceType()) return {borrow};
  Borrows referents;
  for (const clang::Expr* initializer : find_initializers(*borrow.variable)) {
    referents = referents + follow_definition(*initializer, nullptr);
  }
  return referents;
}

Borrows BorrowAnalysis::find_call_storage(const clang::CallExpr& expression) {
  const CallOperands call(expression);
  if (!is_in_standard_library(call.callee)) {
    const clang::FieldDecl* const field = find_returned_field(call);
    return field != nullptr ? select_member(find_base_storage(*call.object), field) : Borrows();
  }
  if (call.object != nullptr) {
    if (have_same_class(call.object_type, expression.getType()))
      return find_base_storage(*call.object);
    if (is_owner(call.object_type)) return find_owned_storage(call);
    return is_view(call.object_type) ? find_contents(find_base_storage(*call.object), {})
                                     : Borrows();
  }
  if (has_name(call.callee, {"get"})) {
    // An element of a tuple of references lies outside the tuple.
    const clang::QualType tuple = call.arguments.front()->getType();
    return !can_borrow(tuple) || has_element_type(tuple, expression.getType())
               ? select_member(find_storage(*call.arguments.front()), nullptr)
               : Borrows();
  }
  Borrows storage;
  if (has_name(call.callee, {"move", "forward", "as_const", "min", "max", "clamp"})) {
    for (const clang::Expr* argument : call.arguments) storage = storage + find_storage(*argument);
  }
  return storage;
}

Borrows BorrowAnalysis::find_owned_storage(const CallOperands& call) {
  return select_elements(find_base_storage(*call.object), call.object_type);
}

// The elements of `range`, if it is an array, an owner or another view.
Borrows BorrowAnalysis::find_viewed_storage(const clang::Expr& range) {
  const clang::QualType type = range.getType();
  if (is_view(type)) return find_referents(range);
  return type->isArrayType() || is_owner(type) ? select_elements(find_storage(range), type)
                                               : Borrows();
}

// The left operand of `.`, `->` or `[]`.
Borrows BorrowAnalysis::find_base_storage(const clang::Expr& base) {
  return base.getType()->isPointerType() ? find_referents(base) : find_storage(base);
}

Borrows BorrowAnalysis::find_referents(const clang::Expr& expression, const MemberPath& path) {
  if (!can_borrow(expression.getType()) || llvm::is_contained(path, nullptr)) return {};
  if (expression.isGLValue()) return find_contents(find_storage(expression), path);
  if (const clang::Expr* operand = find_transparent_operand(expression))
    return find_referents(*operand, path);
  if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&expression)) return find_captured(*lambda);
  if (const auto* call = dyn_cast<clang::CallExpr>(&expression)) return find_in_result(*call, path);
  if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&expression)) {
    return find_in_construction(*construction, path);
  }
  if (const auto* list = dyn_cast<clang::InitListExpr>(&expression)) {
    return find_in_list(*list, {list->getInits(), list->getNumInits()}, path);
  }
  if (const auto* list = dyn_cast<clang::CXXStdInitializerListExpr>(&expression)) {
    return find_storage(*list->getSubExpr());
  }
  if (const auto* copy = dyn_cast<clang::ArrayInitLoopExpr>(&expression)) {
    return find_referents(*copy->getCommonExpr(), path);
  }
  if (const auto* conversion = dyn_cast<clang::CastExpr>(&expression)) {
    return conversion->getCastKind() == clang::CK_ArrayToPointerDecay
               ? find_storage(*conversion->getSubExpr())
               : find_referents(*conversion->getSubExpr(), path);
  }
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(&expression)) {
    return unary->getOpcode() == clang::UO_AddrOf ? find_storage(*unary->getSubExpr())
                                                  : find_referents(*unary->getSubExpr());
  }
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(&expression)) {
    return find_in_arguments({binary->getLHS(), binary->getRHS()});
  }
  if (const auto* choice = dyn_cast<clang::AbstractConditionalOperator>(&expression)) {
    return find_referents(*choice->getTrueExpr(), path) +
           find_referents(*choice->getFalseExpr(), path);
  }
  return {};
}

Borrows BorrowAnalysis::find_contents(const Borrows& objects, const MemberPath& path) {
  Borrows contents;
  for (const Borrow& object : objects) {
    MemberPath full_path = object.path;
    llvm::append_range(full_path, path);
    contents = contents + (object.temporary != nullptr
                               ? follow_definition(*object.temporary->getSubExpr(), &full_path)
                               : find_variable_contents(*object.variable, *object.use, full_path));
  }
  return contents;
}

// Follows the definitions that reach `use`. For a captured variable, the search continues in the
// enclosing function, from the lambda expression.
Borrows BorrowAnalysis::find_variable_contents(const clang::VarDecl& variable,
                                               const clang::Expr& use, const MemberPath& path) {
  Borrows contents;
  const clang::Stmt* start = &use;
  for (const clang::FunctionDecl* function = index_.find_function(use); function != nullptr;) {
    const bool reaches_entry = index_.get_control_flow(*function).search_backward(
        *start, [&](const clang::Stmt& statement) {
          const Write write = classify_write(statement, variable, path);
          for (const clang::Expr* value : write.values) {
            contents = contents + follow_definition(*value, &write.path);
          }
          return write.replaces_contents;
        });
    if (!reaches_entry) return contents;
    start = index_.find_lambda(function);
    if (start == nullptr || variable.getDeclContext() == function) break;
    function = index_.find_function(*start);
  }
  for (const clang::Expr* initializer : find_initializers(variable)) {
    contents = contents + follow_definition(*initializer, &path);
  }
  return contents;
}

Borrows BorrowAnalysis::find_captured(const clang::LambdaExpr& lambda) {
  Borrows captured;
  for (const auto& [capture, initializer] : llvm::zip(lambda.captures(), lambda.capture_inits())) {
    if (!capture.capturesVariable() || initializer == nullptr) continue;
    Borrows borrows = capture.getCaptureKind() == clang::LCK_ByRef ? find_storage(*initializer)
                                                                   : find_referents(*initializer);
    for (Borrow& borrow : borrows) borrow.capture = &capture;
    captured = captured + borrows;
  }
  return captured;
}

Borrows BorrowAnalysis::find_in_list(const clang::Expr& list,
                                     llvm::ArrayRef<const clang::Expr*> elements,
                                     const MemberPath& path) {
  Borrows borrows;
  const clang::CXXRecordDecl* const record = list.getType()->getAsCXXRecordDecl();
  if (record == nullptr || record->isUnion() || is_owner(list.getType())) {
    for (const clang::Expr* element : elements) {
      if (element != nullptr) borrows = borrows + find_referents(*element, path);
    }
    return borrows;
  }
  elements = elements.drop_front(std::min<std::size_t>(record->getNumBases(), elements.size()));
  for (const clang::FieldDecl* field : record->fields()) {
    if (field->isUnnamedBitField() || elements.empty()) continue;
    borrows = borrows + find_in_member(*field, *elements.front(), path);
    elements = elements.drop_front();
  }
  return borrows;
}

Borrows BorrowAnalysis::find_in_member(const clang::FieldDecl& field,
                                       const clang::Expr& initializer, const MemberPath& path) {
  if (!path.empty() && path.front() != &field) return {};
  if (field.getType()->isReferenceType()) return find_storage(initializer);
  return find_referents(initializer,
                        path.empty() ? path : MemberPath(path.begin() + 1, path.end()));
}

Borrows BorrowAnalysis::find_in_construction(const clang::CXXConstructExpr& construction,
                                             const MemberPath& path) {
  const clang::CXXConstructorDecl& constructor = *construction.getConstructor();
  const clang::QualType type = construction.getType();
  const llvm::ArrayRef arguments(construction.getArgs(), construction.getNumArgs());
  const bool is_standard = is_in_standard_library(&constructor);
  if (stores_callables(type)) return find_in_arguments(arguments);
  if (constructor.isCopyOrMoveConstructor() && (is_standard || !constructor.isUserProvided())) {
    return find_referents(*arguments.front(), path);
  }
  Borrows borrows;
  if (is_standard) {
    for (const clang::Expr* argument : arguments) {
      const clang::CXXRecordDecl* const record = argument->getType()->getAsCXXRecordDecl();
      if (has_name(constructor.getParent(), {"reference_wrapper"})) {
        borrows = borrows + find_storage(*argument);
      } else if (is_view(type)) {
        borrows = borrows + find_viewed_storage(*argument);
      } else if (has_name(record, {"initializer_list"})) {
        borrows = borrows + find_contents(find_referents(*argument), path);
      } else if (has_element_type(type, argument->getType()) && (path.empty() || is_owner(type))) {
        borrows = borrows + find_referents(*argument, path);
      }
    }
    return borrows;
  }
  const auto* definition = dyn_cast_or_null<clang::CXXConstructorDecl>(constructor.getDefinition());
  if (definition == nullptr || constructor.isInheritingConstructor()) return {};
  for (const clang::CXXCtorInitializer* initializer : definition->inits()) {
    if (!initializer->isMemberInitializer()) continue;
    const clang::FieldDecl& field = *initializer->getMember();
    const auto* address =
        dyn_cast<clang::UnaryOperator>(initializer->getInit()->IgnoreParenImpCasts());
    const bool takes_address = address != nullptr && address->getOpcode() == clang::UO_AddrOf;
    const clang::Expr* const argument = find_stored_argument(
        construction, takes_address ? *address->getSubExpr() : *initializer->getInit());
    if (argument == nullptr || (!path.empty() && path.front() != &field)) continue;
    borrows = borrows +
              (takes_address ? find_storage(*argument) : find_in_member(field, *argument, path));
  }
  return borrows;
}

Borrows BorrowAnalysis::find_in_result(const clang::CallExpr& expression, const MemberPath& path) {
  const CallOperands call(expression);
  const clang::QualType type = expression.getType();
  if (builds_stream(call, type)) {
    return find_in_arguments(call.arguments) +
           (call.object != nullptr ? find_contents(find_base_storage(*call.object), {})
                                   : Borrows());
  }
  if (!is_in_standard_library(call.callee) || !path.empty()) return {};
  if (has_name(call.callee, {"bind", "bind_front"})) return find_in_arguments(call.arguments);
  return is_view(type) ? find_in_view_result(call, type) : Borrows();
}

// For a function of the standard library that returns a view of `type`.
Borrows BorrowAnalysis::find_in_view_result(const CallOperands& call, clang::QualType type) {
  const bool views_elements =
      has_name(call.callee, {"begin", "cbegin", "rbegin", "end", "cend", "rend", "data", "c_str",
                             "get", "find", "lower_bound", "upper_bound"}) ||
      call.callee->getOverloadedOperator() == clang::OO_Arrow ||
      isa<clang::CXXConversionDecl>(call.callee);
  if (call.object != nullptr) {
    if (is_view(call.object_type) && (views_elements || type->isRecordType())) {
      return find_contents(find_base_storage(*call.object), {});
    }
    return is_owner(call.object_type) && views_elements ? find_owned_storage(call) : Borrows();
  }
  if (call.arguments.empty()) return {};
  const clang::Expr& first = *call.arguments.front();
  if (has_name(call.callee, {"addressof", "ref", "cref"})) {
    return have_same_class(first.getType(), type) ? find_referents(first) : find_storage(first);
  }
  if (has_name(call.callee, {"begin", "cbegin", "end", "cend", "data"}))
    return find_viewed_storage(first);
  const bool advances = has_name(call.callee, {"next", "prev", "find", "find_if", "min_element",
                                               "max_element", "lower_bound", "upper_bound"}) ||
                        call.callee->isOverloadedOperator();
  return advances ? find_referents(first) : Borrows();
}

Borrows BorrowAnalysis::find_in_arguments(llvm::ArrayRef<const clang::Expr*> arguments) {
  Borrows borrows;
  for (const clang::Expr* argument : arguments) borrows = borrows + find_referents(*argument);
  return borrows;
}

Borrows BorrowAnalysis::follow_definition(const clang::Expr& value, const MemberPath* path) {
  const auto [entry, is_new] =
      definitions_.try_emplace({&value, path != nullptr ? std::optional(*path) : std::nullopt});
  // `node = node->next` lengthens the path in each round.
  constexpr std::size_t max_path_length = 4;
  if (is_new && (path == nullptr || path->size() <= max_path_length)) {
    entry->second = path != nullptr ? find_referents(value, *path) : find_storage(value);
  }
  return entry->second;
}

// For the parameter of a lambda, these are the arguments of its calls.
std::vector<const clang::Expr*> BorrowAnalysis::find_initializers(
    const clang::VarDecl& variable) const {
  std::vector<const clang::Expr*> initializers;
  const auto* parameter = dyn_cast<clang::ParmVarDecl>(&variable);
  if (parameter == nullptr) {
    if (variable.hasInit()) initializers.push_back(variable.getInit());
    return initializers;
  }
  for (const clang::CallExpr* call : index_.find_calls(parameter->getDeclContext())) {
    const CallOperands operands(*call);
    const unsigned index = parameter->getFunctionScopeIndex();
    if (index < operands.arguments.size()) initializers.push_back(operands.arguments[index]);
  }
  return initializers;
}

bool BorrowAnalysis::may_change_owner(const Borrow& borrow) {
  if (!borrow.is_on_heap) return false;
  const auto contains_owner = [&](const Borrows& objects) {
    return llvm::any_of(objects, [&](const Borrow& object) {
      return object.variable == borrow.variable &&
             (borrow.variable != nullptr || object.temporary == borrow.temporary);
    });
  };
  return llvm::any_of(index_.get_statements(), [&](const clang::Stmt* statement) {
    // An explicit cast to an rvalue reference, or the implicit one in `return owner;`.
    const auto* conversion = dyn_cast<clang::CastExpr>(statement);
    if (conversion != nullptr && conversion->isXValue() && conversion->getSubExpr()->isLValue()) {
      return contains_owner(find_storage(*conversion));
    }
    const auto* call_expression = dyn_cast<clang::CallExpr>(statement);
    if (call_expression == nullptr) return false;
    const CallOperands call(*call_expression);
    const bool is_library = is_in_standard_library(call.callee);
    const bool transfers =
        has_name(call.callee, {"release", "swap", "exchange", "splice", "merge", "extract", "move",
                               "forward", "make_move_iterator"});
    if (is_library && !transfers) return false;
    if (is_library && call.object != nullptr && contains_owner(find_base_storage(*call.object)))
      return true;
    for (std::size_t index = 0; index < call.arguments.size(); ++index) {
      const clang::Expr& argument = *call.arguments[index];
      if (is_library && is_view(argument.getType()) && contains_owner(find_referents(argument)))
        return true;
      if ((is_library || (is_mutable_argument(call, index) && is_owner(argument.getType()))) &&
          contains_owner(find_storage(argument))) {
        return true;
      }
    }
    return false;
  });
}

}  // namespace fermata
