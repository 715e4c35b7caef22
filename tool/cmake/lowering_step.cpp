#include "cmake/dependencies.h"
#include "cmake/forced_headers.h"
#include "cmake/steps.h"
#include "driver/errors.h"
#include "driver/files.h"
#include "driver/inspection.h"
#include "driver/stack_sizes.h"
#include "driver/transpile.h"

namespace fermata::cmake {
namespace {

// CMake runs the command of a conditional source in every configuration.
bool write_empty_output(const std::string& step_path, const std::string& output) {
  Paths inputs;
  inputs.insert(step_path);
  return write_output(output + ".d", format_make_rule(output, inputs)) &&
         write_output(output + ".flags", "") && record_inputs(output, inputs) &&
         write_output(output, "// This configuration has no such source.\nextern \"C\" {}\n");
}

bool run_lowering(const Options& step_options, const LoweringStep& step) {
  if (llvm::Error error = create_parent_directories(step.output))
    return print_error(std::move(error));
  if (step.settings.input.empty()) return write_empty_output(step_options.input, step.output);
  llvm::Expected<Options> options = enter_compile_settings(step_options, step.settings);
  if (!options) return print_error(options.takeError());
  options->output = step.output;
  options->depfile = step.output + ".d";
  options->calls = step.output + ".calls";
  options->embeds_forced_headers = !step.flags_file.empty();
  return transpile(*options, [&](const ParseRequest& request, const Translation& translation,
                                 std::string& text) {
    include_sizes_header(step.sizes_header, text);
    if (options->embeds_forced_headers) {
      if (llvm::Error error = write_cancelling_flags(request, translation.inlined_forced_headers(),
                                                     step.flags_file))
        return print_error(std::move(error));
    }
    Paths inputs = translation.inputs();
    inputs.insert(step_options.input);
    return record_inputs(step.output, std::move(inputs));
  });
}

}  // namespace

bool lower_source(const Options& options) {
  llvm::Expected<LoweringStep> step = read_step<LoweringStep>(options.input);
  return step ? run_lowering(options, *step) : print_error(step.takeError());
}

bool lower_source_if_changed(const Options& options) {
  llvm::Expected<LoweringStep> step = read_step<LoweringStep>(options.input);
  if (!step) return print_error(step.takeError());
  if (is_up_to_date(step->output)) return true;
  llvm::outs() << step->description << '\n';
  llvm::outs().flush();
  return run_lowering(options, *step);
}

bool write_inspection_page(const Options& options) {
  llvm::Expected<LoweringStep> step = read_step<LoweringStep>(options.input);
  if (!step) return print_error(step.takeError());
  if (step->settings.input.empty()) return true;
  llvm::Expected<Options> inspection = enter_compile_settings(options, step->settings);
  if (!inspection) return print_error(inspection.takeError());
  inspection->output = step->output + ".html";
  inspection->format = "html";
  inspection->embeds_forced_headers = true;
  llvm::outs() << "Writing " << inspection->output << '\n';
  return inspect(*inspection);
}

}  // namespace fermata::cmake
