#include "driver/options.h"
#include "cmake/steps.h"
#include "diagnostics/table.h"
#include "driver/errors.h"
#include "driver/files.h"
#include "frontend/resource_directory.h"
#include "passes/pipeline.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace fermata {

const char* const usage =
    R"(usage: fermata INPUT.cpp -o OUTPUT.cpp [options] [-- compile flags]
       fermata inspect INPUT.cpp [--function NAME] [--format FORMAT] [options] [-- compile flags]
       fermata stacks CALLS... [-o SIZES.h] [--sizes SIZES.h]... [--partial]
       fermata annotate -p BUILD_DIR [--fix] [-j N] [--exclude PATH]... [-- compile flags]
       fermata --check-plain INPUT.cpp [options] [-- compile flags]

Lowers the [[suspend]] functions of a C++ file, and of the headers that it includes, to plain C++.
Compile the output with the same flags, plus `pkg-config --cflags --libs fermata`.
`inspect` shows the states, frames and generated code instead, on the standard output by default.
`stacks` checks the StaticStacks of a program, and writes the sizes that depend on several files.
`annotate` prints a diff that adds [[suspend]] to a project's callers of suspend functions, and lists
what blocks that.

  -o FILE          where to write the generated code; - is the standard output
  --depfile FILE   also write the files that were read, as a Makefile rule
  --calls FILE     also write what `stacks` needs to know of this input
  --compiler CXX   take the target, system headers and macros from this compiler
  -p BUILD_DIR     take the compile flags from BUILD_DIR/compile_commands.json
  --embed-forced   if headers forced in with -include need lowering, put them into the output,
                   whose second line then says to compile it without -include
  --verify         parse the output, and check that it has the source's callees, constants and
                   class layouts
  --dump-ir PASS   write the IR after that pass instead of C++
  --check-plain    write nothing, and reject the input if it must not skip the tool
  --function NAME  inspect only this function, or the lambdas in it if it is plain
  --format FORMAT  text (the default), json, dot, html, or code
  --sizes FILE     an earlier output of `stacks`, which some of the files were compiled with
  --partial        the files are a library, whose callees may be defined elsewhere
  --fix            apply the diff of `annotate` instead of printing it
  -j N             how many files `annotate` parses at once; the default is one per core
  --exclude PATH   `annotate` skips the compile commands of this file or directory
  @FILE            read more arguments from FILE
  --help           show this text
  --version        show the version

Exit status: 0 done, 1 the input was rejected, 2 bad usage.
)";

namespace {

std::string runtime_include_directory() {
  const std::string tool = get_executable_path();
  return (llvm::sys::path::parent_path(llvm::sys::path::parent_path(tool)) + "/include").str();
}

// Each option must apply to the command that it is given to.
llvm::Error check_options_apply(const Options& options, llvm::ArrayRef<llvm::StringRef> names) {
  using Action = Options::Action;
  const Action action = options.action;
  for (const llvm::StringRef name : names) {
    const bool applies =
        llvm::StringSwitch<bool>(name)
            .Case("-o", action != Action::check_plain && action != Action::annotate)
            .Case("--depfile", action == Action::transpile)
            .Case("--calls", action == Action::transpile)
            .Case("--verify", action == Action::transpile)
            .Case("--dump-ir", action == Action::transpile)
            .Case("--function", action == Action::inspect)
            .Case("--format", action == Action::inspect)
            .Case("--sizes", action == Action::stacks)
            .Case("--partial", action == Action::stacks)
            .Case("--fix", action == Action::annotate)
            .Case("-j", action == Action::annotate)
            .Case("--exclude", action == Action::annotate)
            .Default(action != Action::stacks);
    if (applies) continue;
    const char* const command = action == Action::inspect       ? "fermata inspect"
                                : action == Action::stacks      ? "fermata stacks"
                                : action == Action::annotate    ? "fermata annotate"
                                : action == Action::check_plain ? "fermata --check-plain"
                                                                : "fermata INPUT -o OUTPUT";
    return make_error(diag::err_option_not_for_command, name, command);
  }
  return llvm::Error::success();
}

llvm::Error check_outputs_are_distinct(const Options& options) {
  std::vector<std::string> inputs{options.input};
  llvm::append_range(inputs, options.calls_files);
  llvm::append_range(inputs, options.sizes_headers);
  std::vector<std::string> earlier_outputs;
  for (const std::string& output : {options.output, options.depfile, options.calls}) {
    if (output.empty()) continue;
    const auto collides = [&](const std::string& other) { return would_overwrite(output, other); };
    if (llvm::any_of(inputs, collides)) return make_error(diag::err_output_is_input, output);
    if (llvm::any_of(earlier_outputs, collides))
      return make_error(diag::err_outputs_are_same_file, output);
    earlier_outputs.push_back(output);
  }
  const std::string old_output = read_if_regular_file(options.output);
  if (!old_output.empty() && !llvm::StringRef(old_output).starts_with(output_signature) &&
      options.action == Options::Action::transpile &&
      is_generated(options.input, output_signature)) {
    return make_error(diag::err_swapped_input_and_output, options.input, options.output);
  }
  return llvm::Error::success();
}

llvm::Error validate(const Options& options, llvm::ArrayRef<llvm::StringRef> option_names) {
  using Action = Options::Action;
  if (llvm::Error error = check_options_apply(options, option_names)) return error;
  if (options.action == Action::annotate) {
    if (!options.input.empty()) return make_error(diag::err_unexpected_input, options.input);
    return options.build_directory.empty() ? make_error(diag::err_no_build_directory)
                                           : llvm::Error::success();
  }
  if (options.input.empty() && options.calls_files.empty()) return make_error(diag::err_no_input);
  if (options.action == Action::transpile && options.output.empty())
    return make_error(diag::err_no_output);
  if (options.output == "-" && (options.action == Action::stacks || !options.calls.empty())) {
    return make_error(diag::err_output_must_be_file,
                      options.calls.empty() ? "fermata stacks" : "--calls");
  }
  if (options.action == Action::inspect &&
      !llvm::is_contained({"text", "json", "dot", "html", "code"}, options.format)) {
    return make_error(diag::err_unknown_format, options.format);
  }
  if (!options.dumped_pass.empty() && !llvm::is_contained(get_pass_names(), options.dumped_pass))
    return make_error(diag::err_unknown_pass, options.dumped_pass,
                      llvm::join(get_pass_names(), ", "));
  return check_outputs_are_distinct(options);
}

}  // namespace

