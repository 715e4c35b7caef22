// What only the CMake scripts know of a build. cmake/FermataManifest.cmake writes it, one
// `key value` pair per line.
#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <vector>

#include "frontend/invocation.h"

namespace fermata::cmake {

struct ManifestSource {
  std::string input;        // as in the target's SOURCES
  std::string output_name;  // relative to the target's output directory
  std::string description;
};

struct ManifestTarget {
  std::string name;
  std::string output_directory;
  std::string working_directory;  // of its compiler
  std::string compiler;
  Flags toolchain_flags;  // the code model leaves them out
  Flags tool_flags;
  std::vector<ManifestSource> sources;
  std::vector<std::string> libraries;  // the transformed targets that it may link
  bool is_program = false;
  bool is_built_by_default = false;
};

struct Manifest {
  std::string build_directory;
  std::string configuration;
  std::vector<ManifestTarget> targets;
};

llvm::Expected<Manifest> read_manifest(const std::string& path);

}  // namespace fermata::cmake
