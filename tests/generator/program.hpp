#pragma once

#include <cstdint>
#include <string>

namespace fermata::generator {

// A conformance case with `function_count` random suspend functions.
std::string random_program(std::uint64_t seed, unsigned function_count);

}  // namespace fermata::generator
