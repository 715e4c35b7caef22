// What the block of suspend_coroutine_unintercepted_or_return gives back.
#pragma once

#include <fermata/base/value.hpp>

#include <optional>

namespace fermata {

struct Suspended {
  explicit Suspended() = default;
};
inline constexpr Suspended suspended{};

// A value, or `suspended`. For void, `{}` is the value.
template <class T>
class Step {
 public:
  Step(Suspended /*unused*/) noexcept {}

  template <class U = T, std::enable_if_t<std::is_void_v<U>, int> = 0>
  Step() noexcept : value_(std::in_place) {}

  template <class U = abi::Stored<T>, std::enable_if_t<detail::is_value_for<Step, T, U>(), int> = 0>
  Step(U&& value) : value_(std::in_place, detail::to_stored<T>(std::forward<U>(value))) {}

  [[nodiscard]] bool is_suspended() const noexcept { return !value_.has_value(); }

  T value() && {
    if (!value_) abi::fatal("a suspended Step has no value");
    return detail::move_stored<T>(*value_);
  }

 private:
  std::optional<abi::Stored<T>> value_;
};

}  // namespace fermata
