// Gathers how to read the input from everything that the command line names.
#pragma once

#include <clang/Tooling/CompilationDatabase.h>
#include <llvm/Support/Error.h>

#include "driver/options.h"
#include "frontend/invocation.h"

namespace fermata {

// With -p, this changes to the directory of the input's command, where its relative paths are
// meant.
llvm::Expected<ParseRequest> make_request(const Options& options);
// The same for one command of the database. `input` is the absolute path of its file.
llvm::Expected<ParseRequest> make_request(const Options& options, const std::string& input,
                                          const clang::tooling::CompileCommand& command);

// The compilation database that -p names.
std::string get_database_path(const Options& options);
llvm::Expected<std::unique_ptr<clang::tooling::CompilationDatabase>> load_database(
    const Options& options);

}  // namespace fermata
