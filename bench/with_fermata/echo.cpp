// Echo servers on fermata::io, and on Asio's sockets with `lazily`.
#include "../asio_server.hpp"

#include <fermata/asio.hpp>
#include <fermata/io.hpp>

namespace bench::with_fermata {
namespace {

namespace io = fermata::io;
using fermata::lazily;

class IoServer {
 public:
  explicit IoServer(ReplyCounter& counter) : counter_(counter) {
    const auto accept_clients = [this](fermata::Scope& scope) {
      while (true) scope.launch([this, stream = listener_.accept()]() mutable { serve(stream); });
    };
    fermata::start_coroutine(
        loop_, [accept_clients] { fermata::coroutine_scope(accept_clients); },
        [](const fermata::Result<void>& /*result*/) {});
  }

  // The failure of `accept` cancels the connections, and the loop's destructor runs them.
  ~IoServer() { listener_.close(); }

  [[nodiscard]] std::uint16_t get_port() const { return listener_.port(); }
  void run() { loop_.run(); }

 private:
  [[suspend]] void serve(io::TcpStream& stream) {
    Message bytes;
    while (const std::size_t size = stream.read_some(bytes.data(), bytes.size())) {
      stream.write_all(bytes.data(), size);
      if (counter_.count_reply()) loop_.stop();
    }
  }

  ReplyCounter& counter_;
  io::TcpListener listener_{"127.0.0.1", 0};
  fermata::EventLoop loop_;
};

class LazilyServer : public AsioServer {
 public:
  explicit LazilyServer(ReplyCounter& counter) : AsioServer(counter) {
    scope_.launch([this] {
      while (true) {
        scope_.launch(
            [this, socket = acceptor_.async_accept(lazily).await()]() mutable { serve(socket); });
      }
    });
  }

 private:
  [[suspend]] void serve(asio::ip::tcp::socket& socket) {
    Message bytes;
    while (true) {
      const auto [error, size] = socket.async_read_some(asio::buffer(bytes), lazily).result();
      if (error) return;
      asio::async_write(socket, asio::buffer(bytes, size), lazily).await();
      count_reply();
    }
  }

  fermata::AsioDispatcher dispatcher_{context_};
  fermata::OwnedScope scope_{dispatcher_};
};

const Peer peer("Fermata", {{"echo", exchange_messages<IoServer>},
                            {"echo_lazily", exchange_messages<LazilyServer>},
                            {"idle", hold_idle_connections<IoServer>}});

}  // namespace
}  // namespace bench::with_fermata
