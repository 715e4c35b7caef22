// The invariants of the IR. A violation is a fault of the tool, which must then emit nothing.
#pragma once

#include "ir/coroutine_body.h"

namespace fermata {

// What the passes so far have established, each in addition to the previous.
enum class Stage : std::uint8_t { generated, laid_out, dispatched };

// Describes the first violation; empty if there is none.
std::string verify_body(const CoroutineBody& coroutine, Stage stage);

}  // namespace fermata
