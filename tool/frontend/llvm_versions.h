// What differs between the supported releases of LLVM.
#pragma once

#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Support/VirtualFileSystem.h>

#if CLANG_VERSION_MAJOR >= 22
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Options/Options.h>
#else
#include <clang/AST/RecursiveASTVisitor.h>
#include <clang/Driver/Options.h>
#include <clang/Frontend/Utils.h>
#endif

namespace fermata {

// In both branches, a null `printer` means the standard error, and any other stays the caller's.
#if CLANG_VERSION_MAJOR >= 22

namespace clang_options = clang::options;
using clang::getDriverOptTable;
using AstVisitor = clang::ConstDynamicRecursiveASTVisitor;

inline clang::QualType tag_type(const clang::TagDecl& tag) {
  return tag.getASTContext().getCanonicalTagType(&tag);
}

inline auto new_diagnostics(clang::CompilerInvocation& settings,
                            clang::DiagnosticConsumer* printer) {
  return clang::CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(),
                                                    settings.getDiagnosticOpts(), printer, false);
}

inline auto& get_printer_options(clang::CompilerInvocation& settings) {
  return settings.getDiagnosticOpts();
}

inline auto new_compiler(std::shared_ptr<clang::CompilerInvocation> invocation,
                         clang::DiagnosticConsumer* printer) {
  auto compiler = std::make_unique<clang::CompilerInstance>(std::move(invocation));
  compiler->createVirtualFileSystem();
  compiler->createDiagnostics(printer, false);
  return compiler;
}

#else

namespace clang_options = clang::driver::options;
using clang::driver::getDriverOptTable;

// The part of the later ConstDynamicRecursiveASTVisitor that the tool uses.
class AstVisitor {
 public:
  bool ShouldVisitTemplateInstantiations = false;
  bool ShouldVisitImplicitCode = false;
  bool ShouldWalkTypesOfTypeLocs = true;

  virtual ~AstVisitor() = default;

  bool TraverseAST(const clang::ASTContext& context) {
    return TraverseDecl(context.getTranslationUnitDecl());
  }
  virtual bool TraverseTypeLoc(clang::TypeLoc type, bool /*with_qualifier*/) {
    return Forwarder{{}, *this}.Base::TraverseTypeLoc(type);
  }
  virtual bool TraverseType(clang::QualType type, bool /*with_qualifier*/) {
    return Forwarder{{}, *this}.Base::TraverseType(type);
  }
#define FERMATA_TRAVERSED(APPLY) \
  APPLY(Attr) APPLY(Decl) APPLY(Stmt) APPLY(InitListExpr) APPLY(LambdaExpr)
#define FERMATA_TRAVERSE(Node)                                                        \
  virtual bool Traverse##Node(const clang::Node* node) {                              \
    return Forwarder{{}, *this}.Base::Traverse##Node(const_cast<clang::Node*>(node)); \
  }
  FERMATA_TRAVERSED(FERMATA_TRAVERSE)
#define STMT(Node, Parent) \
  virtual bool Visit##Node(const clang::Node* /*node*/) { return true; }
#include <clang/AST/StmtNodes.inc>
#define DECL(Kind, Parent) \
  virtual bool Visit##Kind##Decl(const clang::Kind##Decl* /*node*/) { return true; }
#include <clang/AST/DeclNodes.inc>

 private:
  struct Forwarder : clang::RecursiveASTVisitor<Forwarder> {
    using Base = RecursiveASTVisitor;
    AstVisitor& visitor;

    bool shouldVisitTemplateInstantiations() const {
      return visitor.ShouldVisitTemplateInstantiations;
    }
    bool shouldVisitImplicitCode() const { return visitor.ShouldVisitImplicitCode; }
    bool shouldWalkTypesOfTypeLocs() const { return visitor.ShouldWalkTypesOfTypeLocs; }
    bool TraverseTypeLoc(clang::TypeLoc type) { return visitor.TraverseTypeLoc(type, true); }
    bool TraverseType(clang::QualType type) { return visitor.TraverseType(type, true); }
#define FERMATA_FORWARD(Node) \
  bool Traverse##Node(clang::Node* node) { return visitor.Traverse##Node(node); }
    FERMATA_TRAVERSED(FERMATA_FORWARD)
#define STMT(Node, Parent) \
  bool Visit##Node(clang::Node* node) { return visitor.Visit##Node(node); }
#include <clang/AST/StmtNodes.inc>
#define DECL(Kind, Parent) \
  bool Visit##Kind##Decl(clang::Kind##Decl* node) { return visitor.Visit##Kind##Decl(node); }
#include <clang/AST/DeclNodes.inc>
  };
};

inline clang::QualType tag_type(const clang::TagDecl& tag) {
  return tag.getASTContext().getTagDeclType(&tag).getCanonicalType();
}

inline auto new_diagnostics(clang::CompilerInvocation& settings,
                            clang::DiagnosticConsumer* printer) {
  return clang::CompilerInstance::createDiagnostics(&settings.getDiagnosticOpts(), printer, false);
}

inline auto* get_printer_options(clang::CompilerInvocation& settings) {
  return &settings.getDiagnosticOpts();
}

inline auto new_compiler(std::shared_ptr<clang::CompilerInvocation> invocation,
                         clang::DiagnosticConsumer* printer) {
  auto compiler = std::make_unique<clang::CompilerInstance>();
  compiler->setInvocation(std::move(invocation));
  compiler->createDiagnostics(printer, false);
  return compiler;
}

#endif

}  // namespace fermata
