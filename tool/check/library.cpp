#include "check/library.h"

namespace fermata {
namespace {

// Clang adds [[gsl::Pointer]] and [[gsl::Owner]] to the standard library's templates by itself.
template <class Attribute>
bool has_class_attribute(clang::QualType type) {
  const clang::CXXRecordDecl* const record = type->getAsCXXRecordDecl();
  const auto* instantiation = dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(record);
  return record != nullptr &&
         (record->hasAttr<Attribute>() ||
          (instantiation != nullptr &&
           instantiation->getSpecializedTemplate()->getTemplatedDecl()->hasAttr<Attribute>()));
}

std::vector<clang::QualType> get_type_arguments(clang::QualType type) {
  std::vector<clang::QualType> types;
  const auto* instantiation =
      dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (instantiation == nullptr) return types;
  for (const clang::TemplateArgument& argument : instantiation->getTemplateArgs().asArray()) {
    const bool is_pack = argument.getKind() == clang::TemplateArgument::Pack;
    for (const auto& each : is_pack ? argument.pack_elements() : llvm::ArrayRef(argument)) {
      if (each.getKind() == clang::TemplateArgument::Type) types.push_back(each.getAsType());
    }
  }
  return types;
}

// A class may contain a container of itself.
bool can_borrow(clang::QualType type, llvm::DenseSet<const clang::Decl*>& visited) {
  type = clang::QualType(type->getBaseElementTypeUnsafe(), 0);
  if (type->isReferenceType() || is_view(type) || stores_callables(type)) return true;
  const clang::CXXRecordDecl* const record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || !visited.insert(record).second) return false;
  const auto borrows = [&](clang::QualType part) { return can_borrow(part, visited); };
  // An owner's own pointers are to the memory that it owns.
  if (is_owner(type)) return llvm::any_of(get_type_arguments(type), borrows);
  return llvm::any_of(record->fields(),
                      [&](const auto* each) { return borrows(each->getType()); }) ||
         llvm::any_of(record->bases(), [&](const auto& each) { return borrows(each.getType()); });
}

}  // namespace

bool has_name(const clang::NamedDecl* decl, Names names) {
  return decl != nullptr && decl->getIdentifier() != nullptr &&
         llvm::is_contained(names, decl->getName());
}

bool is_in_standard_library(const clang::Decl* decl) {
  return has_name(find_outermost_namespace(decl), {"std", "__gnu_cxx", "__gnu_debug"});
}

bool is_view(clang::QualType type) {
  const clang::CXXRecordDecl* const record = type->getAsCXXRecordDecl();
  return type->isPointerType() || has_class_attribute<clang::PointerAttr>(type) ||
         (is_in_standard_library(record) &&
          has_name(record, {"initializer_list", "span", "reverse_iterator"}));
}

bool is_owner(clang::QualType type) {
  return is_in_standard_library(type->getAsCXXRecordDecl()) &&
         has_class_attribute<clang::OwnerAttr>(type);
}

bool stores_callables(clang::QualType type) {
  const clang::CXXRecordDecl* const record = type->getAsCXXRecordDecl();
  if (is_in_standard_library(record)) return has_name(record, {"function", "move_only_function"});
  return is_in_runtime(record) &&
         has_name(record, {"BasicFlow", "Flow", "SharedFlow", "StateFlow", "InlineSequence",
                           "Sequence", "Function", "CopyableFunction"});
}

bool can_borrow(clang::QualType type) {
  llvm::DenseSet<const clang::Decl*> visited;
  return can_borrow(type, visited);
}

bool has_element_type(clang::QualType container, clang::QualType element) {
  const clang::Type* const expected = element.getCanonicalType().getTypePtr();
  return is_in_standard_library(container->getAsCXXRecordDecl()) &&
         llvm::any_of(get_type_arguments(container), [&](clang::QualType argument) {
           return argument.getCanonicalType().getTypePtr() == expected;
         });
}

CallOperands::CallOperands(const clang::CallExpr& call)
    : callee(call.getDirectCallee()), arguments(call.getArgs(), call.getNumArgs()) {
  if (const auto* member_call = dyn_cast<clang::CXXMemberCallExpr>(&call)) {
    object = member_call->getImplicitObjectArgument();
  } else if (isa<clang::CXXOperatorCallExpr>(call) &&
             isa_and_nonnull<clang::CXXMethodDecl>(callee)) {
    object = arguments.front();
    arguments = arguments.drop_front();
  }
  if (object == nullptr) return;
  object_type = object->IgnoreParenImpCasts()->getType();
  if (object_type->isPointerType()) object_type = object_type->getPointeeType();
}

}  // namespace fermata
