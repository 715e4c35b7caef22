#include <llvm/Support/FileSystem.h>

#include "cmake/dependencies.h"
#include "cmake/steps.h"
#include "driver/errors.h"
#include "driver/files.h"
#include "driver/stacks.h"

namespace fermata::cmake {

bool check_target_stacks(const Options& options) {
  std::ignore = llvm::sys::fs::remove(options.input + ".stamp");
  llvm::Expected<StacksStep> step = read_step<StacksStep>(options.input);
  if (!step) return print_error(step.takeError());

  Options stack_options;
  stack_options.output = step->output_directory + "/" + sizes_header_name;
  stack_options.is_partial = !step->is_program;
  stack_options.sizes_headers = step->library_sizes_headers;
  for (const std::string& path : step->lowered_files)
    stack_options.calls_files.push_back(path + ".calls");
  if (llvm::Error error = create_parent_directories(stack_options.output))
    return print_error(std::move(error));

  std::string summary;
  llvm::raw_string_ostream summary_stream(summary);
  if (!check_stacks(stack_options, summary_stream)) return false;
  if (step->is_program && !write_output(step->output_directory + "/fermata_stacks.txt", summary))
    return false;

  // A build tool knows that the lowered files change in this build, but not their calls files.
  Paths inputs(step->lowered_files.begin(), step->lowered_files.end());
  inputs.insert(step->library_sizes_headers.begin(), step->library_sizes_headers.end());
  return write_stamp(options.input, std::move(inputs));
}

}  // namespace fermata::cmake
