#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include "cmake/dependencies.h"
#include "cmake/steps.h"
#include "diagnostics/table.h"
#include "driver/errors.h"
#include "driver/files.h"
#include "driver/plain_file.h"

namespace fermata::cmake {
namespace {

enum class Phase : std::uint8_t { before_build, after_build };

// Collects the files that the checks have read.
class Checker {
 public:
  Checker(const Options& options, Phase phase) : options_(options), phase_(phase) {}

  bool check_step(const std::string& step_path) {
    llvm::Expected<CheckStep> step = read_step<CheckStep>(step_path);
    if (!step) return print_error(step.takeError());
    inputs_.insert(step_path);
    bool has_passed = phase_ == Phase::before_build || check_lowering_order(*step);
    for (const CompileSettings& source : step->plain_sources) {
      if (phase_ == Phase::after_build || !llvm::is_contained(step->generated_files, source.input))
        has_passed &= check_source(source, llvm::sys::path::parent_path(step_path));
    }
    return has_passed;
  }

  Paths take_inputs() { return std::move(inputs_); }

 private:
  // A source that passed leaves a marker, named after its settings, so it is read only once.
  bool check_source(const CompileSettings& source, llvm::StringRef marker_directory) {
    const std::string key =
        source.input + '\n' + source.compiler + '\n' + llvm::join(source.flags, "\n");
    const std::string marker =
        (marker_directory + "/" + llvm::utohexstr(llvm::xxh3_64bits(key)) + ".checked").str();
    if (is_up_to_date(marker)) {
      const std::vector<std::string> recorded = read_recorded_inputs(marker);
      inputs_.insert(recorded.begin(), recorded.end());
      return true;
    }
    std::ignore = llvm::sys::fs::remove(marker);
    // A hand-written custom command has lowered it.
    if (is_generated(source.input, output_signature)) return true;
    if (phase_ == Phase::before_build && !llvm::sys::fs::exists(source.input)) return true;

    llvm::Expected<Options> options = enter_compile_settings(options_, source);
    if (!options) return print_error(options.takeError());
    // The marker must be older than any header that changes during the check.
    const std::string pending_marker = marker + ".pending";
    if (!write_output(pending_marker, "")) return false;
    PlainFileCheck result = check_plain(*options);
    inputs_.insert(result.inputs.begin(), result.inputs.end());
    if (!result.may_skip_tool) return false;
    if (phase_ == Phase::before_build && result.has_preprocessor_error) return true;
    if (!record_inputs(marker, std::move(result.inputs))) return false;
    const std::error_code error = llvm::sys::fs::rename(pending_marker, marker);
    return !error || print_error(make_error(diag::err_cannot_write, marker, error.message()));
  }

  // Outside a target's directory, only Ninja can make a command wait for its generated files.
  bool check_lowering_order(const CheckStep& step) {
    for (const std::string& output : step.lowered_files) {
      for (const std::string& input : read_recorded_inputs(output)) {
        if (!llvm::is_contained(step.generated_files, input)) continue;
        inputs_.insert(input);
        if (is_outdated(output, input))
          return print_error(
              make_error(diag::err_lowered_before_generated, output, input, step.target));
      }
    }
    return true;
  }

  const Options& options_;
  Phase phase_;
  Paths inputs_;
};

}  // namespace

bool check_target(const Options& options) {
  std::ignore = llvm::sys::fs::remove(options.input + ".stamp");
  const llvm::StringRef step_directory =
      llvm::sys::path::parent_path(llvm::sys::path::parent_path(options.input));
  llvm::Expected<ProjectStep> project =
      read_step<ProjectStep>((step_directory + "/" + project_step_name).str());
  if (!project) return print_error(project.takeError());
  Checker checker(options, Phase::before_build);
  if (!checker.check_step(options.input)) return false;
  // The target's commands wait for this step, so a dependency on their outputs would be a cycle.
  Paths inputs = checker.take_inputs();
  inputs.remove_if([&](const std::string& path) {
    return is_in_any_directory(path, project->generated_directories);
  });
  return write_stamp(options.input, std::move(inputs));
}

bool check_project(const Options& options) {
  std::ignore = llvm::sys::fs::remove(options.input + ".stamp");
  llvm::Expected<ProjectStep> project = read_step<ProjectStep>(options.input);
  if (!project) return print_error(project.takeError());
  Checker checker(options, Phase::after_build);
  bool has_passed = true;
  for (const std::string& path : project->check_step_paths) has_passed &= checker.check_step(path);
  return has_passed && write_stamp(options.input, checker.take_inputs());
}

}  // namespace fermata::cmake
