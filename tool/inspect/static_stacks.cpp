#include "inspect/static_stacks.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include "diagnostics/table.h"
#include "frontend/llvm_versions.h"
#include "frontend/walk.h"

namespace fermata {
namespace {

constexpr llvm::StringLiteral template_name = "StaticStack";
// Lower values of fermata::StackCheck have names.
constexpr std::uint64_t least_key = std::uint64_t{1} << 63U;

template <class Kind>
const Kind* find_in_runtime(const clang::ASTContext& context,
                            std::initializer_list<llvm::StringRef> path) {
  const clang::Decl* found = context.getTranslationUnitDecl();
  for (const llvm::StringRef name : path) {
    const auto* scope = dyn_cast<clang::DeclContext>(found);
    if (scope == nullptr) return nullptr;
    const clang::DeclContext::lookup_result members = scope->lookup(&context.Idents.get(name));
    if (members.empty()) return nullptr;
    found = members.front();
  }
  return dyn_cast<Kind>(found);
}

bool is_static_stack(const clang::NamedDecl* decl) {
  return decl != nullptr && decl->getIdentifier() != nullptr && decl->getName() == template_name &&
         decl->getQualifiedNameAsString() == "fermata::StaticStack";
}

// The template's name, if the type is written `StaticStack<>`, or `StaticStack` alone.
clang::SourceLocation name_without_size(clang::TypeLoc type) {
  if (const auto empty = type.getAs<clang::TemplateSpecializationTypeLoc>()) {
    if (empty.getNumArgs() == 0 &&
        is_static_stack(empty.getTypePtr()->getTemplateName().getAsTemplateDecl()))
      return empty.getTemplateNameLoc();
  } else if (const auto bare = type.getAs<clang::DeducedTemplateSpecializationTypeLoc>()) {
    if (is_static_stack(bare.getTypePtr()->getTemplateName().getAsTemplateDecl()))
      return bare.getTemplateNameLoc();
  }
  return {};
}

const clang::TypeSourceInfo* written_type(const clang::Decl& decl) {
  if (const auto* alias = dyn_cast<clang::TypedefNameDecl>(&decl))
    return alias->getTypeSourceInfo();
  const bool is_object =
      isa<clang::VarDecl, clang::FieldDecl>(decl) && !isa<clang::ParmVarDecl>(decl);
  return is_object ? cast<clang::DeclaratorDecl>(decl).getTypeSourceInfo() : nullptr;
}

// The key must not depend on the directory, and must differ between unrelated stacks of one name.
ComputedStack describe(const clang::NamedDecl& owner) {
  const clang::SourceManager& sources = owner.getASTContext().getSourceManager();
  const auto in_input = [&](const clang::Decl* decl) {
    return sources.isWrittenInMainFile(sources.getExpansionLoc(decl->getLocation()));
  };
  const auto* variable = dyn_cast<clang::VarDecl>(&owner);
  ComputedStack stack;
  stack.name = owner.getQualifiedNameAsString();
  stack.is_private = llvm::all_of(owner.redecls(), in_input) &&
                     (variable == nullptr || variable->getDefinition() != nullptr);
  std::string identity = stack.name;
  if (variable == nullptr || !variable->hasExternalFormalLinkage()) {
    const clang::SourceLocation first =
        sources.getExpansionLoc(owner.getCanonicalDecl()->getLocation());
    identity += stack.is_private ? sources.getBufferData(sources.getMainFileID())
                                 : llvm::sys::path::filename(sources.getFilename(first));
    identity += std::to_string(sources.getSpellingLineNumber(first));
  }
  stack.key = llvm::xxh3_64bits(identity) | least_key;
  return stack;
}

// Saves most files a walk over the whole tree.
bool may_leave_size_out(const Tokens& tokens) {
  return llvm::any_of(llvm::seq(tokens.size()), [&](TokenIndex token) {
    const bool has_no_argument = tokens.is(token + 1, tok::identifier) ||
                                 (tokens.is(token + 1, tok::less) &&
                                  tokens.is(token + 2, tok::greater, tok::greatergreater));
    return has_no_argument && tokens.is(token, tok::identifier) &&
           tokens.length(token) == template_name.size() && tokens.text(token) == template_name;
  });
}

class StackNamer final : public AstVisitor {
 public:
  StackNamer(const ParsedUnit& unit, Edits& edits) : unit_(unit), edits_(edits) {
    if (may_leave_size_out(unit.tokens)) TraverseAST(unit.context);
  }

