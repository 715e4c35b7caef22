#include "driver/request.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/StringSaver.h>

#include "diagnostics/table.h"
#include "driver/compiler.h"
#include "driver/errors.h"
#include "driver/files.h"
#include "emit/source_file.h"

namespace fermata {
namespace {

bool is_program(const std::string& name) {
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
  return path && llvm::sys::fs::can_execute(*path);
}

// As in Make's CXX, the program may be followed by arguments: "ccache g++".
Flags compiler_words(const std::string& compiler) {
  if (compiler.empty()) return {};
  if (is_program(compiler)) return {compiler};
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(compiler, saver, words);
  return words.empty() ? Flags{compiler} : Flags(words.begin(), words.end());
}

// The compiler of a command, behind any launchers. None if it is not on this machine.
Flags compiler_of(const Flags& command, const std::string& input) {
  const auto end = llvm::find_if_not(command, [&](const std::string& word) {
    return is_program(word) && !llvm::sys::fs::equivalent(word, input);
  });
  return {command.begin(), end};
}

llvm::Error check_input(const std::string& input) {
  bool is_regular_file = false;
  if (const std::error_code error = llvm::sys::fs::is_regular_file(input, is_regular_file))
    return make_error(diag::err_cannot_read, input, error.message());
  return is_regular_file ? llvm::Error::success()
                         : make_error(diag::err_input_not_regular_file, input);
}

// `command` is null without -p.
llvm::Expected<ParseRequest> build_request(const Options& options, const std::string& input,
                                           const clang::tooling::CompileCommand* command) {
  ParseRequest request;
  request.input = input;
  request.runtime_include_directory = options.runtime_include_directory;
  Flags compiler = compiler_words(options.compiler);
  if (command != nullptr) {
    if (!compiler.empty() && llvm::sys::path::has_parent_path(compiler.front())) {
      compiler.front() = absolute(compiler.front());
    }
    if (llvm::Error error = change_directory(command->Directory)) return error;
    if (llvm::Error error = with_response_files(command->CommandLine).moveInto(request.flags))
      return error;
    if (compiler.empty()) compiler = compiler_of(request.flags, request.input);
  }
  llvm::append_range(request.flags, options.flags);
  if (!compiler.empty()) {
    if (llvm::Error error = adopt_compiler(compiler, request)) return error;
  }
  return request;
}

}  // namespace

std::string get_database_path(const Options& options) {
  return llvm::sys::fs::is_regular_file(options.build_directory)
             ? options.build_directory
             : options.build_directory + "/compile_commands.json";
}

llvm::Expected<std::unique_ptr<clang::tooling::CompilationDatabase>> load_database(
    const Options& options) {
  const std::string path = get_database_path(options);
  std::string reason;
  auto database = clang::tooling::JSONCompilationDatabase::loadFromFile(
      path, reason, clang::tooling::JSONCommandLineSyntax::AutoDetect);
  if (database == nullptr) return make_error(diag::err_cannot_read, path, reason);
  return database;
}

llvm::Expected<ParseRequest> make_request(const Options& options, const std::string& input,
                                          const clang::tooling::CompileCommand& command) {
  if (llvm::Error error = check_input(input)) return error;
  return build_request(options, input, &command);
}

llvm::Expected<ParseRequest> make_request(const Options& options) {
  if (llvm::Error error = check_input(options.input)) return error;
  if (options.build_directory.empty()) return build_request(options, options.input, nullptr);
  auto database = load_database(options);
  if (!database) return database.takeError();
  const std::string input = absolute(options.input);
  const auto commands = (*database)->getCompileCommands(input);
  if (commands.empty() || commands[0].CommandLine.empty())
    return make_error(diag::err_no_compile_command, get_database_path(options), input);
  return build_request(options, input, &commands.front());
}

}  // namespace fermata
