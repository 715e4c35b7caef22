// Expected: cancelling a receive on an Asio channel is a cancellation, whatever error code Asio uses.
#include <utility>
#include <asio/experimental/channel.hpp>
#include <fermata/asio.hpp>
using namespace std::chrono_literals;

int main() {
  asio::io_context context;
  asio::experimental::channel<void(std::error_code, int)> channel(context);
  return fermata::run_blocking(context, [&] {
    const auto receive = [&] { channel.async_receive(fermata::lazily).await(); };
    return fermata::with_timeout_or_null(5ms, receive).has_value() ? 1 : 0;
  });
}
