// Expected: the call fails, as with BrokenContinuation, or with_timeout ends it after 50 ms.
#include <utility>
#include <asio/steady_timer.hpp>
#include <fermata/asio.hpp>

#include <cstdio>
#include <memory>
using namespace std::chrono_literals;

int main() {
  asio::io_context context;
  auto other_context = std::make_unique<asio::io_context>();
  try {
    fermata::run_blocking(context, [&] {
      asio::post(context, [&] { other_context.reset(); });
      fermata::with_timeout(50ms, [&] { asio::post(*other_context, fermata::lazily).await(); });
    });
  } catch (const std::exception& error) {
    std::puts(error.what());
  }
}
