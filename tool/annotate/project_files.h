// Gives the locations of a translation unit in terms that all translation units share.
#pragma once

#include "annotate/summary.h"
#include "frontend/clang.h"

namespace fermata {

class ProjectFiles {
 public:
  // `root_directory` contains all the sources of the project.
  ProjectFiles(const clang::SourceManager& sources, llvm::StringRef root_directory)
      : sources_(sources), root_directory_(root_directory) {}

  // False for a system header outside the root directory. One inside it may be an ordinary header
  // for the library that it belongs to.
  bool may_be_editable(clang::SourceLocation location);

  // These use the location where a macro is expanded.
  Summary::Location describe_location(clang::SourceLocation location);
  Summary::Insertion make_insertion(clang::SourceLocation location);

 private:
  // With no symbolic link; empty for text that is in no file.
  const std::string& get_real_path(clang::FileID file);

  const clang::SourceManager& sources_;
  llvm::StringRef root_directory_;
  std::map<clang::FileID, std::string> real_paths_;
  std::map<clang::FileID, std::uint64_t> hashes_;
};

std::uint64_t hash_file_text(llvm::StringRef text);

// Whether `path` is `directory`, or is inside it. Both must be absolute and normalized.
bool is_inside_directory(llvm::StringRef path, llvm::StringRef directory);

// The innermost directory that contains `directory` and all of `paths`.
std::string find_common_directory(llvm::StringRef directory, llvm::ArrayRef<std::string> paths);

}  // namespace fermata
