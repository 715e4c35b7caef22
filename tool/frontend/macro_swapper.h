// Lets Clang parse most files with the predefined macros of the target compiler.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clang {
class Preprocessor;
class PreprocessorOptions;
}  // namespace clang

namespace fermata {

// The files that see Clang's predefined macros. All others see those of the target compiler.
enum class ClangMacroScope : std::uint8_t {
  // Clang's builtin headers and the C and C++ standard libraries. With GCC's macros these use types
  // and builtins that Clang lacks, and they define the same interface and ABI for both compilers.
  toolchain_headers,
  system_headers,
  all_files,
};

// Each of `target_macros` is NAME=BODY. Call this before the preprocessor is created.
void predefine_swapped_macros(const std::vector<std::string>& target_macros,
                              clang::PreprocessorOptions& options);

// Exchanges the two sets of macros whenever the preprocessor enters or leaves `scope`.
void add_macro_swapper(clang::Preprocessor& preprocessor, ClangMacroScope scope);

// Whether a system header belongs to the compiler, or to the C or C++ standard library.
bool is_toolchain_header(llvm::StringRef spelled_name, llvm::StringRef path);

}  // namespace fermata
