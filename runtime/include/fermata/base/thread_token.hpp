// Identifies the calling thread with no thread header.
#pragma once

#include <fermata/abi/process_state.hpp>

namespace fermata::detail {

// Never null, and distinct among the threads that are alive.
FERMATA_INLINE inline const void* get_thread_token() noexcept {
#if FERMATA_HAS_OS
  return &*abi::SharedVariable<char, abi::ThreadSlot::thread_identity>{};
#else
  static const char only_thread = 0;
  return &only_thread;
#endif
}

}  // namespace fermata::detail
