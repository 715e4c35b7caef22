// Replaces libc++'s std::__invoke, which is defined before generated code can add a lowered copy.
// The tool includes this where it is needed, between the library's own headers.
#pragma once

#include <type_traits>

// Not in the namespace fermata, whose templates are not inferred.
namespace fermata_library {

template <class Function, class... Arguments>
constexpr std::invoke_result_t<Function, Arguments...> invoke(
    Function&& function,
    Arguments&&... arguments) noexcept(std::is_nothrow_invocable_v<Function, Arguments...>) {
  if constexpr (std::is_member_pointer_v<std::decay_t<Function>>) {
    return std::__invoke(function, static_cast<Arguments&&>(arguments)...);
  } else {
    return static_cast<Function&&>(function)(static_cast<Arguments&&>(arguments)...);
  }
}

}  // namespace fermata_library
