#include "frontend/macro_swapper.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

#include "frontend/resource_directory.h"

namespace fermata {
namespace {

// The target compiler's macros are predefined with this prefix, and swapped in from there.
constexpr llvm::StringLiteral target_prefix = "__fermata_target";

// The C library shares its directory with other libraries, so it is recognized by name.
bool is_c_library_header(llvm::StringRef name) {
  static constexpr llvm::StringLiteral stems[] = {
      "assert", "complex", "ctype",   "errno",   "features", "fenv",   "inttypes", "limits",
      "locale", "math",    "pthread", "setjmp",  "signal",   "stdint", "stdio",    "stdlib",
      "string", "strings", "tgmath",  "threads", "time",     "uchar",  "unistd",   "wchar",
      "wctype", "error",   "fcntl",   "syslog",  "poll",     "mqueue"};
  return name.starts_with("sys/") || name.starts_with("bits/") ||
         (name.consume_back(".h") && llvm::is_contained(stems, name));
}

class MacroSwapper : public clang::PPCallbacks {
 public:
  MacroSwapper(clang::Preprocessor& preprocessor, ClangMacroScope scope)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), scope_(scope) {}

  void InclusionDirective(clang::SourceLocation /*hash*/, const clang::Token& /*keyword*/,
                          llvm::StringRef name, bool /*angled*/, clang::CharSourceRange /*range*/,
                          clang::OptionalFileEntryRef file, llvm::StringRef /*search_path*/,
                          llvm::StringRef /*relative_path*/, const clang::Module* /*module*/,
                          bool /*imported*/, clang::SrcMgr::CharacteristicKind kind) override {
    includes_toolchain_header_ = file && clang::SrcMgr::isSystem(kind) &&
                                 (uses_clang_macros_ || is_toolchain_header(name, file->getName()));
  }

  void FileChanged(clang::SourceLocation location, FileChangeReason reason,
                   clang::SrcMgr::CharacteristicKind kind, clang::FileID /*previous*/) override {
    const clang::FileID file = sources_.getFileID(location);
    if (!sources_.getFileEntryRefForID(file)) return;
    if (reason == EnterFile && includes_toolchain_header_) toolchain_headers_.insert(file);
    if (inactive_macros_.empty()) collect_macros();
    const bool needs_clang_macros = scope_ == ClangMacroScope::system_headers
                                        ? clang::SrcMgr::isSystem(kind)
                                        : toolchain_headers_.contains(file);
    if (uses_clang_macros_ != needs_clang_macros) swap_macros(location);
  }

 private:
  // Finds nothing until the predefined macros have been read.
  void collect_macros() {
    for (const auto& entry : preprocessor_.macros()) {
      llvm::StringRef name = entry.first->getName();
      clang::MacroInfo* const macro = preprocessor_.getMacroInfo(entry.first);
      if (macro == nullptr || macro->isBuiltinMacro()) continue;
      if (name.consume_front(target_prefix)) {
        inactive_macros_[preprocessor_.getIdentifierInfo(name)] = macro;
      } else if (name.starts_with("__") &&
                 sources_.isWrittenInBuiltinFile(macro->getDefinitionLoc())) {
        inactive_macros_.try_emplace(preprocessor_.getIdentifierInfo(name), nullptr);
      }
    }
    uses_clang_macros_ = !inactive_macros_.empty();
  }

  void swap_macros(clang::SourceLocation location) {
    uses_clang_macros_ = !uses_clang_macros_;
    for (auto& [name, macro] : inactive_macros_) {
      clang::MacroInfo* const next = std::exchange(macro, preprocessor_.getMacroInfo(name));
      if (next != nullptr) {
        preprocessor_.appendDefMacroDirective(name, next, location);
      } else if (macro != nullptr) {
        preprocessor_.appendMacroDirective(name, new (preprocessor_.getPreprocessorAllocator())
                                                     clang::UndefMacroDirective(location));
      }
    }
  }

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  ClangMacroScope scope_;
  llvm::DenseMap<clang::IdentifierInfo*, clang::MacroInfo*> inactive_macros_;  // null: undefined
  llvm::DenseSet<clang::FileID> toolchain_headers_;
  bool includes_toolchain_header_ = false;
  bool uses_clang_macros_ = false;
};

}  // namespace

// libstdc++ and libc++ both install into a directory named c++.
bool is_toolchain_header(llvm::StringRef spelled_name, llvm::StringRef path) {
  return path.starts_with(get_resource_directory()) || path.contains("/c++/") ||
         is_c_library_header(spelled_name);
}

void predefine_swapped_macros(const std::vector<std::string>& target_macros,
                              clang::PreprocessorOptions& options) {
  for (const std::string& macro : target_macros) {
    if (llvm::StringRef(macro).starts_with("__")) options.addMacroDef(target_prefix.str() + macro);
  }
}

void add_macro_swapper(clang::Preprocessor& preprocessor, ClangMacroScope scope) {
  preprocessor.addPPCallbacks(std::make_unique<MacroSwapper>(preprocessor, scope));
}

}  // namespace fermata
