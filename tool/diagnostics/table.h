// Declares `diag::ID` for each entry of table.def. Include it only in source files, so that a new
// entry recompiles few of them.
#pragma once

#include "diagnostics/diagnostic.h"

namespace fermata::diag {

#define FERMATA_DIAGNOSTIC(severity, id, format) \
  inline constexpr DiagnosticKind id{DiagnosticKind::Severity::severity, format};
#include "diagnostics/table.def"

}  // namespace fermata::diag
