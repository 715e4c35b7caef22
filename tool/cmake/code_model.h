// The targets of a build as CMake's file API describes them, for every generator.
#pragma once

#include <llvm/Support/Error.h>

#include <map>
#include <string>
#include <vector>

#include "frontend/invocation.h"

namespace fermata::cmake {

struct ModelSource {
  bool is_generated = false;
  bool is_compiled_as_cxx = false;
  Flags flags;
};

struct ModelTarget {
  std::string source_directory;
  std::string binary_directory;
  std::map<std::string, ModelSource> sources_by_path;  // absolute paths
  std::vector<std::string> dependencies;               // the targets that are built first
};

using CodeModel = std::map<std::string, ModelTarget>;  // by name

llvm::Expected<CodeModel> read_code_model(const std::string& build_directory,
                                          const std::string& configuration);

// Returns `path` as it is if it is absolute, and otherwise below `directory`.
std::string join_path(const std::string& directory, const std::string& path);

}  // namespace fermata::cmake
