#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <filesystem>
#include <set>

#include "cmake/code_model.h"
#include "cmake/manifest.h"
#include "cmake/steps.h"
#include "diagnostics/table.h"
#include "driver/errors.h"
#include "driver/files.h"

namespace fermata::cmake {
namespace {

class Planner {
 public:
  Planner(const Manifest& manifest, const CodeModel& model, std::string step_directory)
      : manifest_(manifest), model_(model), step_directory_(std::move(step_directory)) {
    project_.generated_directories.push_back(manifest.build_directory + "/");
  }

  // Returns the text of each step file by its path.
  llvm::Expected<std::map<std::string, std::string>> plan_steps() {
    std::vector<std::string> default_targets;
    for (const ManifestTarget& target : manifest_.targets) {
      if (model_.count(target.name) == 0)
        return make_error(diag::err_no_code_model, manifest_.configuration,
                          manifest_.build_directory);
      if (target.is_built_by_default) default_targets.push_back(target.name);
      for (const ManifestSource& source : target.sources) plan_lowering(target, source);
    }
    const std::set<std::string> built_targets = add_dependencies(default_targets);
    for (const ManifestTarget& target : manifest_.targets) {
      plan_stacks(target);
      plan_check(target);
      if (built_targets.count(target.name) != 0)
        project_.check_step_paths.push_back(get_step_path(target, "check"));
    }
    add_generated_directories();
    files_[join_path(step_directory_, project_step_name)] = format_step(project_);
    return std::move(files_);
  }

 private:
  [[nodiscard]] std::string get_step_path(const ManifestTarget& target,
                                          const std::string& name) const {
    return step_directory_ + "/" + target.name + "/" + name + ".yaml";
  }

  [[nodiscard]] std::set<std::string> add_dependencies(std::vector<std::string> pending) const {
    std::set<std::string> reached;
    while (!pending.empty()) {
      const auto target = model_.find(pending.back());
      pending.pop_back();
      if (target != model_.end() && reached.insert(target->first).second)
        llvm::append_range(pending, target->second.dependencies);
    }
    return reached;
  }

  static CompileSettings make_settings(const ManifestTarget& target, const std::string& input,
                                       const Flags& source_flags) {
    CompileSettings settings{input, target.working_directory, target.compiler,
                             target.toolchain_flags};
    llvm::append_range(settings.flags, source_flags);
    llvm::append_range(settings.flags, target.tool_flags);
    return settings;
  }

  // As CMake does, this takes a relative path that is not in the source directory as generated.
  static std::string locate_input(const ModelTarget& target, const std::string& input) {
    const std::string path = join_path(target.source_directory, input);
    return llvm::sys::fs::exists(path) ? path : join_path(target.binary_directory, input);
  }

  void plan_lowering(const ManifestTarget& target, const ManifestSource& source) {
    const ModelTarget& model = model_.at(target.name);
    LoweringStep step;
    step.description = source.description;
    step.output = join_path(target.output_directory, source.output_name);
    const auto compiled = model.sources_by_path.find(step.output);
    if (compiled != model.sources_by_path.end() && !source.input.empty()) {
      step.settings =
          make_settings(target, locate_input(model, source.input), compiled->second.flags);
      step.sizes_header =
          std::filesystem::path(join_path(target.output_directory, sizes_header_name))
              .lexically_relative(llvm::sys::path::parent_path(step.output).str())
              .generic_string();
      const std::string flags_argument = "@" + step.output + ".flags";
      if (llvm::is_contained(step.settings.flags, flags_argument)) {
        step.flags_file = flags_argument.substr(1);
        llvm::erase(step.settings.flags, flags_argument);
      }
      // CMake skips AUTOMOC for a target that does not use Qt.
      if (llvm::sys::path::filename(source.input).starts_with("mocs_compilation") &&
          model.sources_by_path.count(step.settings.input) == 0) {
        step.settings = {};
      }
    }
    if (!step.settings.input.empty()) lowered_files_[target.name].push_back(step.output);
    all_outputs_.insert(step.output);
    files_[get_step_path(target, source.output_name)] = format_step(step);
  }

  // A library that this configuration does not link, or that is built later, is no dependency.
  void plan_stacks(const ManifestTarget& target) {
    StacksStep step{target.output_directory, target.is_program, lowered_files_[target.name], {}};
    const std::set<std::string> dependencies = add_dependencies({target.name});
    for (const ManifestTarget& library : manifest_.targets) {
      if (dependencies.count(library.name) == 0 ||
          !llvm::is_contained(target.libraries, library.name))
        continue;
      llvm::append_range(step.lowered_files, lowered_files_[library.name]);
      step.library_sizes_headers.push_back(join_path(library.output_directory, sizes_header_name));
    }
    files_[get_step_path(target, "stacks")] = format_step(step);
  }

  void plan_check(const ManifestTarget& target) {
    CheckStep step{target.name, {}, lowered_files_[target.name], {}};
    for (const auto& [path, source] : model_.at(target.name).sources_by_path) {
      if (all_outputs_.count(path) != 0) continue;
      if (source.is_generated) step.generated_files.push_back(path);
      // A precompiled header is checked as a part of each source that uses it.
      const bool is_header = llvm::is_contained(source.flags, "c++-header");
      if (source.is_compiled_as_cxx && !is_header)
        step.plain_sources.push_back(make_settings(target, path, source.flags));
    }
    files_[get_step_path(target, "check")] = format_step(step);
  }

  // A command may write more files than a target lists, usually beside those.
  void add_generated_directories() {
    for (const ModelTarget& target : llvm::make_second_range(model_)) {
      for (const auto& [path, source] : target.sources_by_path) {
        if (source.is_generated && !is_in_any_directory(path, project_.generated_directories))
          project_.generated_directories.push_back(llvm::sys::path::parent_path(path).str() + "/");
      }
    }
  }

  const Manifest& manifest_;
  const CodeModel& model_;
  std::string step_directory_;
  std::map<std::string, std::vector<std::string>> lowered_files_;  // by target
  std::set<std::string> all_outputs_;
  ProjectStep project_;
  std::map<std::string, std::string> files_;
};

llvm::Error write_steps(const std::string& manifest_path) {
  llvm::Expected<Manifest> manifest = read_manifest(manifest_path);
  if (!manifest) return manifest.takeError();
  llvm::Expected<CodeModel> model =
      read_code_model(manifest->build_directory, manifest->configuration);
  if (!model) return model.takeError();
  auto files =
      Planner(*manifest, *model, llvm::sys::path::parent_path(manifest_path).str()).plan_steps();
  if (!files) return files.takeError();
  for (const auto& [path, text] : *files) {
    if (llvm::Error error = create_parent_directories(path)) return error;
    if (llvm::Error error = write_file_if_different(path, text)) return error;
  }
  return write_file(manifest_path + ".stamp", "");
}

}  // namespace

bool plan_build(const Options& options) {
  llvm::Error error = write_steps(options.input);
  return !error || print_error(std::move(error));
}

}  // namespace fermata::cmake
