// The command-line syntax of cl and clang-cl, which Clang's driver reads in its `cl` mode.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace fermata {

inline constexpr char msvc_mode_flag[] = "--driver-mode=cl";

// Whether `words`, which are flags or a whole command, name such a compiler, have msvc_mode_flag,
// or have a flag such as /D or /I.
bool has_msvc_syntax(llvm::ArrayRef<std::string> words);

// Spells `flag`, which is in GCC's syntax, for a driver of either syntax.
std::string spell_flag(llvm::StringRef flag, bool is_msvc_syntax);

}  // namespace fermata
