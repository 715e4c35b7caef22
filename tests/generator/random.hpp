#pragma once

#include <cstddef>
#include <cstdint>
#include <random>

namespace fermata::generator {

// The standard fixes the engine's output but not that of its distributions, so none is used: a
// seed gives the same program everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t limit) { return static_cast<std::size_t>(engine_() % limit); }

 private:
  std::mt19937_64 engine_;
};

}  // namespace fermata::generator
