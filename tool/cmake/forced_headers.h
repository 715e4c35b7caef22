// An output that holds its forced headers must be compiled without them. CMake cannot remove a
// target's flag from one source, so the compiler gets further flags that cancel it.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include "frontend/invocation.h"

namespace fermata::cmake {

// Writes the response file `flags_file`, which is empty if `inlined_headers` is, and beside it the
// files that its flags name.
llvm::Error write_cancelling_flags(const ParseRequest& request,
                                   llvm::ArrayRef<std::string> inlined_headers,
                                   const std::string& flags_file);

}  // namespace fermata::cmake
