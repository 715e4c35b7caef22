#include "driver/translation.h"

#include <llvm/Support/FileSystem.h>

#include "check/check.h"
#include "check/emitter_names.h"
#include "diagnostics/table.h"
#include "driver/errors.h"
#include "driver/stack_sizes.h"
#include "driver/target_macros.h"
#include "emit/conditional_declarations.h"
#include "emit/source_file.h"
#include "frontend/prescan.h"
#include "inspect/measure.h"
#include "inspect/static_stacks.h"
#include "lower/function.h"
#include "lower/report_builder.h"

namespace fermata {
namespace {

std::vector<std::string> defined_identifiers(const SuspendAnalysis& analysis) {
  std::set<std::string> identifiers;
  for (const WrittenFunction& function : analysis.functions()) {
    if (function.lambda == nullptr && function.decl->doesThisDeclarationHaveABody())
      identifiers.insert(function.decl->getNameAsString());
  }
  return {identifiers.begin(), identifiers.end()};
}

}  // namespace

bool Translation::run() {
  bool succeeded = run_once(Diagnostics::printed);
  while (outcome_ == Outcome::needs_substitutions) {
    request_.substituted_files = substitutions_.texts_by_file;
    succeeded = run_once(Diagnostics::printed_if_compiled);
  }
  // If a template does not treat a substitute as the pointer, the errors must be about the source.
  if (outcome_ == Outcome::not_equivalent && !request_.substituted_files.empty()) {
    request_.substituted_files.clear();
    may_substitute_ = false;
    succeeded = run_once(Diagnostics::printed);
  }
  return succeeded && (!uses_stacks_ || wants_report_ || check_stacks()) &&
         (!verifies_ || verify_output());
}

bool Translation::run_once(Diagnostics diagnostics) {
  bool succeeded = false;
  outcome_ = Outcome::not_equivalent;
  const bool started = preprocess(request_, [&](const ParsedUnit& target_view) {
    add_input_paths(request_.input, target_view, inputs_);
    succeeded = pass_through(target_view) || lower_file(target_view, diagnostics);
  });
  // Parsing fails for the same reason, and prints it.
  if (!started) parse(request_, Diagnostics::printed, [](const ParsedUnit& /*unit*/) {});
  return succeeded;
}

bool Translation::pass_through(const ParsedUnit& target_view) {
  if (target_view.reporter.failed() || (!knows_compiler() && spells_trigger_token(target_view)) ||
      !find_trigger_tokens(target_view).empty()) {
    return false;
  }
  output_ = emit_translation_unit(target_view, {}, {target_view, {}, {}, embeds_forced_headers_});
  return !target_view.reporter.failed();
}

bool Translation::lower_file(const ParsedUnit& target_view, Diagnostics diagnostics) {
  const clang::LangOptions& language = target_view.context.getLangOpts();
  if (!language.CPlusPlus17) {
    const char* const standard = language.CPlusPlus14   ? "C++14"
                                 : language.CPlusPlus11 ? "C++11"
                                                        : "C++98";
    return print_error(make_error(diag::err_standard_too_old, request_.input, standard));
  }
  return parse(request_, diagnostics, [&](const ParsedUnit& unit) {
    add_input_paths(request_.input, unit, inputs_);
    if (!unit.reporter.failed_to_compile()) lower(unit, target_view);
  });
}

void Translation::lower(const ParsedUnit& unit, const ParsedUnit& target_view) {
  const SuspendAnalysis analysis(unit.context);
  const bool substitutes = may_substitute_ && add_substitutions(unit, analysis, substitutions_);
  outcome_ = substitutes ? Outcome::needs_substitutions : Outcome::finished;
  const bool is_substituted = !request_.substituted_files.empty();
  if (substitutes && !is_substituted)
    original_decisions_ = collect_template_decisions(unit.context);
  if (!substitutes && is_substituted &&
      collect_template_decisions(unit.context) != original_decisions_)
    outcome_ = Outcome::not_equivalent;
  if (outcome_ != Outcome::finished) return;
  check_declarations(unit, analysis);
  check_calls(unit, analysis);
  check_bodies(unit, analysis);
  check_captures(unit, analysis);
  check_parameters(unit, analysis);
  check_openmp(unit, analysis);
  check_lowered_copies(unit, analysis);
  check_locks(unit, analysis);
  check_sequences(unit, analysis);
  check_emitter_names(unit);
  check_blocking_calls(unit, analysis);
  check_cancellation(unit, analysis);
  const std::optional<std::uint64_t> limit = frame_limit(unit);
  const bool measures = wants_report_ || limit.has_value();
  if (verifies_) source_facts_ = collect_facts(unit.context, &analysis);
  LoweredUnit lowered = lower_unit(unit, analysis, measures, dump_);
  restore_stringized_arguments(unit, substitutions_, lowered.edits);
  calls_.computed_stacks = name_computed_stacks(unit, lowered.edits);
  if (unit.reporter.failed()) return;
  uses_stacks_ = !calls_.computed_stacks.empty() || !stack_demands(unit.context).empty();
  calls_.identifiers = defined_identifiers(analysis);
  std::vector<llvm::StringRef> headers{"fermata/abi/lowered.hpp"};
  if (lowered.needs_run_blocking) headers.emplace_back(run_blocking_header);
  if (lowered.uses_source_location) headers.emplace_back("fermata/abi/source_location.hpp");
  check_inferred_library_templates(unit, analysis, headers);
  llvm::StringSet<> names;
  for (const WrittenFunction& function : analysis.functions()) {
    if (function.decl->getIdentifier() != nullptr && !function.is_inferred)
      names.insert(function.decl->getName());
  }
  const std::string marker_checks = check_conditional_declarations(
      unit, analysis, TargetView(unit, target_view), knows_compiler(), lowered.edits);
  output_ = emit_translation_unit(unit, lowered.edits,
                                  {target_view, headers, names, embeds_forced_headers_});
  report_mismatches(unit);
  output_.text += marker_checks + frame_table_text(lowered.frame_table);
  if (!measures || unit.reporter.failed()) return;
  report_ = std::move(lowered.report);
  if (!measure(request_for_output(), output_.text, report_)) {
    unit.reporter.report({}, diag::err_generated_code_not_parsed, request_.input);
  } else if (!wants_report_) {
    check_frame_sizes(unit, report_, limit.value_or(0));
  }
}

// The output starts with `headers`. The include guards of what they include would skip its edits.
void Translation::check_inferred_library_templates(const ParsedUnit& unit,
                                                   const SuspendAnalysis& analysis,
                                                   llvm::ArrayRef<llvm::StringRef> headers) const {
  const clang::SourceManager& sources = unit.context.getSourceManager();
  std::map<llvm::sys::fs::UniqueID, const clang::FunctionDecl*> templates_by_file;
  for (const WrittenFunction& function : analysis.functions()) {
    const clang::SourceLocation location = sources.getExpansionLoc(function.decl->getLocation());
    if (function.is_inferred && sources.isInSystemHeader(location))
      templates_by_file.emplace(
          sources.getFileEntryForID(sources.getFileID(location))->getUniqueID(), function.decl);
  }
  if (templates_by_file.empty()) return;
  for (const llvm::StringRef header : headers) {
    ParseRequest request = request_;
    request.input = request_.runtime_include_directory + "/" + header.str();
    preprocess(request, [&](const ParsedUnit& runtime) {
      for (const Inclusion& inclusion : runtime.tokens.inclusions()) {
        if (const auto found = templates_by_file.find(inclusion.file.getUniqueID());
            found != templates_by_file.end()) {
          unit.reporter.report(found->second->getLocation(),
                               diag::err_inferred_template_precedes_runtime, found->second);
        }
      }
    });
  }
}

void Translation::report_mismatches(const ParsedUnit& unit) {
  for (const clang::SourceLocation location : output_.code_mismatches) {
    unit.reporter.report(location, diag::err_depends_on_compiler, knows_compiler());
  }
  if (knows_compiler() && output_.macro_mismatches.empty()) {
    if (llvm::Error error =
            find_target_macro_mismatches(request_, unit.context, output_.expanded_macros)
                .moveInto(output_.macro_mismatches)) {
      unit.reporter.report({}, diag::err_cannot_check_macros, llvm::toString(std::move(error)));
    }
  }
  for (const MacroUse& use : output_.macro_mismatches) {
    unit.reporter.report(use.invocation, diag::err_macro_depends_on_compiler, use.name,
                         knows_compiler());
  }
}

// No frame depends on the sizes that are yet to be computed.
ParseRequest Translation::request_for_output() const {
  ParseRequest request = request_;
  request.replacement = output_.text;
  request.substituted_files.clear();
  for (const ComputedStack& stack : calls_.computed_stacks)
    request.flags.push_back("-D" + size_macro(stack.key) + "=0");
  return request;
}

bool Translation::verify_output() const {
  Facts facts;
  if (!parse(request_for_output(), Diagnostics::printed, [&](const ParsedUnit& unit) {
        if (!unit.reporter.failed_to_compile()) facts = collect_facts(unit.context, nullptr);
      })) {
    return print_error(make_error(diag::err_verified_code_not_compiled, request_.input));
  }
  bool is_equivalent = true;
  for (const auto& [position, expected] : source_facts_) {
    for (const std::string& fact : expected) {
      if (facts[position].count(fact) == 0)
        is_equivalent = print_error(make_error(diag::err_verified_fact_missing, position.first,
                                               std::to_string(position.second), fact));
    }
  }
  return is_equivalent;
}

// As far as this file alone can tell.
bool Translation::check_stacks() {
  calls_.has_graph = read_call_graph(request_for_output(), calls_.graph);
  if (!calls_.has_graph)
    return print_error(make_error(diag::err_generated_code_not_parsed, request_.input));
  const StackCheck check(calls_.graph);
  const bool has_weak_function = llvm::any_of(
      calls_.graph.functions, [](const CallGraph::Function& each) { return each.is_weak; });
  for (ComputedStack& stack : calls_.computed_stacks) {
    const std::optional<std::uint64_t> size = check.needed_size(stack.key);
    stack.has_size = size && stack.is_private && !has_weak_function;
    stack.size = stack.has_size ? *size : 0;
  }
  add_size_macros(calls_.computed_stacks, output_.text);
  return check.passes({}, true);
}

void add_input_paths(const std::string& input, const ParsedUnit& unit, Paths& paths) {
  llvm::SetVector<llvm::StringRef> names;
  names.insert(input);
  for (const Inclusion& inclusion : unit.tokens.inclusions()) {
    names.insert(inclusion.file.getName());
  }
  for (const llvm::StringRef name : names) {
    // Build tools drop `..` by the letter, which is wrong behind a symbolic link.
    llvm::SmallString<256> real;
    const bool resolved = name.contains("..") && !llvm::sys::fs::real_path(name, real);
    paths.insert(resolved ? real.str().str() : absolute(name));
  }
}

bool Translation::may_write(const std::string& path) const {
  const auto is_same = [&](const std::string& input) {
    return llvm::sys::fs::equivalent(input, path);
  };
  return !llvm::sys::fs::exists(path) || llvm::none_of(inputs_, is_same) ||
         print_error(make_error(diag::err_output_is_input, path));
}

}  // namespace fermata
