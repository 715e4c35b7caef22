#include "lower/spelling.h"

#include <llvm/ADT/StringExtras.h>

#include "frontend/llvm_versions.h"

namespace fermata {
namespace {

using Text = std::optional<std::string>;

Text around(const std::string& before, const Text& text, const std::string& after) {
  return text ? Text(before + *text + after) : std::nullopt;
}

// Where the scope was written, which its instantiations share.
clang::SourceLocation get_source_location(const clang::DeclContext& scope) {
  if (const auto* function = dyn_cast<clang::FunctionDecl>(&scope)) {
    if (function->getBody() != nullptr) return function->getBody()->getBeginLoc();
  } else if (const auto* record = dyn_cast<clang::CXXRecordDecl>(&scope)) {
    const clang::CXXRecordDecl* pattern = record->getTemplateInstantiationPattern();
    return (pattern != nullptr ? pattern : record)->getCanonicalDecl()->getLocation();
  }
  return {};
}

bool encloses(const clang::DeclContext& outer, const clang::DeclContext* inner) {
  for (; inner != nullptr; inner = inner->getParent()) {
    if (get_source_location(*inner).isValid() &&
        get_source_location(*inner) == get_source_location(outer))
      return true;
  }
  return false;
}

}  // namespace

Text Spelling::common_type(const std::vector<clang::QualType>& types) const {
  const auto differs = [&](clang::QualType other) {
    return other.getCanonicalType() != types.front().getCanonicalType();
  };
  return types.empty() || llvm::any_of(types, differs) ? std::nullopt : type(types.front());
}

Text Spelling::type(clang::QualType type) const {
  clang::SplitQualType split = type.split();
  split.Quals.removeCVRQualifiers(
      clang::QualType(split.Ty, 0).getCVRQualifiers());  // an alias has those
  const std::string qualifiers = std::string(split.Quals.hasConst() ? " const" : "") +
                                 (split.Quals.hasVolatile() ? " volatile" : "");
  return around("", unqualified(*split.Ty), qualifiers);
}

Text Spelling::unqualified(const clang::Type& type) const {
  if (const auto* alias = dyn_cast<clang::TypedefType>(&type)) {
    const clang::TypedefNameDecl& decl = *alias->getDecl();
    if (decl.getDeclContext()->getRedeclContext()->isFileContext() &&
        !decl.getName().starts_with("_") && decl.getDescribedTemplate() == nullptr) {
      return declared(decl);
    }
  }
  if (const clang::QualType plainer = type.getLocallyUnqualifiedSingleStepDesugaredType();
      plainer != clang::QualType(&type, 0)) {
    return this->type(plainer);
  }
  if (type.isDependentType()) return std::nullopt;
  if (type.isNullPtrType()) return "decltype(nullptr)";
  if (const auto* builtin = dyn_cast<clang::BuiltinType>(&type)) {
    if (builtin->isPlaceholderType()) return std::nullopt;
    return builtin->getName(inside_.getASTContext().getPrintingPolicy()).str();
  }
  if (isa<clang::PointerType, clang::ReferenceType>(type)) {
    const char* mark = type.isPointerType() ? "*" : type.isLValueReferenceType() ? "&" : "&&";
    return around("", this->type(type.getPointeeType()), mark);
  }
  if (const auto* array = dyn_cast<clang::ConstantArrayType>(&type)) {
    return around(abi("Type<"), this->type(array->getElementType()),
                  "[" + std::to_string(array->getZExtSize()) + "]>");
  }
  if (const auto* function = dyn_cast<clang::FunctionProtoType>(&type)) {
    if (function->isVariadic() || function->getMethodQuals().hasQualifiers()) return std::nullopt;
    const std::vector<clang::TemplateArgument> parameters(function->param_type_begin(),
                                                          function->param_type_end());
    const Text list =
        around("(", arguments(parameters), function->isNothrow() ? ") noexcept>" : ")>");
    return list ? around(abi("Type<"), this->type(function->getReturnType()), *list) : std::nullopt;
  }
  const clang::TagDecl* tag = type.getAsTagDecl();
  if (tag == nullptr) return std::nullopt;
  if (const clang::TypedefNameDecl* alias = tag->getTypedefNameForAnonDecl())
    return declared(*alias);
  const auto* specialization = dyn_cast<clang::ClassTemplateSpecializationDecl>(tag);
  if (specialization == nullptr) {
    // As the function `stat` hides `struct stat`.
    const bool is_hidden =
        llvm::any_of(tag->getDeclContext()->getRedeclContext()->lookup(tag->getDeclName()),
                     llvm::IsaPred<clang::ValueDecl, clang::FunctionTemplateDecl>);
    return is_hidden ? around(abi("Type<") + tag->getKindName().str() + " ", declared(*tag), ">")
                     : declared(*tag);
  }
  const Text list = around("<", arguments(specialization->getTemplateArgs().asArray()), ">");
  return list ? around("", declared(*specialization->getSpecializedTemplate()), *list)
              : std::nullopt;
}

bool Spelling::is_accessible(const clang::NamedDecl& decl) const {
  return !decl.isCXXClassMember() || decl.getAccessUnsafe() == clang::AS_public ||
         decl.getAccessUnsafe() == clang::AS_none || encloses(*decl.getDeclContext(), &inside_);
}

// An instantiation may use what is declared after the template; the template's own text may not.
bool Spelling::is_declared_in_time(const clang::NamedDecl& decl) const {
  if (decl.isCXXClassMember() || isa<clang::NamespaceDecl>(decl)) return true;
  const clang::Decl* needed = decl.getCanonicalDecl();
  if (const auto* generic = dyn_cast<clang::ClassTemplateDecl>(&decl))
    needed = generic->getTemplatedDecl();
  if (const auto* tag = dyn_cast<clang::TagDecl>(needed);
      tag != nullptr && tag->getDefinition() != nullptr && inside_.isTemplated()) {
    needed = tag->getDefinition();
  }
  return needed->getLocation().isInvalid() ||
         inside_.getASTContext().getSourceManager().isBeforeInTranslationUnit(needed->getLocation(),
                                                                              inside_.getEndLoc());
}

Text Spelling::declared(const clang::NamedDecl& decl) const {
  const bool is_hidden = hidden_scope_.isValid() && decl.getLocation().isValid() &&
                         inside_.getASTContext().getSourceManager().isPointWithin(
                             decl.getLocation(), hidden_scope_.getBegin(), hidden_scope_.getEnd());
  if (decl.getIdentifier() == nullptr || is_hidden || !is_accessible(decl) ||
      !is_declared_in_time(decl))
    return std::nullopt;
  return around("", scope_of(decl), decl.getName().str());
}

Text Spelling::scope_of(const clang::NamedDecl& decl) const {
  for (const clang::DeclContext* scope = decl.getDeclContext();; scope = scope->getParent()) {
    if (scope->isTranslationUnit()) return "::";
    if (scope->isFunctionOrMethod()) return encloses(*scope, &inside_) ? Text("") : std::nullopt;
    if (const auto* space = dyn_cast<clang::NamespaceDecl>(scope)) {
      if (!space->isAnonymousNamespace() && !space->isInline())
        return around("", declared(*space), "::");
    } else if (const auto* tag = dyn_cast<clang::TagDecl>(scope);
               tag != nullptr && !scope->isTransparentContext()) {
      return around("", type(tag_type(*tag)), "::");
    }
  }
}

Text Spelling::arguments(llvm::ArrayRef<clang::TemplateArgument> list) const {
  std::vector<std::string> items;
  for (const clang::TemplateArgument& each : list) {
    const Text item = argument(each);
    if (!item) return std::nullopt;
    if (!item->empty()) items.push_back(*item);
  }
  return llvm::join(items, ", ");
}

Text Spelling::argument(const clang::TemplateArgument& argument) const {
  switch (argument.getKind()) {
    case clang::TemplateArgument::Type:
      return type(argument.getAsType());
    case clang::TemplateArgument::Pack:
      return arguments(argument.getPackAsArray());
    case clang::TemplateArgument::NullPtr:
      return "nullptr";
    case clang::TemplateArgument::Integral: {
      const llvm::APSInt& number = argument.getAsIntegral();
      return around("static_cast<", type(argument.getIntegralType()),
                    ">(" + llvm::toString(number, 10) + (number.isUnsigned() ? "U)" : ")"));
    }
    case clang::TemplateArgument::Declaration: {
      const auto* function = dyn_cast<clang::FunctionDecl>(argument.getAsDecl());
      if (isa<clang::TemplateParamObjectDecl, clang::VarTemplateSpecializationDecl>(
              argument.getAsDecl()) ||
          (function != nullptr && function->getPrimaryTemplate() != nullptr)) {
        return std::nullopt;
      }
      return around(argument.getParamTypeForDecl()->isReferenceType() ? "" : "&",
                    declared(*argument.getAsDecl()), "");
    }
    case clang::TemplateArgument::Template: {
      const clang::TemplateDecl* decl = argument.getAsTemplate().getAsTemplateDecl();
      return decl != nullptr ? declared(*decl) : std::nullopt;
    }
    default:
      return std::nullopt;
  }
}

}  // namespace fermata