llvm::Expected<std::vector<std::string>> with_response_files(
    const std::vector<std::string>& words) {
  llvm::BumpPtrAllocator allocator;
  llvm::SmallVector<const char*> expanded;
  for (const std::string& word : words) expanded.push_back(word.c_str());
  if (llvm::Error error = llvm::cl::ExpansionContext(allocator, llvm::cl::TokenizeGNUCommandLine)
                              .expandResponseFiles(expanded)) {
    return error;
  }
  // LLVM leaves the name of a missing file in place, and its flags would silently be lost.
  for (const llvm::StringRef word : expanded) {
    if (word.starts_with("@")) {
      return make_error(diag::err_cannot_read_response_file, word.drop_front());
    }
  }
  return std::vector<std::string>(expanded.begin(), expanded.end());
}

llvm::Expected<Options> parse_options(int argc, const char* const* argv) {
  std::vector<std::string> words;
  if (llvm::Error error = with_response_files({argv + 1, argv + argc}).moveInto(words)) {
    return error;
  }

  Options options;
  options.runtime_include_directory = runtime_include_directory();
  std::vector<llvm::StringRef> option_names;
  auto next = words.cbegin();
  if (words.size() == 3 && words[0] == "cmake" && cmake::is_step_name(words[1])) {
    options.action = Options::Action::cmake_step;
    options.cmake_step = words[1];
    options.input = words[2];
    return options;
  }
  if (next != words.cend() && *next == "inspect") {
    ++next;
    options.action = Options::Action::inspect;
    options.output = "-";
    options.format = "text";
  } else if (next != words.cend() && *next == "stacks") {
    ++next;
    options.action = Options::Action::stacks;
  } else if (next != words.cend() && *next == "annotate") {
    ++next;
    options.action = Options::Action::annotate;
  }
  std::string job_count;
  while (next != words.cend()) {
    const llvm::StringRef word = *next++;
    if (word == "--") {
      options.flags.assign(next, words.cend());
      if (!options.flags.empty()) option_names.push_back(word);
      break;
    }
    if (word == "--help" || word == "-h" || word == "--version") {
      options.action = word == "--version" ? Options::Action::version : Options::Action::help;
      return options;
    }
    if (word == "--check-plain") {
      options.action = Options::Action::check_plain;
      continue;
    }
    if (word.size() > 2 && word.starts_with("-j") && llvm::isDigit(word[2])) {
      option_names.emplace_back("-j");
      job_count = word.drop_front(2);
      continue;
    }
    if (word.starts_with("-")) option_names.push_back(word.split('=').first);
    if (word == "--verify") {
      options.verifies = true;
      continue;
    }
    if (word == "--fix") {
      options.applies_fixes = true;
      continue;
    }
    if (word == "--embed-forced") {
      options.embeds_forced_headers = true;
      continue;
    }
    if (word == "--partial") {
      options.is_partial = true;
      continue;
    }
    if (!word.starts_with("-") && options.action == Options::Action::stacks) {
      options.calls_files.push_back(word.str());
      continue;
    }
    if (!word.starts_with("-")) {
      if (!options.input.empty()) return make_error(diag::err_several_inputs, options.input, word);
      options.input = word;
      continue;
    }
    const auto [name, joined_value] = word.split('=');
    std::string* const value = name == "--sizes"     ? &options.sizes_headers.emplace_back()
                               : name == "--exclude" ? &options.excluded_paths.emplace_back()
                                                     : llvm::StringSwitch<std::string*>(name)
                                                           .Case("-o", &options.output)
                                                           .Case("-p", &options.build_directory)
                                                           .Case("-j", &job_count)
                                                           .Case("--depfile", &options.depfile)
                                                           .Case("--calls", &options.calls)
                                                           .Case("--dump-ir", &options.dumped_pass)
                                                           .Case("--compiler", &options.compiler)
                                                           .Case("--function", &options.function)
                                                           .Case("--format", &options.format)
                                                           .Default(nullptr);
    if (value == nullptr) {
      return make_error(diag::err_unknown_option, word);
    }
    *value = name == word && next != words.end() ? llvm::StringRef(*next++) : joined_value;
    if (value->empty()) return make_error(diag::err_option_needs_value, name);
  }
  if (!options.dumped_pass.empty() && options.output.empty()) options.output = "-";
  if (llvm::Error error = validate(options, option_names)) return error;
  if (!job_count.empty() &&
      (!llvm::to_integer(job_count, options.job_count, 10) || options.job_count == 0))
    return make_error(diag::err_invalid_job_count, job_count);
  return options;
}

}  // namespace fermata
