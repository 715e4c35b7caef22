// How the sizes of `StaticStack<>`s get into generated code: as macros, which a file defines itself
// if it can, and otherwise takes from the header that `fermata stacks` writes.
#pragma once

#include <llvm/Support/Error.h>

#include "inspect/stack_check.h"

namespace fermata {

// Puts the macros, or a demand for the header, behind the comments that open the generated code.
void add_size_macros(llvm::ArrayRef<ComputedStack> stacks, std::string& generated);

// Replaces a demand for the header with an #include of `path`.
void include_sizes_header(const std::string& path, std::string& generated);

std::string sizes_header(llvm::ArrayRef<ComputedStack> stacks);
llvm::Expected<std::vector<ComputedStack>> read_sizes_header(const std::string& path);

}  // namespace fermata
