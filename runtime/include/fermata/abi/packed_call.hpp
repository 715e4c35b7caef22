// WebAssembly's C ABI passes and returns a struct of two members in memory, which triples the cost
// of a call. There, a Call and a Step each have one 64-bit member instead.
#pragma once

#include <fermata/abi/position.hpp>

#include <cstdint>
#include <type_traits>

#if FERMATA_PACKS_CALLS

namespace fermata::abi {

class PackedPosition {
 public:
  FERMATA_INLINE explicit PackedPosition(Position position)
      : bits_(reinterpret_cast<std::uintptr_t>(position.top) |
              (std::uint64_t{position.room} << 32U)) {}

  FERMATA_INLINE operator Position() const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return {reinterpret_cast<char*>(static_cast<std::uintptr_t>(bits_)),
            static_cast<unsigned>(bits_ >> 32U)};
  }
  [[nodiscard]] FERMATA_INLINE Stack& stack() const { return Position(*this).stack(); }
  FERMATA_INLINE Position operator+(size_t size) const { return Position(*this) + size; }

 private:
  std::uint64_t bits_;
};

// A value and whether the call has suspended. One of 64 bits does not fit beside the flag.
template <class Value, bool Fits = sizeof(Value) <= 4>
class PackedStep {
 public:
  PackedStep() = default;
  FERMATA_INLINE constexpr PackedStep(Value value, bool is_suspended)
      : value_(value), is_suspended_(is_suspended) {}

  [[nodiscard]] FERMATA_INLINE Value get_value() const { return value_; }
  [[nodiscard]] FERMATA_INLINE bool is_suspended() const { return is_suspended_; }

 private:
  Value value_;
  bool is_suspended_;
};

template <class Value>
class PackedStep<Value, true> {
 public:
  PackedStep() = default;
  FERMATA_INLINE constexpr PackedStep(Value value, bool is_suspended)
      : bits_(is_suspended ? suspended_bits : pack(value)) {}

  [[nodiscard]] FERMATA_INLINE Value get_value() const {
    const auto word = static_cast<std::uint32_t>(bits_);
    return load<Value>(&word);
  }
  [[nodiscard]] FERMATA_INLINE bool is_suspended() const { return bits_ < 0; }

 private:
  static constexpr std::int64_t suspended_bits = -1;

  FERMATA_INLINE static std::int64_t pack(Value value) {
    std::uint32_t word = 0;
    if constexpr (!std::is_empty_v<Value>) store(&word, value);
    return word;
  }

  std::int64_t bits_;
};

}  // namespace fermata::abi

#endif
