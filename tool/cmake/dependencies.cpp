#include "cmake/dependencies.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include "driver/files.h"
#include "driver/transpile.h"
#include "frontend/resource_directory.h"

namespace fermata::cmake {

bool write_stamp(const std::string& step_path, Paths inputs) {
  const std::string stamp = step_path + ".stamp";
  inputs.insert(step_path);  // Ninja takes a depfile with no input as missing
  return write_output(step_path + ".d", format_make_rule(stamp, inputs)) && write_output(stamp, "");
}

bool record_inputs(const std::string& output, Paths inputs) {
  inputs.insert(get_executable_path());
  return write_output(output + ".inputs", llvm::join(inputs, "\n"));
}

std::vector<std::string> read_recorded_inputs(const std::string& output) {
  const std::string text = read_if_regular_file(output + ".inputs");
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::SplitString(text, lines, "\n");
  return {lines.begin(), lines.end()};
}

bool is_outdated(const std::string& output, const std::string& input) {
  llvm::sys::fs::file_status output_status;
  llvm::sys::fs::file_status input_status;
  return llvm::sys::fs::status(output, output_status) ||
         llvm::sys::fs::status(input, input_status) ||
         input_status.getLastModificationTime() > output_status.getLastModificationTime();
}

bool is_up_to_date(const std::string& output) {
  const std::vector<std::string> inputs = read_recorded_inputs(output);
  return !inputs.empty() && llvm::none_of(inputs, [&](const std::string& input) {
    return is_outdated(output, input);
  });
}

}  // namespace fermata::cmake
