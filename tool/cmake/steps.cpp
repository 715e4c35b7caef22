#include "cmake/steps.h"

#include <llvm/ADT/StringSwitch.h>

#include "driver/files.h"

namespace fermata::cmake {
namespace {

using StepFunction = bool (*)(const Options&);

StepFunction find_step(llvm::StringRef name) {
  return llvm::StringSwitch<StepFunction>(name)
      .Case("plan", plan_build)
      .Case("lower", lower_source)
      .Case("lower-if-changed", lower_source_if_changed)
      .Case("inspect", write_inspection_page)
      .Case("stacks", check_target_stacks)
      .Case("check-target", check_target)
      .Case("check-project", check_project)
      .Default(nullptr);
}

}  // namespace

bool is_step_name(llvm::StringRef name) { return find_step(name) != nullptr; }

bool run_step(const Options& options) { return find_step(options.cmake_step)(options); }

llvm::Expected<Options> enter_compile_settings(const Options& options,
                                               const CompileSettings& settings) {
  if (llvm::Error error = change_directory(settings.working_directory)) return error;
  Options result;
  result.runtime_include_directory = options.runtime_include_directory;
  result.input = settings.input;
  result.compiler = settings.compiler;
  if (llvm::Error error = with_response_files(settings.flags).moveInto(result.flags)) return error;
  return result;
}

}  // namespace fermata::cmake
