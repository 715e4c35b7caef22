// Values of any result type: an object, a reference or void.
#pragma once

#include <fermata/abi/call.hpp>

#include <type_traits>
#include <utility>

namespace fermata::detail {

// Whether a `Wrapper` of T takes a `From` as its value. A reference never binds to a temporary.
template <class Wrapper, class T, class From>
constexpr bool is_value_for() {
  if constexpr (std::is_same_v<std::decay_t<From>, Wrapper> || std::is_void_v<T>) {
    return false;
  } else if constexpr (std::is_reference_v<T>) {
    return std::is_convertible_v<From, T> &&
           std::is_lvalue_reference_v<From> == std::is_lvalue_reference_v<T> &&
           std::is_convertible_v<std::remove_reference_t<From>*, std::remove_reference_t<T>*>;
  } else {
    return std::is_convertible_v<From, T>;
  }
}

// What to construct an abi::Stored<T> from.
template <class T, class From>
decltype(auto) to_stored(From&& value) noexcept {
  if constexpr (std::is_reference_v<T>) {
    return __builtin_addressof(value);
  } else {
    return std::forward<From>(value);
  }
}

// The T that an abi::Stored<T> holds, as an lvalue.
template <class T, class Stored>
decltype(auto) view_stored([[maybe_unused]] Stored& stored) noexcept {
  if constexpr (std::is_reference_v<T>) {
    return *stored;
  } else if constexpr (!std::is_void_v<T>) {
    return (stored);
  }
}

// The same, ready to be moved from.
template <class T>
decltype(auto) move_stored([[maybe_unused]] abi::Stored<T>& stored) noexcept {
  if constexpr (!std::is_void_v<T>) {
    return static_cast<std::remove_cv_t<T>&&>(view_stored<T>(stored));
  }
}

}  // namespace fermata::detail
