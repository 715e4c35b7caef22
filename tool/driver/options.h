// The command line.
#pragma once

#include <llvm/Support/Error.h>

#include <cstdint>
#include <string>
#include <vector>

namespace fermata {

struct Options {
  enum class Action : std::uint8_t {
    transpile,
    inspect,
    stacks,
    annotate,
    check_plain,
    cmake_step,
    help,
    version
  };

  Action action = Action::transpile;
  std::string cmake_step;
  std::string input;
  std::string output;  // "-" is the standard output
  std::string depfile;
  std::string calls;
  std::string compiler;
  std::string build_directory;
  std::string function;  // to inspect; empty for all
  std::string format;
  std::string dumped_pass;
  bool verifies = false;
  bool embeds_forced_headers = false;
  std::vector<std::string> calls_files;  // the inputs of `fermata stacks`
  std::vector<std::string> sizes_headers;
  bool is_partial = false;
  bool applies_fixes = false;
  unsigned job_count = 0;  // 0 for one per core
  std::vector<std::string> excluded_paths;
  std::vector<std::string> flags;
  std::string runtime_include_directory;  // found from the tool's own path
};

// An error is one of usage.
llvm::Expected<Options> parse_options(int argc, const char* const* argv);

// Replaces each @FILE with the words in that file.
llvm::Expected<std::vector<std::string>> with_response_files(const std::vector<std::string>& words);

extern const char* const usage;

}  // namespace fermata
