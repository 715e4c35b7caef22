// Time on a clock of the user's, which wraps around.
#pragma once

#include <fermata/base/scale_count.hpp>

#include <cstdint>
#include <type_traits>

namespace fermata {

using Ticks = std::uint32_t;

namespace detail {

// Half of the clock's range is the future, and half the past.
inline constexpr Ticks longest_wait = 0x7FFFFFFF;

constexpr Ticks time_left(Ticks now, Ticks due) noexcept {
  return due - now <= longest_wait ? due - now : 0;
}

// Rounds up. `count` is in units of `Numerator * Factor / Denominator` ticks.
template <std::uint64_t Numerator, std::uint64_t Denominator, std::uint64_t Factor, class Count>
FERMATA_INLINE inline Ticks scale_to_ticks(Count count) noexcept {
  const std::uint64_t ticks = scale_count<Numerator, Denominator, Factor, longest_wait + 1>(count);
  if (ticks > longest_wait) abi::fatal("a wait is too long for the loop's clock");
  return static_cast<Ticks>(ticks);
}

// From an integer, or from a std::chrono::duration, whose header is left to the user. Rounds up.
template <Ticks PerSecond, class Duration>
FERMATA_INLINE inline Ticks to_ticks(Duration duration) noexcept {
  if constexpr (std::is_integral_v<Duration>) {
    return scale_to_ticks<1, 1, 1>(duration);
  } else {
    using Period = typename Duration::period;
    return scale_to_ticks<Period::num, Period::den, PerSecond>(duration.count());
  }
}

}  // namespace detail

}  // namespace fermata
