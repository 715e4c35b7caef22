#include "frontend/resource_directory.h"

#include <llvm/Support/FileSystem.h>

#include <filesystem>

namespace fermata {

std::string get_executable_path() {
  static int anchor = 0;
  return llvm::sys::fs::getMainExecutable("fermata", &anchor);
}

// The macro is an absolute path, except in a standalone build.
const std::string& get_resource_directory() {
  static const std::string directory =
      (std::filesystem::path(get_executable_path()).parent_path() / FERMATA_CLANG_RESOURCE_DIR)
          .lexically_normal();
  return directory;
}

}  // namespace fermata
