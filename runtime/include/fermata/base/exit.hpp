// Tells a destructor that std::exit is running it, perhaps from inside a coroutine that uses the
// object and will never continue.
#pragma once

#include <fermata/abi/process_state.hpp>

namespace fermata::detail {

#if FERMATA_HAS_OS && FERMATA_HAS_EXCEPTIONS

enum class ExitState : unsigned char { unwatched, watched, exiting };

inline constexpr abi::SharedVariable<ExitState, abi::ThreadSlot::exit_state> exit_state{};

// std::exit destroys the calling thread's thread_local objects before any static object.
FERMATA_COLD inline void create_exit_sentinel() noexcept {
  static thread_local const struct Sentinel {
    ~Sentinel() { *exit_state = ExitState::exiting; }
  } sentinel;
  *exit_state = ExitState::watched;
}

FERMATA_INLINE inline void watch_thread_exit() noexcept {
  if (FERMATA_UNLIKELY(*exit_state == ExitState::unwatched)) create_exit_sentinel();
}

// False on a thread that has not called watch_thread_exit().
inline bool is_thread_exiting() noexcept { return *exit_state == ExitState::exiting; }

#else

constexpr void watch_thread_exit() noexcept {}
constexpr bool is_thread_exiting() noexcept { return false; }

#endif

#if FERMATA_HAS_OS

inline bool has_program_exit_begun = false;

// Covers the static objects that were constructed before its first call.
inline void watch_program_exit() noexcept {
  static const struct Sentinel {
    ~Sentinel() { has_program_exit_begun = true; }
  } sentinel;
}

inline bool is_exiting() noexcept { return has_program_exit_begun || is_thread_exiting(); }

#else

constexpr void watch_program_exit() noexcept {}
constexpr bool is_exiting() noexcept { return false; }

#endif

}  // namespace fermata::detail
