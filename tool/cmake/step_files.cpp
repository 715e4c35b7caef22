#include "cmake/step_files.h"

#include "diagnostics/table.h"
#include "driver/errors.h"
#include "driver/files.h"
#include "driver/yaml.h"

LLVM_YAML_IS_SEQUENCE_VECTOR(fermata::cmake::CompileSettings)

namespace llvm::yaml {

template <>
struct MappingTraits<fermata::cmake::CompileSettings> {
  static void mapping(IO& io, fermata::cmake::CompileSettings& settings) {
    io.mapRequired("input", settings.input);
    io.mapRequired("working_directory", settings.working_directory);
    io.mapRequired("compiler", settings.compiler);
    io.mapRequired("flags", settings.flags);
  }
};

template <>
struct MappingTraits<fermata::cmake::LoweringStep> {
  static void mapping(IO& io, fermata::cmake::LoweringStep& step) {
    MappingTraits<fermata::cmake::CompileSettings>::mapping(io, step.settings);
    io.mapRequired("description", step.description);
    io.mapRequired("output", step.output);
    io.mapRequired("sizes_header", step.sizes_header);
    io.mapRequired("flags_file", step.flags_file);
  }
};

template <>
struct MappingTraits<fermata::cmake::StacksStep> {
  static void mapping(IO& io, fermata::cmake::StacksStep& step) {
    io.mapRequired("output_directory", step.output_directory);
    io.mapRequired("is_program", step.is_program);
    io.mapRequired("lowered_files", step.lowered_files);
    io.mapRequired("library_sizes_headers", step.library_sizes_headers);
  }
};

template <>
struct MappingTraits<fermata::cmake::CheckStep> {
  static void mapping(IO& io, fermata::cmake::CheckStep& step) {
    io.mapRequired("target", step.target);
    io.mapRequired("plain_sources", step.plain_sources);
    io.mapRequired("lowered_files", step.lowered_files);
    io.mapRequired("generated_files", step.generated_files);
  }
};

template <>
struct MappingTraits<fermata::cmake::ProjectStep> {
  static void mapping(IO& io, fermata::cmake::ProjectStep& step) {
    io.mapRequired("check_step_paths", step.check_step_paths);
    io.mapRequired("generated_directories", step.generated_directories);
  }
};

}  // namespace llvm::yaml

namespace fermata::cmake {

template <class Step>
llvm::Expected<Step> read_step(const std::string& path) {
  llvm::Expected<std::string> text = read_file(path);
  if (!text) return text.takeError();
  Step step;
  const std::string error_message = parse_yaml(*text, step);
  if (!error_message.empty()) return make_error(diag::err_invalid_step_file, path, error_message);
  return step;
}

template <class Step>
std::string format_step(Step step) {
  return format_yaml(step);
}

template llvm::Expected<LoweringStep> read_step(const std::string&);
template llvm::Expected<StacksStep> read_step(const std::string&);
template llvm::Expected<CheckStep> read_step(const std::string&);
template llvm::Expected<ProjectStep> read_step(const std::string&);
template std::string format_step(LoweringStep);
template std::string format_step(StacksStep);
template std::string format_step(CheckStep);
template std::string format_step(ProjectStep);

}  // namespace fermata::cmake
