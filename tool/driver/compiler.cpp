#include "driver/compiler.h"
#include "diagnostics/table.h"
#include "driver/errors.h"
#include "frontend/msvc_flags.h"
#include "frontend/resource_directory.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>
#include <unistd.h>

namespace fermata {
namespace {

// Flags that are meant for another compiler are ignored, as they are for parsing.
Flags remove_rejected_flags(Flags flags, llvm::StringRef messages) {
  for (const llvm::StringRef line : llvm::split(messages, '\n')) {
    const llvm::StringRef named = line.split("error: ").second.split('\'').second.split('\'').first;
    if (named.starts_with("-")) llvm::erase(flags, named);
  }
  return flags;
}

// Returns the standard output and error of the compiler's preprocessor. It drops any of `flags`
// that the compiler rejects, but none of `arguments`, which are in GCC's syntax.
llvm::Expected<std::string> run_preprocessor(const Flags& compiler, const Flags& flags,
                                             const Flags& arguments, const std::string& input) {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(compiler.front());
  if (!program) {
    return make_error(diag::err_compiler_not_found, compiler.front());
  }
  llvm::SmallString<128> log;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("fermata", "log", log)) {
    return make_error(diag::err_cannot_write, log.str(), error.message());
  }
  const llvm::FileRemover remover(log);

  const bool is_msvc_syntax = has_msvc_syntax(compiler) || has_msvc_syntax(flags);
  Flags words{*program};
  llvm::append_range(words, llvm::drop_begin(compiler));
  llvm::append_range(words, flags);
  words.insert(words.end(), {spell_flag("-xc++", is_msvc_syntax), "-E"});
  for (const std::string& flag : arguments) words.push_back(spell_flag(flag, is_msvc_syntax));
  if (is_msvc_syntax) words.emplace_back("--");  // an absolute path may look like a flag
  words.push_back(input);
  const std::vector<llvm::StringRef> command(words.begin(), words.end());
  std::vector<llvm::StringRef> environment{"LC_ALL=C"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!llvm::StringRef(*entry).starts_with("LC_ALL=")) environment.emplace_back(*entry);
  }
  const int status =
      llvm::sys::ExecuteAndWait(*program, command, environment, {"", log.str(), log.str()});
  const auto output = llvm::MemoryBuffer::getFile(log);
  const std::string text = output ? (*output)->getBuffer().str() : "";
  if (status == 0) return text;
  const Flags accepted = remove_rejected_flags(flags, text);
  if (accepted.size() != flags.size()) {
    return run_preprocessor(compiler, accepted, arguments, input);
  }
  std::string reason = "exit status " + std::to_string(status);
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    if (line.contains("error: ")) reason += ("\n" + line).str();
  }
  return make_error(diag::err_compiler_failed, llvm::join(command, " "), reason);
}

std::vector<std::string> predefined_macros(llvm::StringRef description) {
  std::vector<std::string> macros;
  for (llvm::StringRef line : llvm::split(description, '\n')) {
    // Older GCCs list __has_include, which Clang has built in.
    if (!line.consume_front("#define ") || line.starts_with("__has_")) continue;
    const auto [name, body] = line.rtrim().split(' ');
    macros.push_back((name + "=" + body).str());
  }
  return macros;
}

// The standard that the compiler takes if no flag names one.
std::string default_standard(llvm::StringRef description) {
  const llvm::StringRef date = description.split("#define __cplusplus ").second.take_front(6);
  static constexpr std::pair<llvm::StringLiteral, const char*> standards[] = {
      {"199711", "98"}, {"201103", "11"}, {"201402", "14"}, {"201703", "17"}, {"202002", "20"}};
  const auto* const standard =
      llvm::find_if(standards, [&](const auto& each) { return date <= each.first; });
  const char* const year = standard != std::end(standards) ? standard->second : "23";
  const bool strict = description.contains("#define __STRICT_ANSI__ ");
  return (strict ? "-std=c++" : "-std=gnu++") + std::string(year);
}

