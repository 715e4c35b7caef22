// `fermata stacks`: the sizes and checks of StaticStacks, across the files of a program.
#pragma once

#include "driver/options.h"

namespace fermata {

// Writes the bound of each body to `summary`.
bool check_stacks(const Options& options, llvm::raw_ostream& summary);

}  // namespace fermata
