// Selects the entries of a compilation database that `fermata annotate` reads.
#pragma once

#include <clang/Tooling/CompilationDatabase.h>
#include <llvm/Support/Error.h>

#include <set>

#include "driver/options.h"

namespace fermata {

struct ProjectSources {
  struct Source {
    std::string path;  // absolute
    clang::tooling::CompileCommand command;
  };

  // A file appears once for each set of flags that it is compiled with.
  std::vector<Source> cxx_sources;
  std::set<std::string> c_paths;
  std::string root_directory;  // contains all C++ sources, and has no symbolic link
};

llvm::Expected<ProjectSources> find_project_sources(const Options& options);

}  // namespace fermata
