// The error codes of fermata::io, and helpers for system calls.
#pragma once

#include <fermata/abi/config.hpp>

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <type_traits>
#include <utility>

namespace fermata::io {

// The failures that have no errno value. Compare them with `std::system_error::code()`.
enum class Error : unsigned char {
  none,
  closed,             // also equal to std::errc::bad_file_descriptor
  write_interrupted,  // also equal to std::errc::connection_aborted
  end_of_stream,
  line_too_long,
  tls_truncated,
};

}  // namespace fermata::io

template <>
struct std::is_error_code_enum<fermata::io::Error> : std::true_type {};

namespace fermata::detail {

class IoErrorCategory final : public std::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "fermata.io"; }

  [[nodiscard]] std::string message(int value) const override {
    switch (static_cast<io::Error>(value)) {
      case io::Error::none:
        return "no error";
      case io::Error::closed:
        return "the object has been closed or moved from";
      case io::Error::write_interrupted:
        return "an earlier write ended after sending part of its data";
      case io::Error::end_of_stream:
        return "the stream ended before the requested number of bytes";
      case io::Error::line_too_long:
        return "the line is too long";
      case io::Error::tls_truncated:
        return "the peer closed the connection without a TLS close_notify alert";
    }
    return "unknown error " + std::to_string(value);
  }

  [[nodiscard]] std::error_condition default_error_condition(int value) const noexcept override {
    const auto error = static_cast<io::Error>(value);
    if (error == io::Error::closed) return std::errc::bad_file_descriptor;
    if (error == io::Error::write_interrupted) return std::errc::connection_aborted;
    return {value, *this};
  }
};

// It is never destroyed, since other threads may outlast the statics.
template <class Category>
FERMATA_EXPORTED const std::error_category& get_error_category() {
  static const auto* const category = new Category();
  return *category;
}

inline std::error_code to_error_code(int error_number) noexcept {
  return {error_number, std::system_category()};
}

// Repeats `call()` while it returns -1 with EINTR.
template <class SystemCall>
FERMATA_INLINE inline auto retry_on_interrupt(SystemCall call) noexcept {
  while (true) {
    const auto result = call();
    if (result != -1 || errno != EINTR) return result;
  }
}

// Owns a file descriptor, or holds -1.
class UniqueDescriptor {
 public:
  explicit UniqueDescriptor(int number = -1) noexcept : number_(number) {}
  UniqueDescriptor(UniqueDescriptor&& other) noexcept : number_(other.release()) {}
  UniqueDescriptor& operator=(UniqueDescriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~UniqueDescriptor() {
    if (number_ != -1) ::close(number_);
  }

  explicit operator bool() const noexcept { return number_ != -1; }
  [[nodiscard]] int get() const noexcept { return number_; }
  int release() noexcept { return std::exchange(number_, -1); }

 private:
  int number_;
};

}  // namespace fermata::detail

namespace fermata::io {

inline std::error_code make_error_code(Error error) {
  return {static_cast<int>(error), detail::get_error_category<detail::IoErrorCategory>()};
}

}  // namespace fermata::io
