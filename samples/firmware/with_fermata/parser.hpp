#pragma once

#include <fermata/continuation.hpp>

#include "protocol.hpp"

extern fermata::ManualLoopAt<board::ticks_per_second> loop;

// Answers frames, for ever.
[[suspend]] void serve();
