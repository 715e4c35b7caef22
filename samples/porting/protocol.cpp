#include <iterator>
#include <numeric>
#include <optional>
#include <sstream>
#include <string>

#include "stream.hpp"

namespace {

constexpr std::size_t max_line_size = 4096;

std::optional<std::string> read_line(Stream& stream) {
  std::string line;
  for (char next = 0; line.size() < max_line_size && stream.read_some(&next, 1) == 1;) {
    if (next == '\n') return line;
    line += next;
  }
  return std::nullopt;
}

long long sum_numbers(const std::string& line) {
  std::istringstream numbers(line);
  return std::accumulate(std::istream_iterator<int>(numbers), {}, 0LL);
}

bool answer_request(Stream& stream) {
  const std::optional<std::string> line = read_line(stream);
  return line && stream.write_all(std::to_string(sum_numbers(*line)) + '\n');
}

}  // namespace

void serve_client(Stream& stream) {
  while (answer_request(stream)) {
  }
}
