// Lowers every suspend function of a translation unit.
#pragma once

#include "check/suspend_analysis.h"
#include "frontend/parse.h"
#include "ir/report.h"
#include "passes/pipeline.h"

namespace fermata {

inline constexpr char run_blocking_header[] = "fermata/platform/run_main.hpp";

struct LoweredUnit {
  Edits edits;
  bool needs_run_blocking = false;
  bool uses_source_location = false;
  std::vector<std::string> frame_table;
  Report report;
};

// `explains` fills the report, and marks each body that it describes.
LoweredUnit lower_unit(const ParsedUnit& unit, const SuspendAnalysis& analysis, bool explains,
                       IrDump& dump);

// `template int f<int>(int);` must name the lowered function.
void lower_explicit_instantiations(const ParsedUnit& unit, const SuspendAnalysis& analysis,
                                   Edits& edits);

}  // namespace fermata
