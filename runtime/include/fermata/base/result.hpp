// How a call ended: with a value or with an exception.
#pragma once

#include <fermata/base/errors.hpp>
#include <fermata/base/value.hpp>

#include <optional>

namespace fermata {

template <class T>
class Result {
 public:
  template <class U = T, std::enable_if_t<std::is_void_v<U>, int> = 0>
  Result() noexcept : value_(std::in_place) {}

  template <class U = abi::Stored<T>,
            std::enable_if_t<detail::is_value_for<Result, T, U>(), int> = 0>
  Result(U&& value) : value_(std::in_place, detail::to_stored<T>(std::forward<U>(value))) {}

  // `exception` must not be null.
  static Result failure(std::exception_ptr exception) noexcept {
    return Result(Failed{}, std::move(exception));
  }

  [[nodiscard]] bool has_value() const noexcept { return value_.has_value(); }

  // Rethrows the exception, if there is one.
  decltype(auto) value() & { return detail::view_stored<T>(stored(*this)); }
  decltype(auto) value() const& { return detail::view_stored<T>(stored(*this)); }
  T value() && { return detail::move_stored<T>(stored(*this)); }

  // Null if there is a value.
  [[nodiscard]] std::exception_ptr exception() const noexcept {
#if FERMATA_HAS_EXCEPTIONS
    return exception_;
#else
    return nullptr;
#endif
  }

 private:
  struct Failed {};
  Result(Failed /*unused*/, std::exception_ptr&& exception) noexcept {
    detail::require_exception(exception);
#if FERMATA_HAS_EXCEPTIONS
    exception_ = std::move(exception);
#endif
  }

  template <class Self>
  static auto& stored(Self& self) {
    if (self.value_) return *self.value_;
#if FERMATA_HAS_EXCEPTIONS
    if (self.exception_) std::rethrow_exception(self.exception_);
#endif
    abi::fatal("a Result was used after it had been moved from");
  }

  std::optional<abi::Stored<T>> value_;
#if FERMATA_HAS_EXCEPTIONS
  std::exception_ptr exception_;
#endif
};

}  // namespace fermata
