#include "lower/abi_tags.h"

#include <llvm/ADT/SetVector.h>

namespace fermata {
namespace {

bool is_suspend_virtual(const clang::CXXMethodDecl* method) {
  return method->isVirtual() && SuspendAnalysis::is_declared_suspend(*method);
}

// Of a template, only what its text says: files instantiate different specializations.
const clang::CXXRecordDecl* get_written_definition(const clang::CXXRecordDecl& record) {
  const auto* specialization = dyn_cast<clang::ClassTemplateSpecializationDecl>(&record);
  if (specialization == nullptr || specialization->isExplicitSpecialization())
    return record.getDefinition();
  return specialization->getSpecializedTemplate()->getTemplatedDecl()->getDefinition();
}

bool has_suspend_virtual(const clang::CXXRecordDecl& definition) {
  return llvm::any_of(definition.methods(), is_suspend_virtual) ||
         llvm::any_of(definition.bases(), [](const clang::CXXBaseSpecifier& base) {
           const clang::CXXRecordDecl* record = base.getType()->getAsCXXRecordDecl();
           if (base.getType()->isDependentType() || record == nullptr) return false;
           return has_suspend_virtual(*get_written_definition(*record));
         });
}

class AbiTagger {
 public:
  AbiTagger(const ParsedUnit& unit, Edits& edits)
      : sources_(unit.context.getSourceManager()), tokens_(unit.tokens), edits_(edits) {
    for (const Inclusion& inclusion : tokens_.inclusions())
      included_files_[get_file(inclusion.hash)].push_back(&inclusion.file.getFileEntry());
  }

  void tag_declarations(const clang::DeclContext& scope) {
    for (const clang::Decl* decl : scope.decls()) {
      declaring_file_ = get_file(decl->getLocation());
      visited_classes_.clear();
      if (const auto* function = dyn_cast<clang::FunctionDecl>(decl)) {
        if (!needs_tag(*function)) continue;
        // GCC accepts no attribute after the name of a constructor.
        if (isa<clang::CXXConstructorDecl>(function)) {
          edits_.insert_before(tokens_.index(function->getInnerLocStart()), "FERMATA_LOWERED_TAG ");
        } else {
          edits_.insert_after(tokens_.index(function->getNameInfo().getEndLoc()),
                              " FERMATA_LOWERED_TAG ");
        }
      } else if (const auto* variable = dyn_cast<clang::VarDecl>(decl)) {
        if (needs_tag(*variable))
          edits_.insert_after(tokens_.index(variable->getLocation()), " FERMATA_LOWERED_TAG ");
      } else if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(decl) ||
                 decl->getKind() == clang::Decl::CXXRecord) {
        tag_declarations(*cast<clang::DeclContext>(decl));
      }
    }
  }

 private:
  [[nodiscard]] const clang::FileEntry* get_file(clang::SourceLocation location) const {
    return sources_.getFileEntryForID(sources_.getFileID(sources_.getExpansionLoc(location)));
  }

  bool needs_tag(const clang::FunctionDecl& function) {
    // A tag inside a macro such as Q_OBJECT would expand it, with Clang's definitions.
    if (sources_.isMacroBodyExpansion(function.getLocation()) || !function.isFirstDecl() ||
        function.isImplicit() || function.isInlined() || function.isDeleted() ||
        function.isDefaulted() || function.isPureVirtual() || function.isExternC() ||
        !function.isExternallyVisible() ||
        function.getTemplatedKind() != clang::FunctionDecl::TK_NonTemplate ||
        isa<clang::CXXConversionDecl, clang::CXXDestructorDecl, clang::CXXDeductionGuideDecl>(
            function) ||
        SuspendAnalysis::is_declared_suspend(function)) {
      return false;
    }
    const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
    return refers_to_class(function.getType()) ||
           (method != nullptr && method->isInstance() && refers_to_class(method->getThisType()));
  }

  // A variable that no header declares has no first declaration that all files share.
  bool needs_tag(const clang::VarDecl& variable) {
    return variable.getKind() == clang::Decl::Var && variable.isFirstDecl() &&
           !sources_.isInMainFile(variable.getLocation()) &&
           variable.isThisDeclarationADefinition() == clang::VarDecl::DeclarationOnly &&
           !variable.isExternC() && variable.isExternallyVisible() &&
           refers_to_class(variable.getType());
  }

  // Whether the type leads to a class with suspend virtuals, in every file that sees the
  // declaration.
  bool refers_to_class(clang::QualType type) {
    const auto references = [this](clang::QualType inner) { return refers_to_class(inner); };
    type = clang::QualType(type->getBaseElementTypeUnsafe(), 0);
    if (const auto* prototype = type->getAs<clang::FunctionProtoType>())
      return references(prototype->getReturnType()) ||
             llvm::any_of(prototype->param_types(), references);
    if (const clang::QualType pointee = type->getPointeeType(); !pointee.isNull())
      return references(pointee);
    const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (record == nullptr || !visited_classes_.insert(record).second) return false;
    if (const auto* specialization = dyn_cast<clang::ClassTemplateSpecializationDecl>(record)) {
      for (const clang::TemplateArgument& argument : specialization->getTemplateArgs().asArray()) {
        if (argument.getKind() == clang::TemplateArgument::Type && references(argument.getAsType()))
          return true;
      }
    }
    const clang::CXXRecordDecl* definition = get_written_definition(*record);
    if (definition == nullptr || !is_included(get_file(definition->getLocation()))) return false;
    if (has_suspend_virtual(*definition)) return true;
    // The library's classes mention the program's only through their template arguments.
    if (sources_.isInSystemHeader(definition->getLocation())) return false;
    const auto has_such_type = [&](const auto* member) {
      return !member->isImplicit() && references(member->getType());
    };
    return llvm::any_of(definition->fields(), has_such_type) ||
           llvm::any_of(definition->methods(), has_such_type) ||
           llvm::any_of(definition->bases(), [&](const clang::CXXBaseSpecifier& base) {
             return references(base.getType());
           });
  }

  bool is_included(const clang::FileEntry* header) {
    llvm::SetVector<const clang::FileEntry*>& reached = reached_files_[declaring_file_];
    if (reached.insert(declaring_file_)) {
      for (std::size_t index = 0; index < reached.size(); ++index) {
        for (const clang::FileEntry* file : included_files_.lookup(reached[index]))
          reached.insert(file);
      }
    }
    return reached.contains(header);
  }

  const clang::SourceManager& sources_;
  const Tokens& tokens_;
  Edits& edits_;
  llvm::DenseMap<const clang::FileEntry*, std::vector<const clang::FileEntry*>> included_files_;
  llvm::DenseMap<const clang::FileEntry*, llvm::SetVector<const clang::FileEntry*>> reached_files_;
  const clang::FileEntry* declaring_file_ = nullptr;
  llvm::DenseSet<const clang::CXXRecordDecl*> visited_classes_;
};

}  // namespace

void add_abi_tags(const ParsedUnit& unit, const SuspendAnalysis& analysis, Edits& edits) {
  const bool has_virtual = llvm::any_of(analysis.functions(), [](const WrittenFunction& function) {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(function.decl);
    return method != nullptr && is_suspend_virtual(method);
  });
  if (has_virtual) AbiTagger(unit, edits).tag_declarations(*unit.context.getTranslationUnitDecl());
}

}  // namespace fermata
