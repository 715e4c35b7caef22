// For the two programs without Fermata: bytes from one interrupt to the main loop, and deadlines.
#pragma once

#include "protocol.hpp"

class InputRing {
 public:
  [[nodiscard]] bool is_empty() const { return written_ == read_; }

  void push(char byte) {
    const std::uint8_t index = written_;
    if (static_cast<std::uint8_t>(index - read_) == input_capacity) return;
    bytes_[index % input_capacity] = byte;
    written_ = index + 1;
  }

  char pop() {
    const std::uint8_t index = read_;
    const char byte = bytes_[index % input_capacity];
    read_ = index + 1;
    return byte;
  }

 private:
  volatile char bytes_[input_capacity] = {};
  volatile std::uint8_t written_ = 0;
  volatile std::uint8_t read_ = 0;
};

inline board::Time time_until(board::Time due) {
  const auto left = static_cast<std::int32_t>(due - board::now());
  return left > 0 ? static_cast<board::Time>(left) : 0;
}
