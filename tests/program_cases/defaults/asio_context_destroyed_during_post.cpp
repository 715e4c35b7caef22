// Expected: once run_blocking(io_context, body) has returned, no thread of the runtime uses the
//   io_context, so it may be destroyed.
// compiler: clang++-22
// flags: -O1 -g1 -fsanitize=thread
#include <fermata/asio.hpp>

#include <memory>
using namespace std::chrono_literals;

int main() {
  const auto deadline = std::chrono::steady_clock::now() + 2s;
  while (std::chrono::steady_clock::now() < deadline) {
    const auto context = std::make_unique<asio::io_context>();
    fermata::run_blocking(*context, [] { fermata::delay(5us); });
  }
}