// A compiler's own headers need its own builtins, so Clang's take their place. Those that Clang
// lacks, such as <quadmath.h>, are still found last.
void add_system_directories(llvm::StringRef description, Flags& flags) {
  const llvm::StringRef directories = description.split("#include <...> search starts here:")
                                          .second.split("End of search list.")
                                          .first.trim();
  flags.emplace_back("-nostdinc");
  for (const llvm::StringRef line : llvm::split(directories, '\n')) {
    const std::string directory = line.trim().str();
    if (directory.empty()) continue;
    // Emscripten's C library has the first two as well.
    const bool builtin = llvm::sys::fs::exists(directory + "/stddef.h") &&
                         llvm::sys::fs::exists(directory + "/unwind.h") &&
                         !llvm::sys::fs::exists(directory + "/stdlib.h");
    if (builtin) flags.insert(flags.end(), {"-isystem", get_resource_directory() + "/include"});
    if (llvm::sys::fs::equivalent(directory, get_resource_directory() + "/include")) continue;
    const bool last = builtin || line.trim().ends_with("include-fixed");
    flags.insert(flags.end(), {last ? "-idirafter" : "-isystem", directory});
  }
}

// On bare metal the two differ on whether int32_t is an int or a long, and on the size of an enum.
void add_type_choices(const std::vector<std::string>& macros, Flags& flags) {
  const llvm::Regex names_integer_type("^__U?INT(_LEAST|_FAST)?[0-9]+_TYPE__=");
  for (const std::string& macro : macros) {
    if (names_integer_type.match(macro)) flags.push_back("-D" + macro);
    if (macro == "__ARM_SIZEOF_MINIMAL_ENUM=1") flags.emplace_back("-fshort-enums");
  }
}

// Those that a wrapper such as em++ passes to its compiler, and that may configure the standard
// library. Names that begin with two underscores are left to the macro swapper.
void add_wrapper_macros(const std::vector<std::string>& macros, Flags& flags) {
  for (const llvm::StringRef macro : macros) {
    if (macro.starts_with("__") || macro.starts_with("_STDC_PREDEF_H=")) continue;
    flags.push_back(("-D" + macro).str());
  }
}

// Clang would take the value of Emscripten's `-s NAME=VALUE` for an input file.
Flags join_emscripten_settings(const Flags& flags) {
  const llvm::Regex setting("^[A-Z][A-Z0-9_]*(=|$)");
  Flags joined;
  for (const std::string& flag : flags) {
    if (!joined.empty() && joined.back() == "-s" && setting.match(flag)) {
      joined.back() += flag;
    } else {
      joined.push_back(flag);
    }
  }
  return joined;
}

}  // namespace

llvm::Error adopt_compiler(const Flags& compiler, ParseRequest& request) {
  const bool is_msvc_syntax = has_msvc_syntax(compiler) || has_msvc_syntax(request.flags);
  request.flags = join_emscripten_settings(request.flags);
  if (is_msvc_syntax) request.flags.insert(request.flags.begin(), msvc_mode_flag);
  std::string text;
  if (llvm::Error error =
          run_preprocessor(compiler, platform_flags(request.flags), {"-v", "-dM"}, "-")
              .moveInto(text)) {
    return error;
  }
  const llvm::StringRef target =
      llvm::StringRef(text).split("Target: ").second.split('\n').first.trim();
  if (target.empty()) {
    return make_error(diag::err_compiler_not_supported, llvm::join(compiler, " "));
  }
  request.compiler = compiler;
  request.compiler_flags = request.flags;
  request.compiler_macros = predefined_macros(text);

  Flags defaults{("--target=" + target).str(), spell_flag(default_standard(text), is_msvc_syntax)};
  add_wrapper_macros(request.compiler_macros, defaults);
  request.flags.insert(request.flags.begin(), defaults.begin(), defaults.end());
  Flags overrides;
  add_system_directories(text, overrides);
  add_type_choices(request.compiler_macros, overrides);
  for (const std::string& flag : overrides) {
    request.flags.push_back(spell_flag(flag, is_msvc_syntax));
  }
  return llvm::Error::success();
}

llvm::Expected<std::string> preprocess_with_target_compiler(const ParseRequest& request) {
  return run_preprocessor(
      request.compiler, select_preprocessor_flags(request.compiler_flags),
      {"-dD", "-w", "-D__FERMATA_TOOL__", "-idirafter", request.runtime_include_directory},
      request.input);
}

}  // namespace fermata
