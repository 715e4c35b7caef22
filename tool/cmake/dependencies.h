// Tells a build tool when a step must run again, or decides that in its place.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

#include "driver/translation.h"

namespace fermata::cmake {

// Writes STEP_PATH.d and STEP_PATH.stamp. Prints any error.
bool write_stamp(const std::string& step_path, Paths inputs);

// Lists `inputs` and the tool in OUTPUT.inputs. Prints any error.
bool record_inputs(const std::string& output, Paths inputs);
// Empty if there is no record.
std::vector<std::string> read_recorded_inputs(const std::string& output);

// Whether `input` changed after `output` was written, or either is missing.
bool is_outdated(const std::string& output, const std::string& input);
// Whether `output` has recorded inputs and is as new as each.
bool is_up_to_date(const std::string& output);

}  // namespace fermata::cmake
