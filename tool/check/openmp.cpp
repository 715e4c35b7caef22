// The runtime of OpenMP runs a construct on native stacks that a suspension cannot leave.
#include <clang/AST/StmtOpenMP.h>

#include "check/check.h"
#include "diagnostics/table.h"
#include "frontend/walk.h"

namespace fermata {

void check_openmp(const ParsedUnit& unit, const SuspendAnalysis& analysis) {
  if (unit.context.getLangOpts().OpenMP == 0) return;
  for (const CallSite& site : analysis.suspend_calls()) {
    if (site.context != EvaluationContext::body) continue;
    for_each_evaluated(site.caller->getBody(), [&](const clang::Stmt& statement) {
      if (!isa<clang::OMPExecutableDirective>(statement)) return true;
      bool contains_call = false;
      Walk walk;
      walk.on_statement = [&](const clang::Stmt& inner) {
        contains_call = contains_call || &inner == site.call;
        return !contains_call;
      };
      walk.over(&statement);
      if (contains_call) {
        unit.reporter.report(site.call->getExprLoc(), diag::err_call_in_openmp_construct,
                             describe_function(*site.callee));
        unit.reporter.report(statement.getBeginLoc(), diag::note_openmp_directive);
      }
      return false;
    });
  }
}

}  // namespace fermata
