// `fermata inspect`.
#pragma once

#include "driver/options.h"

namespace fermata {

// False after an error, which it has printed.
bool inspect(const Options& options);

}  // namespace fermata
