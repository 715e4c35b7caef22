// The settings of each build step. `fermata cmake plan` writes them, and keeps the time stamp of an
// unchanged file, so a step runs again only if its own settings have changed. Paths are absolute.
#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <vector>

#include "frontend/invocation.h"

namespace fermata::cmake {

struct CompileSettings {
  std::string input;
  std::string working_directory;
  std::string compiler;
  Flags flags;
};

struct LoweringStep {
  CompileSettings settings;  // with no input if this configuration has no such source
  std::string description;   // for the build log
  std::string output;
  std::string sizes_header;  // relative to the output
  std::string flags_file;    // that the output's compiler reads, if it may have forced headers
};

struct StacksStep {
  std::string output_directory;
  bool is_program = false;
  std::vector<std::string> lowered_files;  // of the target and its libraries
  std::vector<std::string> library_sizes_headers;
};

struct CheckStep {
  std::string target;
  std::vector<CompileSettings> plain_sources;
  std::vector<std::string> lowered_files;
  std::vector<std::string> generated_files;  // by the project's own commands
};

struct ProjectStep {
  std::vector<std::string> check_step_paths;       // of the targets that are built by default
  std::vector<std::string> generated_directories;  // each ends with a slash
};

inline constexpr char sizes_header_name[] = "fermata_stacks.h";
inline constexpr char project_step_name[] = "project.yaml";

// `Step` is one of the types above.
template <class Step>
llvm::Expected<Step> read_step(const std::string& path);
template <class Step>
std::string format_step(Step step);

}  // namespace fermata::cmake
