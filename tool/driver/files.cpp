#include "driver/files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <csignal>
#include <filesystem>

#include "diagnostics/table.h"
#include "driver/errors.h"
#include "emit/source_file.h"

namespace fermata {
namespace {

namespace fs = llvm::sys::fs;

// Returns the canonical path of the regular file, existing or not, that writing to `path` replaces.
// Returns nothing if `path` must be opened instead, which also reports any error in it.
std::optional<std::string> find_replaceable_file(const std::string& path) {
  constexpr int max_symlink_depth = 40;
  if (path.empty() || path == "-") return std::nullopt;
  std::filesystem::path file = absolute(path);
  for (int depth = 0; depth < max_symlink_depth; ++depth) {
    std::error_code error;
    const std::filesystem::path directory = std::filesystem::canonical(file.parent_path(), error);
    // /dev/stdout and /dev/fd/N lead here. Their owner would not see a replaced file.
    if (error || llvm::StringRef(directory.native()).starts_with("/proc/")) break;
    file = directory / file.filename();
    const std::filesystem::file_status status = std::filesystem::symlink_status(file, error);
    if (!exists(status) || is_regular_file(status)) return file.string();
    if (!is_symlink(status)) break;
    file = directory / std::filesystem::read_symlink(file, error);
  }
  return std::nullopt;
}

std::error_code write_to_stream(llvm::raw_fd_ostream& stream, llvm::StringRef text) {
  stream << text;
  stream.flush();
  const std::error_code error = stream.error();
  stream.clear_error();
  return error;
}

std::error_code append_to_file(const std::string& path, llvm::StringRef text) {
  std::error_code error;
  llvm::raw_fd_ostream stream(path, error, fs::OF_Append);
  return error ? error : write_to_stream(stream, text);
}

// llvm::writeToOutput aborts if the disk is full.
std::error_code replace_file(const std::string& path, llvm::StringRef text) {
  llvm::Expected<fs::TempFile> temporary = fs::TempFile::create(path + ".%%%%%%%%.tmp");
  if (!temporary) return llvm::errorToErrorCode(temporary.takeError());
  llvm::raw_fd_ostream stream(temporary->FD, /*shouldClose=*/false);
  if (const std::error_code error = write_to_stream(stream, text)) {
    llvm::consumeError(temporary->discard());
    return error;
  }
  return llvm::errorToErrorCode(temporary->keep(path));
}

// Writes `text` to a new file in the directory of `path`, with the same permissions and owner.
std::error_code stage_file(const std::string& path, llvm::StringRef text,
                           llvm::SmallVectorImpl<char>& staged_path) {
  fs::file_status status;
  int descriptor = -1;
  std::error_code error = fs::access(path, fs::AccessMode::Write);
  if (!error) error = fs::status(path, status);
  if (!error) error = fs::createUniqueFile(path + ".%%%%%%%%.tmp", descriptor, staged_path);
  if (error) return error;
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  // Only root may give a file away, and any other user's editor would not keep the owner either.
  std::ignore = fs::changeFileOwnership(descriptor, status.getUser(), status.getGroup());
  error = fs::setPermissions(descriptor, status.permissions());
  return error ? error : write_to_stream(stream, text);
}

}  // namespace

std::string make_absolute_output(const std::string& path) {
  return path.empty() || path == "-" ? path : absolute(path);
}

std::string resolve_path(const std::string& path) {
  std::error_code error;
  const std::string resolved = std::filesystem::weakly_canonical(absolute(path), error);
  return error ? absolute(path) : resolved;
}

llvm::Error change_directory(const std::string& path) {
  const std::error_code error = fs::set_current_path(path);
  return error ? make_error(diag::err_cannot_change_directory, path, error.message())
               : llvm::Error::success();
}

llvm::Error create_parent_directories(const std::string& path) {
  const std::error_code error = fs::create_directories(llvm::sys::path::parent_path(path));
  return error ? make_error(diag::err_cannot_write, path, error.message()) : llvm::Error::success();
}

bool is_in_any_directory(llvm::StringRef path, llvm::ArrayRef<std::string> directories) {
  return llvm::any_of(directories,
                      [&](const std::string& directory) { return path.starts_with(directory); });
}

llvm::Expected<std::string> read_file(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (buffer) return (*buffer)->getBuffer().str();
  return make_error(diag::err_cannot_read, path, buffer.getError().message());
}

std::string read_if_regular_file(const std::string& path) {
  const std::optional<std::string> file = find_replaceable_file(path);
  return file ? llvm::expectedToOptional(read_file(*file)).value_or("") : "";
}

bool is_generated(const std::string& path, llvm::StringRef signature) {
  return llvm::StringRef(read_if_regular_file(path)).starts_with(signature);
}

bool would_overwrite(const std::string& output, const std::string& other) {
  if (fs::is_regular_file(output) && fs::equivalent(output, other)) return true;
  const std::optional<std::string> file = find_replaceable_file(output);
  return file ? file == find_replaceable_file(other) : output == "-" && other == "-";
}

llvm::Error write_file(const std::string& path, llvm::StringRef text) {
  const std::optional<std::string> file = find_replaceable_file(path);
  const std::error_code error = file ? replace_file(*file, text) : append_to_file(path, text);
  return error ? make_error(diag::err_cannot_write, path, error.message()) : llvm::Error::success();
}

llvm::Error write_file_if_different(const std::string& path, llvm::StringRef text) {
  return read_if_regular_file(path) == text ? llvm::Error::success() : write_file(path, text);
}

bool write_output(const std::string& path, llvm::StringRef text) {
  llvm::Error error = write_file(path, text);
  return !error || print_error(std::move(error));
}

llvm::Error replace_files(llvm::ArrayRef<FileReplacement> replacements) {
  std::vector<llvm::SmallString<0>> staged_paths(replacements.size());
  const auto roll_back = [&](std::size_t replaced_count, const std::string& path,
                             std::error_code reason) {
    llvm::Error error = make_error(diag::err_cannot_write, path, reason.message());
    for (const auto& [index, replacement] : llvm::enumerate(replacements)) {
      llvm::SmallString<0>& staged_path = staged_paths[index];
      if (index < replaced_count) {
        std::error_code failure = stage_file(replacement.path, replacement.old_text, staged_path);
        if (!failure) failure = fs::rename(staged_path, replacement.path);
        if (failure) {
          error = llvm::joinErrors(
              std::move(error),
              make_error(diag::err_cannot_write, replacement.path, failure.message()));
        }
      }
      std::ignore = fs::remove(staged_path);
    }
    return error;
  };

  // An interruption would leave only some of the files replaced, and the process is about to exit.
  for (const int number : {SIGHUP, SIGINT, SIGTERM, SIGXFSZ})
    std::ignore = std::signal(number, SIG_IGN);
  for (const auto& [index, replacement] : llvm::enumerate(replacements)) {
    if (const auto error = stage_file(replacement.path, replacement.new_text, staged_paths[index]))
      return roll_back(0, replacement.path, error);
  }
  for (const auto& [index, replacement] : llvm::enumerate(replacements)) {
    if (const auto error = fs::rename(staged_paths[index], replacement.path))
      return roll_back(index, replacement.path, error);
  }
  return llvm::Error::success();
}

void remove_if_generated(const std::string& path, llvm::StringRef signature) {
  const std::optional<std::string> file = find_replaceable_file(path);
  if (file && is_generated(*file, signature)) std::ignore = fs::remove(*file);
}

}  // namespace fermata
