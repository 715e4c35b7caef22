// A suspend virtual has the vtable slot of its declared signature and another calling convention,
// so a file that skipped the tool must not exchange such objects with lowered files. The functions
// that pass them get an ABI tag, and that file fails to link.
//
// The class itself gets none: a file that only forward-declares it could not know the tag.
#pragma once

#include "check/suspend_analysis.h"
#include "frontend/parse.h"

namespace fermata {

void add_abi_tags(const ParsedUnit& unit, const SuspendAnalysis& analysis, Edits& edits);

}  // namespace fermata
