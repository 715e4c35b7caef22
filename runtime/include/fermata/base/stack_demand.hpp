// How the runtime asks the tool to check the size of a stack.
#pragma once

#include <fermata/abi/invoke.hpp>

#include <cstdint>

namespace fermata {

// When it is found out that a stack is too small. The tool gives a `StaticStack<>` a further value.
enum class StackCheck : std::uint64_t { at_build_time, at_run_time };

namespace detail {

// At build time if the body has a bound, and otherwise at run time.
inline constexpr StackCheck check_of_sequence{2};

// The tool finds the instantiations of this, and follows the call, which begins at `Offset`.
template <std::size_t Size, StackCheck Check, std::size_t Offset, class Body, class... Arguments>
void demand_stack(abi::Call call, Body& body, Arguments&... arguments) {
  abi::invoke(call, body, arguments...);
}

}  // namespace detail

}  // namespace fermata
