// A value in place of void.
#pragma once

#include <type_traits>

namespace fermata {

// Stands for the result of a void function in a tuple, a vector or an optional.
struct Unit {
  friend constexpr bool operator==(Unit /*left*/, Unit /*right*/) { return true; }
  friend constexpr bool operator!=(Unit /*left*/, Unit /*right*/) { return false; }
};

namespace detail {

template <class T>
using OrUnit = std::conditional_t<std::is_void_v<T>, Unit, T>;

}  // namespace detail

}  // namespace fermata
