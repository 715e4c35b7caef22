#include "cmake/manifest.h"

#include <llvm/ADT/StringExtras.h>

#include "diagnostics/table.h"
#include "driver/errors.h"
#include "driver/files.h"

namespace fermata::cmake {
namespace {

// Returns false if `key` is unknown or out of order.
bool set_target_field(llvm::StringRef key, llvm::StringRef value, ManifestTarget& target) {
  if (key == "output_directory") {
    target.output_directory = value;
  } else if (key == "working_directory") {
    target.working_directory = value;
  } else if (key == "compiler") {
    target.compiler = value;
  } else if (key == "toolchain_flag") {
    target.toolchain_flags.emplace_back(value);
  } else if (key == "tool_flag") {
    if (!value.empty()) target.tool_flags.emplace_back(value);
  } else if (key == "output") {
    target.sources.push_back({"", value.str(), ""});
  } else if (key == "input" && !target.sources.empty()) {
    target.sources.back().input = value;
  } else if (key == "description" && !target.sources.empty()) {
    target.sources.back().description = value;
  } else if (key == "library") {
    target.libraries.emplace_back(value);
  } else if (key == "is_program") {
    target.is_program = true;
  } else if (key == "is_built_by_default") {
    target.is_built_by_default = true;
  } else {
    return false;
  }
  return true;
}

}  // namespace

llvm::Expected<Manifest> read_manifest(const std::string& path) {
  llvm::Expected<std::string> text = read_file(path);
  if (!text) return text.takeError();
  Manifest manifest;
  for (const llvm::StringRef line : llvm::split(*text, '\n')) {
    const auto [key, value] = line.rtrim('\r').split(' ');
    if (key.empty()) continue;
    if (key == "build_directory") {
      manifest.build_directory = value;
    } else if (key == "configuration") {
      manifest.configuration = value;
    } else if (key == "target") {
      manifest.targets.emplace_back().name = value;
    } else if (manifest.targets.empty() || !set_target_field(key, value, manifest.targets.back())) {
      return make_error(diag::err_invalid_step_file, path, "unexpected key '" + key.str() + "'");
    }
  }
  return manifest;
}

}  // namespace fermata::cmake
