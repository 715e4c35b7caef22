// Prints a conformance case made of random suspend functions.
#include <charconv>
#include <cstdint>
#include <exception>
#include <iostream>
#include <string>

#include "program.hpp"

namespace {

template <class Number>
bool parse(const std::string& text, Number& number) {
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end;
}

}  // namespace

int main(int argc, char** argv) {
  std::uint64_t seed = 0;
  unsigned function_count = 0;
  if (argc != 3 || !parse(argv[1], seed) || !parse(argv[2], function_count)) {
    std::cerr << "usage: random_program SEED FUNCTION_COUNT\n";
    return 2;
  }
  try {
    std::cout << fermata::generator::random_program(seed, function_count);
  } catch (const std::exception& error) {
    std::cerr << "random_program: " << error.what() << '\n';
    return 1;
  }
}
