// parse → check → lower → emit, and the files that come of it.
#pragma once

#include "driver/options.h"
#include "driver/translation.h"

namespace fermata {

// Runs before the output is written, and may change its text. Returns false after an error.
using FinishOutput =
    llvm::function_ref<bool(const ParseRequest&, const Translation&, std::string&)>;

// False if the input was rejected. The errors have then been printed, and earlier output removed.
bool transpile(const Options& options, FinishOutput finish_output = {});

// The text of a depfile.
std::string format_make_rule(const std::string& target, const Paths& prerequisites);

}  // namespace fermata
