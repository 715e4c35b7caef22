// Extracts what `fermata annotate` needs from one translation unit.
#pragma once

#include "annotate/summary.h"
#include "frontend/parse.h"

namespace fermata {

// `root_directory` contains all the sources of the project.
Summary summarize_unit(const ParsedUnit& unit, llvm::StringRef root_directory);

}  // namespace fermata
