#include "cmake/forced_headers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "diagnostics/table.h"
#include "driver/errors.h"
#include "driver/files.h"
#include "emit/source_file.h"

namespace fermata::cmake {
namespace {

// A spec file can delete options from GCC's command line.
llvm::Expected<Flags> cancel_for_gcc(const std::string& base_path) {
  const std::string specs = base_path + ".specs";
  if (llvm::Error error = write_file(specs, "*self_spec:\n+ %<include*\n\n")) return error;
  return Flags{"-specs=" + specs};
}

// Empty if no precompiled header is used. CMake writes `-Xclang -include-pch -Xclang FILE`.
std::string find_precompiled_header(Flags flags) {
  llvm::erase(flags, "-Xclang");
  const auto option = llvm::find(flags, "-include-pch");
  return flags.end() - option >= 2 ? absolute(option[1]) : "";
}

llvm::Error precompile_header(const ParseRequest& request, const Flags& arguments) {
  Flags command = request.compiler;
  llvm::append_range(command, platform_flags(request.compiler_flags));
  command.insert(command.end(), {"-w", "-Qunused-arguments", "-xc++-header"});
  llvm::append_range(command, arguments);
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(command.front());
  if (!program) return make_error(diag::err_compiler_not_found, command.front());
  const int status = llvm::sys::ExecuteAndWait(
      *program, std::vector<llvm::StringRef>(command.begin(), command.end()));
  if (status == 0) return llvm::Error::success();
  return make_error(diag::err_compiler_failed, llvm::join(command, " "),
                    "exit status " + std::to_string(status));
}

// An overlay makes Clang read empty files in place of the headers and their precompiled form.
llvm::Expected<Flags> cancel_for_clang(const ParseRequest& request,
                                       llvm::ArrayRef<std::string> headers,
                                       const std::string& base_path) {
  const std::string overlay_path = base_path + ".overlay";
  const std::string empty_header = base_path + ".empty.h";
  const std::string empty_precompiled_header = base_path + ".empty.pch";
  const std::string precompiled_header = find_precompiled_header(request.compiler_flags);

  llvm::vfs::YAMLVFSWriter overlay;
  for (const std::string& header : headers) overlay.addFileMapping(header, empty_header);
  if (!precompiled_header.empty())
    overlay.addFileMapping(precompiled_header, empty_precompiled_header);
  std::string text;
  llvm::raw_string_ostream stream(text);
  overlay.write(stream);
  if (llvm::Error error = write_file(overlay_path, text)) return error;
  if (llvm::Error error = write_file(empty_header, "")) return error;
  if (!precompiled_header.empty()) {
    if (llvm::Error error = precompile_header(
            request, {"-ivfsoverlay", overlay_path, empty_header, "-o", empty_precompiled_header}))
      return error;
  }
  return Flags{"-ivfsoverlay", overlay_path};
}

}  // namespace

llvm::Error write_cancelling_flags(const ParseRequest& request,
                                   llvm::ArrayRef<std::string> inlined_headers,
                                   const std::string& flags_file) {
  if (inlined_headers.empty()) return write_file(flags_file, "");
  llvm::Expected<Flags> flags = llvm::is_contained(request.compiler_macros, "__clang__=1")
                                    ? cancel_for_clang(request, inlined_headers, flags_file)
                                    : cancel_for_gcc(flags_file);
  if (!flags) return flags.takeError();
  std::string text;
  llvm::raw_string_ostream stream(text);
  for (const std::string& flag : *flags) {
    llvm::sys::printArg(stream, flag, /*Quote=*/true);
    stream << '\n';
  }
  return write_file(flags_file, text);
}

}  // namespace fermata::cmake
