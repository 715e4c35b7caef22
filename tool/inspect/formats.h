// The ways to print a report.
#pragma once

#include <llvm/Support/Error.h>
#include <llvm/Support/JSON.h>

#include "ir/report.h"

namespace fermata {

std::string as_text(const Report& report, bool coloured);
// The generated code alone, formatted.
std::string as_code(const Report& report);
llvm::json::Value as_json(const Report& report);
std::string as_dot(const FunctionReport& function);
// Runs Graphviz.
llvm::Expected<std::string> as_page(const Report& report, const std::string& title);

const char* describe(FunctionReport::Form form);
// One sentence.
std::string describe(const StackBound& bound);

}  // namespace fermata
