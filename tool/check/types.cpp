// What lowering may do with the objects of a type.
#include "check/check.h"
#include "frontend/attributes.h"
#include "frontend/walk.h"

namespace fermata {
namespace {

const clang::CXXRecordDecl* get_class_definition(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return record != nullptr ? record->getDefinition() : nullptr;
}

std::vector<clang::QualType> subobject_types(const clang::CXXRecordDecl& record) {
  std::vector<clang::QualType> types;
  for (const clang::CXXBaseSpecifier& base : record.bases()) types.push_back(base.getType());
  for (const clang::FieldDecl* field : record.fields()) types.push_back(field->getType());
  return types;
}

bool is_standard(const clang::CXXRecordDecl* record, std::initializer_list<llvm::StringRef> names) {
  return record != nullptr && record->isInStdNamespace() && record->getIdentifier() != nullptr &&
         llvm::is_contained(names, record->getName());
}

// The standard specifies that these construct each element from the source's, whatever code does
// so.
std::vector<clang::QualType> get_standard_element_types(const clang::CXXRecordDecl& record) {
  std::vector<clang::QualType> types;
  const auto* specialization = dyn_cast<clang::ClassTemplateSpecializationDecl>(&record);
  if (specialization == nullptr ||
      !is_standard(&record, {"optional", "variant", "tuple", "expected"}))
    return types;
  for (const clang::TemplateArgument& argument : specialization->getTemplateArgs().asArray()) {
    const bool is_pack = argument.getKind() == clang::TemplateArgument::Pack;
    for (const clang::TemplateArgument& element :
         is_pack ? argument.pack_elements() : llvm::ArrayRef(argument))
      types.push_back(element.getAsType());
  }
  return types;
}

// Of constructing from an rvalue, or from a const object if `copying`.
MoveConstructibility construction(clang::QualType type, bool copying) {
  const clang::CXXRecordDecl* record = get_class_definition(type);
  // The standard specifies that std::allocator has no state.
  if (record == nullptr || is_standard(record, {"allocator"})) return MoveConstructibility::moves;
  const clang::CXXConstructorDecl* copy = nullptr;
  const clang::CXXConstructorDecl* chosen = nullptr;
  for (const clang::CXXConstructorDecl* constructor : record->ctors()) {
    unsigned qualifiers = 0;
    if (constructor->isCopyConstructor(qualifiers) &&
        (copy == nullptr || (qualifiers & clang::Qualifiers::Const) != 0)) {
      copy = constructor;
    } else if (!copying && constructor->isMoveConstructor() &&
               !(constructor->isDeleted() && constructor->isDefaulted())) {
      chosen = constructor;
    }
  }
  if (chosen == nullptr && (copying || !record->needsImplicitMoveConstructor())) {
    copying = true;
    chosen = copy;
    if (copy == nullptr && record->hasUserDeclaredMoveOperation())
      return MoveConstructibility::immovable;
    if (copy != nullptr && !copy->getParamDecl(0)->getType()->getPointeeType().isConstQualified()) {
      return MoveConstructibility::immovable;
    }
  }
  if (chosen != nullptr && (chosen->isDeleted() || chosen->getAccess() != clang::AS_public))
    return MoveConstructibility::immovable;
  const bool is_user_provided = chosen != nullptr && chosen->isUserProvided();
  const clang::CXXDestructorDecl* destructor = record->getDestructor();
  if (copying && (is_user_provided || (destructor != nullptr && destructor->isUserProvided())))
    return MoveConstructibility::copies;
  std::vector<clang::QualType> parts = get_standard_element_types(*record);
  if (parts.empty() && !is_user_provided) parts = subobject_types(*record);
  MoveConstructibility worst = MoveConstructibility::moves;
  for (const clang::QualType part : parts) {
    // A protected constructor of a base is no obstacle; Clang has checked a declared one.
    const MoveConstructibility of_part = construction(part, copying || part.isConstQualified());
    if (of_part != MoveConstructibility::immovable || chosen == nullptr)
      worst = std::max(worst, of_part);
  }
  return worst;
}

}  // namespace

MoveConstructibility classify_move_constructor(clang::QualType type) {
  return construction(type, false);
}

bool has_static_state(const clang::Decl* decl) {
  const auto* variable = dyn_cast<clang::VarDecl>(decl);
  if (variable == nullptr || !variable->isStaticLocal() || variable->isConstexpr()) return false;
  const clang::QualType type = variable->getType();
  const bool may_be_constant =
      type.isConstQualified() && (type->isDependentType() || type->isIntegralOrEnumerationType());
  const auto runs = [](const clang::Stmt& node) {
    const auto* name = dyn_cast<clang::DeclRefExpr>(&node);
    const auto* named = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
    return isa<clang::CXXThisExpr>(node) ||
           (named != nullptr && !named->getType().isConstQualified());
  };
  const clang::Expr* init = variable->getInit();
  if (!may_be_constant || init == nullptr) return true;
  return init->isValueDependent() ? any_evaluated(init, runs)
                                  : !init->isCXX11ConstantExpr(variable->getASTContext());
}

bool has_portable_size(clang::QualType type) {
  const clang::CXXRecordDecl* record = get_class_definition(type);
  if (record == nullptr) return true;
  const auto* specialization = dyn_cast<clang::ClassTemplateSpecializationDecl>(record);
  const auto is_portable_argument = [](const clang::TemplateArgument& argument) {
    return argument.getKind() != clang::TemplateArgument::Type ||
           !argument.getAsType()->isRecordType() ||
           !argument.getAsType()->getAsCXXRecordDecl()->isLambda();
  };
  return !record->isLambda() && !is_runtime_name(*record, "StaticStack") &&
         (specialization == nullptr ||
          llvm::all_of(specialization->getTemplateArgs().asArray(), is_portable_argument)) &&
         llvm::all_of(subobject_types(*record), has_portable_size);
}

bool has_hidden_destructor(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->isArrayType() ? nullptr : get_class_definition(type);
  const clang::CXXDestructorDecl* destructor =
      record != nullptr ? record->getDestructor() : nullptr;
  return destructor != nullptr && destructor->getAccess() != clang::AS_public;
}

}  // namespace fermata
