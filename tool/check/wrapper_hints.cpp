#include "check/wrapper_hints.h"

#include <clang/AST/ParentMapContext.h>

#include "check/library.h"
#include "diagnostics/table.h"

namespace fermata {
namespace {

// The variable, member or parameter that receives the value; null if there is none.
const clang::Decl* find_destination(clang::ASTContext& context, const clang::Expr& value) {
  const clang::DynTypedNodeList parents = context.getParents(value);
  if (parents.empty()) return nullptr;
  const auto* parent = parents[0].get<clang::Expr>();
  if (parent == nullptr) return parents[0].get<clang::Decl>();
  if (const auto* assignment = dyn_cast<clang::BinaryOperator>(parent))
    return assignment->isAssignmentOp() ? assignment->getLHS()->getReferencedDeclOfCallee()
                                        : nullptr;
  if (const auto* call = dyn_cast<clang::CallExpr>(parent)) {
    const CallOperands operands(*call);
    if (operands.callee == nullptr) return nullptr;
    if (operands.callee->getOverloadedOperator() == clang::OO_Equal)
      return operands.object->getReferencedDeclOfCallee();
    const auto index =
        static_cast<unsigned>(llvm::find(operands.arguments, &value) - operands.arguments.begin());
    return index < operands.callee->getNumParams() ? operands.callee->getParamDecl(index) : nullptr;
  }
  const bool keeps_value =
      isa<clang::ImplicitCastExpr, clang::ParenExpr, clang::UnaryOperator, clang::CXXConstructExpr,
          clang::MaterializeTemporaryExpr, clang::CXXBindTemporaryExpr, clang::FullExpr>(parent);
  return keeps_value ? find_destination(context, *parent) : nullptr;
}

}  // namespace

bool suggest_wrapper_type(const ParsedUnit& unit, const clang::Expr& value) {
  const auto* declaration =
      dyn_cast_or_null<clang::DeclaratorDecl>(find_destination(unit.context, value));
  if (declaration == nullptr || declaration->getTypeSourceInfo() == nullptr ||
      declaration->getLocation().isMacroID() ||
      unit.context.getSourceManager().isInSystemHeader(declaration->getLocation()))
    return false;
  const clang::QualType type = declaration->getType().getNonReferenceType();
  const auto* record =
      dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  const bool is_function = is_in_standard_library(record) && has_name(record, {"function"});
  if ((!is_function && !type->isFunctionPointerType()) ||
      type->getAs<clang::SubstTemplateTypeParmType>() != nullptr)
    return false;
  const clang::QualType signature =
      is_function ? record->getTemplateArgs()[0].getAsType() : type->getPointeeType();
  const std::string wrapper =
      std::string(is_function || !isa<clang::DeclRefExpr>(value) ? "fermata::CopyableFunction<"
                                                                 : "fermata::FunctionPointer<") +
      unit.context.getFunctionTypeWithExceptionSpec(signature, {})
          .getAsString(unit.context.getPrintingPolicy()) +
      ">";
  clang::TypeLoc written = declaration->getTypeSourceInfo()->getTypeLoc();
  if (const auto reference = written.getAs<clang::ReferenceTypeLoc>())
    written = reference.getPointeeLoc();
  const clang::SourceRange range = written.getSourceRange();
  const bool contains_name =
      unit.tokens.range(range).contains(unit.tokens.index(declaration->getLocation()));
  unit.reporter.report(
      range.getBegin(), diag::note_use_wrapper_type, wrapper,
      clang::FixItHint::CreateReplacement(
          range, contains_name ? wrapper + " " + declaration->getNameAsString() : wrapper));
  return true;
}

}  // namespace fermata
