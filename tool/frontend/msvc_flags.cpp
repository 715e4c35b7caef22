#include "frontend/msvc_flags.h"

#include <llvm/Option/ArgList.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>

#include "frontend/llvm_versions.h"

namespace fermata {

bool has_msvc_syntax(llvm::ArrayRef<std::string> words) {
  if (llvm::is_contained(words, msvc_mode_flag)) return true;
  std::vector<const char*> strings;
  for (const std::string& word : words) strings.push_back(word.c_str());
  unsigned missing_index = 0;
  unsigned missing_count = 0;
  const llvm::opt::InputArgList parsed = getDriverOptTable().ParseArgs(
      strings, missing_index, missing_count, llvm::opt::Visibility(clang_options::ClangOption));

  // In GCC's syntax, both the program and such a flag are input files.
  const llvm::Regex program(R"((^|[/\\])(cl|clang-cl(-[0-9]+)?)(\.exe)?$)",
                            llvm::Regex::IgnoreCase);
  const llvm::Regex flag("^/([DIU]|FI|EH|std:|imsvc|external:I)");
  const llvm::Regex source_file(R"(^/[^/=]+/.*\.(cc|cpp|cxx)$)");
  return llvm::any_of(
      parsed.getAllArgValues(clang_options::OPT_INPUT), [&](const std::string& word) {
        return program.match(word) ||
               (flag.match(word) && !source_file.match(word) && !llvm::sys::fs::exists(word));
      });
}

std::string spell_flag(llvm::StringRef flag, bool is_msvc_syntax) {
  if (!is_msvc_syntax) return flag.str();
  if (flag == "-xc++") return "/TP";
  // What follows /clang: comes last, where it would override the user's /std: and /D.
  if (flag.starts_with("-D")) return flag.str();
  if (flag.consume_front("-std=")) {
    const llvm::StringRef year = flag.take_back(2);
    return "/std:c++" + (year == "23" ? "latest" : year.str());
  }
  return "/clang:" + flag.str();
}

}  // namespace fermata
