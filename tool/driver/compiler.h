// Asks the compiler that will build the output how it reads a file.
#pragma once

#include <llvm/Support/Error.h>

#include "frontend/invocation.h"

namespace fermata {

// Gives `request` the target, system headers, default standard and macros of `compiler`, which is a
// program and perhaps its first arguments.
llvm::Error adopt_compiler(const Flags& compiler, ParseRequest& request);

// Returns the output of the target compiler's `-E -dD` for the input.
llvm::Expected<std::string> preprocess_with_target_compiler(const ParseRequest& request);

}  // namespace fermata
