// `fermata annotate`.
#pragma once

#include "driver/options.h"

namespace fermata {

// False after an error, or if something blocks the port.
bool annotate(const Options& options);

}  // namespace fermata
