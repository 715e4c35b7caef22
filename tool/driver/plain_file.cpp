#include "driver/plain_file.h"

#include "check/suspend_analysis.h"
#include "diagnostics/table.h"
#include "driver/errors.h"
#include "driver/request.h"
#include "frontend/attributes.h"
#include "frontend/parse.h"
#include "frontend/prescan.h"
#include "inspect/static_stacks.h"

namespace fermata {
namespace {

// The alternatives of diag::err_not_lowered.
enum Reason : std::uint8_t { includes_virtual, declares_function, calls_function, includes_stack };

// Always false. Clang's own diagnostics are hidden in this mode, so it prints the error itself.
bool reject(const std::string& input, clang::SourceLocation location, Reason reason,
            const clang::NamedDecl& subject) {
  const clang::SourceManager& sources = subject.getASTContext().getSourceManager();
  return print_error(make_error(diag::err_not_lowered, input, static_cast<int>(reason),
                                subject.getQualifiedNameAsString()),
                     sources.getExpansionLoc(location).printToString(sources));
}

bool is_in_input(clang::SourceLocation where, const clang::ASTContext& context) {
  const clang::SourceManager& sources = context.getSourceManager();
  return sources.isWrittenInMainFile(sources.getExpansionLoc(where));
}

// With a virtual function, the file would disagree with the lowered ones on what the class's table
// holds, and the linker would not notice.
bool check_members(const std::string& input, const clang::DeclContext& scope) {
  for (const clang::Decl* member : scope.decls()) {
    if (const auto* generic = dyn_cast<clang::TemplateDecl>(member)) {
      member = generic->getTemplatedDecl();
    }
    const auto* function = dyn_cast_or_null<clang::FunctionDecl>(member);
    if (function != nullptr && has_attribute(*function, AttributeKind::suspend)) {
      const clang::SourceLocation where = function->getLocation();
      if (function->isVirtualAsWritten()) {
        return reject(input, where, includes_virtual, *function);
      }
      if (is_in_input(where, function->getASTContext())) {
        return reject(input, where, declares_function, *function);
      }
    }
    const auto* inner = dyn_cast_or_null<clang::DeclContext>(member);
    if (inner != nullptr && !check_members(input, *inner)) return false;
  }
  return true;
}

bool check_unit(const std::string& input, const ParsedUnit& unit) {
  if (!check_members(input, *unit.context.getTranslationUnitDecl())) return false;
  if (unit.reporter.failed_to_compile()) return true;
  // The file would disagree with the lowered ones on the stack's size.
  if (const clang::NamedDecl* stack = first_computed_stack(unit))
    return reject(input, stack->getLocation(), includes_stack, *stack);
  const SuspendAnalysis analysis(unit.context);
  for (const CallSite& site : analysis.suspend_calls()) {
    if (!is_lambda(site.callee) && is_in_input(site.call->getExprLoc(), unit.context)) {
      return reject(input, site.call->getExprLoc(), calls_function, *site.callee);
    }
  }
  return true;
}

}  // namespace

PlainFileCheck check_plain(const Options& options) {
  PlainFileCheck result;
  llvm::Expected<ParseRequest> request = make_request(options);
  if (!request) {
    print_error(request.takeError());
    return result;
  }
  bool has_clue = false;
  result.may_skip_tool = preprocess(*request, [&](const ParsedUnit& unit) {
    has_clue = !find_trigger_tokens(unit).empty();
    result.has_preprocessor_error = unit.reporter.failed();
    add_input_paths(request->input, unit, result.inputs);
  });
  if (!result.may_skip_tool) {
    // Clang could not start. Parsing fails for the same reason, and prints it.
    parse(*request, Diagnostics::printed, [](const ParsedUnit& /*unit*/) {});
  } else if (has_clue) {
    parse(*request, Diagnostics::hidden, [&](const ParsedUnit& unit) {
      result.may_skip_tool = result.may_skip_tool && check_unit(options.input, unit);
    });
  }
  return result;
}

}  // namespace fermata
