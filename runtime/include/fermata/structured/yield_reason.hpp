// Tells a dispatcher how the coroutine that it has just run gave up the thread. It is only a hint.
#pragma once

#include <fermata/abi/process_state.hpp>

namespace fermata::detail {

enum class YieldReason : unsigned char {
  other,
  joins,      // it waits for jobs, most likely those that it has just launched
  completes,  // and so may have woken a job that joins it
};

inline constexpr abi::SharedVariable<YieldReason, abi::ThreadSlot::yield_reason> yield_reason{};

}  // namespace fermata::detail
