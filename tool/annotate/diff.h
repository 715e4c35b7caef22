// Unified diffs, for `patch -p1` and `git apply`.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace fermata {

// The two texts must have the same number of lines. `path` is relative.
std::string format_unified_diff(llvm::StringRef path, llvm::StringRef old_text,
                                llvm::StringRef new_text);

}  // namespace fermata
