// Tells people and debuggers what a function became.
#pragma once

#include "ir/report.h"
#include "lower/context.h"

namespace fermata {

// Everything but the sizes. `text` is the whole function.
FunctionReport explain(const Context& context, TokenRange text, FunctionReport::Form form);

// The names in a frame, which debug information cannot tie to its bytes. The rows are:
//
//   function LINE NAME
//   slot VARIABLE OUTER_SCOPE [NAME AFTER_LABEL UNTIL_LABEL]
//   point LABEL SCOPE SCALAR...
void add_to_frame_table(const Context& context, std::vector<std::string>& rows);
std::string frame_table_text(const std::vector<std::string>& rows);

}  // namespace fermata
