// Converts a count of one unit of time to another unit, without overflow.
#pragma once

#include <fermata/abi/config.hpp>

#include <cstdint>
#include <type_traits>

namespace fermata::detail {

constexpr std::uint64_t compute_gcd(std::uint64_t left, std::uint64_t right) noexcept {
  return right == 0 ? left : compute_gcd(right, left % right);
}

struct Division {
  std::uint64_t quotient;
  std::uint64_t remainder;
};

// Divides the 128-bit `left * right`. `left` is less than `divisor`, which is less than 2^63.
constexpr Division multiply_and_divide(std::uint64_t left, std::uint64_t right,
                                       std::uint64_t divisor) noexcept {
  Division result{0, 0};
  const auto add = [&result, divisor](std::uint64_t addend) {
    result.remainder += addend;
    if (result.remainder < divisor) return;
    result.remainder -= divisor;
    ++result.quotient;
  };
  for (std::uint64_t bit = std::uint64_t{1} << 63U; bit != 0; bit >>= 1U) {
    result.quotient *= 2;
    add(result.remainder);
    if ((right & bit) != 0) add(left);
  }
  return result;
}

// Gives `count * Numerator * Factor / Denominator`, rounded up, and at most `Limit`. Zero if
// `count` is not positive. All four constants are less than 2^63.
template <std::uint64_t Numerator, std::uint64_t Denominator, std::uint64_t Factor,
          std::uint64_t Limit, class Count>
FERMATA_INLINE constexpr std::uint64_t scale_count(Count count) noexcept {
  constexpr std::uint64_t factor = Factor / compute_gcd(Factor, Denominator);
  constexpr std::uint64_t divisor = Denominator / compute_gcd(Factor, Denominator);
  constexpr std::uint64_t max_value = ~std::uint64_t{0};

  if constexpr (std::is_floating_point_v<Count>) {
    // In the count's own precision, so that 0.1 seconds are exactly 100 milliseconds.
    if (!(count > 0)) return 0;
    const Count scaled = count * (static_cast<Count>(Numerator) * static_cast<Count>(factor)) /
                         static_cast<Count>(divisor);
    if (!(scaled < static_cast<Count>(Limit))) return Limit;
    const auto whole = static_cast<std::uint64_t>(scaled);
    return whole == 0 || static_cast<Count>(whole) < scaled ? whole + 1 : whole;
  } else if constexpr (!std::is_integral_v<Count> || sizeof(Count) > sizeof(std::uint64_t)) {
    return scale_count<Numerator, Denominator, Factor, Limit>(static_cast<long double>(count));
  } else {
    if (count <= 0) return 0;
    const auto value = static_cast<std::uint64_t>(static_cast<std::make_unsigned_t<Count>>(count));
    if constexpr (Numerator <= max_value / factor && divisor <= max_value / Limit) {
      if (value > Limit * divisor / (Numerator * factor)) return Limit;
      return ((value * Numerator * factor - 1) / divisor) + 1;
    } else {
      if (value / divisor > Limit / Numerator) return Limit;
      const Division first = multiply_and_divide(value % divisor, Numerator, divisor);
      const std::uint64_t whole = (value / divisor * Numerator) + first.quotient;
      if (whole > Limit / factor) return Limit;
      const Division second = multiply_and_divide(first.remainder, factor, divisor);
      const std::uint64_t result = (whole * factor) + second.quotient + (second.remainder != 0);
      return result < Limit ? result : Limit;
    }
  }
}

}  // namespace fermata::detail