  bool TraverseDecl(const clang::Decl* decl) override {
    if (const clang::TypeSourceInfo* type = decl != nullptr ? written_type(*decl) : nullptr) {
      Walk walk;
      walk.on_type = [&](clang::TypeLoc part) {
        const clang::SourceLocation name = name_without_size(part);
        if (name.isValid()) give_size(unit_.tokens.index(name), cast<clang::NamedDecl>(*decl));
        return !isa<clang::PointerType, clang::ReferenceType, clang::FunctionType>(part.getType());
      };
      walk.over(type->getTypeLoc());
    }
    return AstVisitor::TraverseDecl(decl);
  }

  bool TraverseTypeLoc(clang::TypeLoc type, bool with_qualifier) override {
    const clang::SourceLocation name =
        type.isNull() ? clang::SourceLocation() : name_without_size(type.getUnqualifiedLoc());
    if (name.isValid() && named_.count(unit_.tokens.index(name)) == 0) {
      unit_.reporter.report(name, diag::err_computed_stack_outside_declaration);
      unit_.reporter.report(name, diag::note_name_computed_stack);
    }
    return AstVisitor::TraverseTypeLoc(type, with_qualifier);
  }

  std::vector<ComputedStack> stacks;
  const clang::NamedDecl* first_owner = nullptr;

 private:
  void give_size(TokenIndex name, const clang::NamedDecl& owner) {
    if (name == no_token || !named_.insert(name).second) return;
    if (first_owner == nullptr) first_owner = &owner;
    const ComputedStack stack = describe(owner);
    if (llvm::none_of(stacks, [&](const ComputedStack& other) { return other.key == stack.key; }))
      stacks.push_back(stack);
    const std::string arguments =
        size_macro(stack.key) + ", fermata::StackCheck{0x" + llvm::utohexstr(stack.key) + "}";
    if (unit_.tokens.is(name + 1, tok::less)) return edits_.insert_after(name + 1, arguments);
    edits_.insert_after(name, "<" + arguments + ">");
  }

  const ParsedUnit& unit_;
  Edits& edits_;
  std::set<TokenIndex> named_;
};

}  // namespace

std::vector<const clang::FunctionDecl*> stack_demands(const clang::ASTContext& context) {
  const auto* demand =
      find_in_runtime<clang::FunctionTemplateDecl>(context, {"fermata", "detail", "demand_stack"});
  if (demand == nullptr) return {};
  return {demand->spec_begin(), demand->spec_end()};
}

const clang::NamedDecl* first_computed_stack(const ParsedUnit& unit) {
  Edits unused;
  return StackNamer(unit, unused).first_owner;
}

std::vector<ComputedStack> name_computed_stacks(const ParsedUnit& unit, Edits& edits) {
  return StackNamer(unit, edits).stacks;
}

std::string size_macro(std::uint64_t key) { return size_macro_prefix + llvm::utohexstr(key); }

bool holds_computed_stack(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition()) return false;
  if (const auto* stack = dyn_cast<clang::ClassTemplateSpecializationDecl>(record);
      stack != nullptr && is_static_stack(stack->getSpecializedTemplate()))
    return stack->getTemplateArgs()[1].getAsIntegral().getZExtValue() >= least_key;
  return llvm::any_of(record->bases(),
                      [](const clang::CXXBaseSpecifier& base) {
                        return holds_computed_stack(base.getType());
                      }) ||
         llvm::any_of(record->fields(), [](const clang::FieldDecl* field) {
           return holds_computed_stack(field->getType());
         });
}

}  // namespace fermata
