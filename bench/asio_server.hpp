// What the echo servers on Asio's sockets share.
#pragma once

#include <utility>  // Asio 1.22 forgets to include it

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/write.hpp>

#include "echo.hpp"

namespace bench {

class AsioServer {
 public:
  explicit AsioServer(ReplyCounter& counter) : counter_(counter) {
    acceptor_.set_option(asio::ip::tcp::no_delay(true));  // the default of Fermata and Go
  }

  [[nodiscard]] std::uint16_t get_port() const { return acceptor_.local_endpoint().port(); }

  void run() {
    context_.run();
    context_.restart();
  }

 protected:
  void count_reply() {
    if (counter_.count_reply()) context_.stop();
  }

  asio::io_context context_{1};
  asio::ip::tcp::acceptor acceptor_{context_, {asio::ip::address_v4::loopback(), 0}};

 private:
  ReplyCounter& counter_;
};

}  // namespace bench
