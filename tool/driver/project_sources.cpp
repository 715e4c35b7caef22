#include "driver/project_sources.h"

#include <clang/Driver/Types.h>
#include <llvm/Support/Path.h>

#include <filesystem>

#include "annotate/project_files.h"
#include "diagnostics/table.h"
#include "driver/errors.h"
#include "driver/files.h"
#include "driver/request.h"
#include "emit/source_file.h"

namespace fermata {
namespace {

namespace types = clang::driver::types;

types::ID get_language(const clang::tooling::CompileCommand& command) {
  const std::vector<std::string>& words = command.CommandLine;
  for (std::size_t index = words.size(); index-- > 0;) {
    llvm::StringRef word = words[index];
    if (!word.consume_front("-x")) continue;
    if (word.empty() && index + 1 < words.size()) word = words[index + 1];
    const types::ID type = types::lookupTypeForTypeSpecifier(word.str().c_str());
    if (type != types::TY_INVALID && type != types::TY_Nothing) return type;
  }
  const types::ID type =
      types::lookupTypeForExtension(llvm::sys::path::extension(command.Filename).ltrim('.'));
  const bool has_cxx_driver = llvm::sys::path::filename(words.front()).contains("++");
  return type == types::TY_C && has_cxx_driver ? types::TY_CXX : type;
}

// fermata_transform lists its outputs beside the originals, also before they are built.
bool is_lowered_output(const std::string& path) {
  return llvm::sys::path::stem(path).ends_with(".fermata") || is_generated(path, output_signature);
}

}  // namespace

llvm::Expected<ProjectSources> find_project_sources(const Options& options) {
  auto database = load_database(options);
  if (!database) return database.takeError();
  const std::string database_path = get_database_path(options);
  const std::string build_directory =
      llvm::sys::path::parent_path(resolve_path(database_path)).str();
  std::vector<std::string> excluded_paths;
  llvm::transform(options.excluded_paths, std::back_inserter(excluded_paths), resolve_path);

  ProjectSources sources;
  std::vector<std::string> real_paths;
  std::set<std::tuple<std::string, std::string, Flags>> configurations;
  for (clang::tooling::CompileCommand& command : (*database)->getAllCompileCommands()) {
    const std::string path =
        absolute((std::filesystem::path(command.Directory) / command.Filename).native());
    const std::string real_path = resolve_path(path);
    const auto contains_source = [&](const std::string& excluded) {
      return is_inside_directory(real_path, excluded);
    };
    if (command.CommandLine.empty() || llvm::any_of(excluded_paths, contains_source)) continue;
    const types::ID language = get_language(command);
    if ((language != types::TY_CXX && language != types::TY_C) || is_lowered_output(path)) continue;
    if (!llvm::sys::fs::exists(path) && is_inside_directory(real_path, build_directory)) {
      print_diagnostic(Diagnostic(diag::warn_source_not_generated, real_path));
    } else if (language == types::TY_C) {
      sources.c_paths.insert(real_path);
    } else if (configurations
                   .emplace(real_path, command.Directory,
                            select_preprocessor_flags(command.CommandLine))
                   .second) {
      sources.cxx_sources.push_back({path, std::move(command)});
      real_paths.push_back(real_path);
    }
  }
  if (real_paths.empty()) return make_error(diag::err_no_cxx_sources, database_path);
  sources.root_directory =
      find_common_directory(llvm::sys::path::parent_path(real_paths.front()), real_paths);
  return sources;
}

}  // namespace fermata
