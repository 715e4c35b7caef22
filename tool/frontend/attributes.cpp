#include "frontend/attributes.h"

#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Sema/ParsedAttr.h>

#include "diagnostics/reporter.h"
#include "diagnostics/table.h"

namespace fermata {
namespace {

llvm::StringRef annotation(AttributeKind mark) {
  switch (mark) {
    case AttributeKind::suspend:
      return "fermata.suspend";
    case AttributeKind::no_suspend:
      return "fermata.no_suspend";
    case AttributeKind::blocking:
      return "fermata.blocking";
    case AttributeKind::lowered:
      return "fermata.lowered";
    case AttributeKind::calls_plain:
      return "fermata.calls_plain";
  }
  return {};
}

// An annotation is inherited by redeclarations and copied to instantiations.
template <AttributeKind Kind, class Subject>
struct MarkAttribute : clang::ParsedAttrInfo {
  explicit MarkAttribute(const DiagnosticKind& misuse) : misuse_(misuse) {}

  AttrHandling handleDeclAttribute(clang::Sema& /*sema*/, clang::Decl* decl,
                                   const clang::ParsedAttr& attribute) const override {
    clang::ASTContext& context = decl->getASTContext();
    if (!isa<Subject>(decl)) {
      const auto* named = dyn_cast<clang::NamedDecl>(decl);
      const clang::DeclarationName name =
          named != nullptr ? named->getDeclName() : clang::DeclarationName();
      Reporter(context.getDiagnostics()).report(attribute.getLoc(), misuse_, !name.isEmpty(), name);
      return AttributeNotApplied;
    }
    decl->addAttr(
        clang::AnnotateAttr::Create(context, annotation(Kind), nullptr, 0, attribute.getRange()));
    return AttributeApplied;
  }

 private:
  DiagnosticKind misuse_;
};

struct SuspendAttribute : MarkAttribute<AttributeKind::suspend, clang::FunctionDecl> {
  SuspendAttribute() : MarkAttribute(diag::err_suspend_attribute_on_non_function) {
    static constexpr Spelling spellings[] = {{clang::ParsedAttr::AS_CXX11, "suspend"},
                                             {clang::ParsedAttr::AS_CXX11, "fermata::suspend"}};
    Spellings = spellings;
  }
};

struct NoSuspendAttribute : MarkAttribute<AttributeKind::no_suspend, clang::CXXRecordDecl> {
  NoSuspendAttribute() : MarkAttribute(diag::err_no_suspend_attribute_on_non_class) {
    static constexpr Spelling spellings[] = {{clang::ParsedAttr::AS_CXX11, "fermata::no_suspend"}};
    Spellings = spellings;
  }
};

struct BlockingAttribute : MarkAttribute<AttributeKind::blocking, clang::FunctionDecl> {
  BlockingAttribute() : MarkAttribute(diag::err_blocking_attribute_on_non_function) {
    static constexpr Spelling spellings[] = {{clang::ParsedAttr::AS_CXX11, "fermata::blocking"}};
    Spellings = spellings;
  }
};

const clang::ParsedAttrInfoRegistry::Add<BlockingAttribute> blocking("blocking", "");
const clang::ParsedAttrInfoRegistry::Add<SuspendAttribute> suspend("suspend", "");
const clang::ParsedAttrInfoRegistry::Add<NoSuspendAttribute> no_suspend("no_suspend", "");

}  // namespace

clang::Attr* add_attribute(clang::Decl& decl, AttributeKind mark) {
  clang::Attr* const attribute = clang::AnnotateAttr::CreateImplicit(
      decl.getASTContext(), annotation(mark), nullptr, 0, decl.getLocation());
  decl.addAttr(attribute);
  return attribute;
}

const clang::AnnotateAttr* find_attribute(const clang::Decl& decl, AttributeKind mark) {
  for (const auto* attribute : decl.specific_attrs<clang::AnnotateAttr>()) {
    if (attribute->getAnnotation() == annotation(mark)) return attribute;
  }
  return nullptr;
}

}  // namespace fermata
