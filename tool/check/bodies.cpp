// What a body that suspends may contain.
#include <clang/Basic/Builtins.h>

#include "check/check.h"
#include "diagnostics/table.h"
#include "frontend/walk.h"

namespace fermata {
namespace {

// Only a statement expression can put one there.
bool jumps_in_loop_header(const clang::Stmt& statement) {
  const clang::Stmt* body = nullptr;
  if (const auto* loop = dyn_cast<clang::ForStmt>(&statement)) body = loop->getBody();
  if (const auto* loop = dyn_cast<clang::WhileStmt>(&statement)) body = loop->getBody();
  if (const auto* loop = dyn_cast<clang::DoStmt>(&statement)) body = loop->getBody();
  return body != nullptr && llvm::any_of(statement.children(), [&](const clang::Stmt* part) {
           return part != body &&
                  any_evaluated(part, llvm::IsaPred<clang::BreakStmt, clang::ContinueStmt>);
         });
}

const DiagnosticKind* diagnose_unsupported_statement(const clang::Stmt& statement) {
  if (isa<clang::IndirectGotoStmt>(statement)) return &diag::err_computed_goto;
  if (jumps_in_loop_header(statement)) return &diag::err_jump_in_loop_header;
  const auto* call = dyn_cast<clang::CallExpr>(&statement);
  const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || callee->getIdentifier() == nullptr) return nullptr;
  const bool global = callee->isExternC() || callee->getBuiltinID() != 0;
  if (global && callee->getName().contains("alloca") && callee->getBuiltinID() != 0) {
    return &diag::err_alloca;
  }
  if (global &&
      (callee->getName().ends_with("setjmp") || callee->hasAttr<clang::ReturnsTwiceAttr>())) {
    return &diag::err_setjmp;
  }
  return nullptr;
}

void check_body(const CallSite& first_suspension, Reporter& reporter) {
  const clang::FunctionDecl& function = *first_suspension.caller;
  const auto report = [&](clang::SourceLocation location, const DiagnosticKind& kind,
                          const auto&... arguments) {
    reporter.report(location, kind, describe_function(function), arguments...);
    reporter.report(first_suspension.call->getExprLoc(), diag::note_suspension_point,
                    describe_function(*first_suspension.callee));
  };
  for_each_evaluated(function.getBody(), [&](const clang::Stmt& statement) {
    if (const DiagnosticKind* error = diagnose_unsupported_statement(statement)) {
      report(statement.getBeginLoc(), *error);
    }
    const auto* declaration = dyn_cast<clang::DeclStmt>(&statement);
    if (declaration == nullptr) return true;
    for (const clang::Decl* decl : declaration->decls()) {
      const auto* variable = dyn_cast<clang::VarDecl>(decl);
      if (variable != nullptr && variable->getType()->isVariablyModifiedType()) {
        report(variable->getLocation(), diag::err_variable_length_array, variable);
      }
    }
    return true;
  });
}

}  // namespace

void check_bodies(const ParsedUnit& unit, const SuspendAnalysis& analysis) {
  llvm::DenseSet<const clang::FunctionDecl*> checked;
  for (const CallSite& site : analysis.suspend_calls()) {
    if (site.context == EvaluationContext::body && analysis.suspends(*site.caller) &&
        checked.insert(site.caller).second) {
      check_body(site, unit.reporter);
    }
  }
}

}  // namespace fermata
