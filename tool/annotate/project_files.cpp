#include "annotate/project_files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace fermata {

bool ProjectFiles::may_be_editable(clang::SourceLocation location) {
  if (location.isInvalid()) return false;
  location = sources_.getExpansionLoc(location);
  return !sources_.isInSystemHeader(location) ||
         is_inside_directory(get_real_path(sources_.getFileID(location)), root_directory_);
}

Summary::Location ProjectFiles::describe_location(clang::SourceLocation location) {
  location = sources_.getExpansionLoc(location);
  const auto [file, offset] = sources_.getDecomposedLoc(location);
  const std::string& path = get_real_path(file);
  if (path.empty()) return {"<built-in>", true};
  return {llvm::formatv("{0}:{1}:{2}", path, sources_.getLineNumber(file, offset),
                        sources_.getColumnNumber(file, offset)),
          sources_.isInSystemHeader(location)};
}

Summary::Insertion ProjectFiles::make_insertion(clang::SourceLocation location) {
  const auto [file, offset] = sources_.getDecomposedExpansionLoc(location);
  const auto [hash, is_new] = hashes_.try_emplace(file);
  if (is_new) hash->second = hash_file_text(sources_.getBufferData(file));
  return {get_real_path(file), hash->second, offset, {}};
}

const std::string& ProjectFiles::get_real_path(clang::FileID file) {
  const auto [path, is_new] = real_paths_.try_emplace(file);
  const clang::OptionalFileEntryRef entry =
      is_new ? sources_.getFileEntryRefForID(file) : std::nullopt;
  llvm::SmallString<256> real_path;
  if (entry && !llvm::sys::fs::real_path(entry->getName(), real_path))
    path->second = real_path.str();
  return path->second;
}

std::uint64_t hash_file_text(llvm::StringRef text) { return llvm::xxh3_64bits(text); }

bool is_inside_directory(llvm::StringRef path, llvm::StringRef directory) {
  return path.consume_front(directory.rtrim('/')) && (path.empty() || path.starts_with("/"));
}

std::string find_common_directory(llvm::StringRef directory, llvm::ArrayRef<std::string> paths) {
  for (const std::string& path : paths) {
    while (!is_inside_directory(path, directory))
      directory = llvm::sys::path::parent_path(directory);
  }
  return directory.str();
}

}  // namespace fermata
