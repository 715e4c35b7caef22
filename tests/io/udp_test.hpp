// UdpSocket.
#pragma once

#include "support.hpp"

namespace test {

TEST(Udp, KeepsDatagramBoundariesAndReportsTruncation) {
  run([](Scope& scope) {
    io::UdpSocket server(loopback, 0);
    io::UdpSocket client = io::UdpSocket::connect(loopback, server.port());
    std::array<char, 4> bytes{};
    EXPECT_TRUE(times_out([&] { server.receive(bytes.data(), bytes.size()); }));
    const fermata::Job sender = launch(scope, [&] {
      for (const std::string_view text : {"ab", "", "too long"}) {
        client.send(text.data(), text.size());
      }
    });
    std::string received;
    io::Datagram datagram;
    for (int index = 0; index < 3; ++index) {
      datagram = server.receive(bytes.data(), bytes.size());
      received += std::string(bytes.data(), datagram.size) + (datagram.is_truncated ? "..." : "|");
    }
    sender.join();
    EXPECT_EQ(received, "ab||too ...");
    EXPECT_TRUE(datagram.sender == client.get_local_address());
    server.send_to("xyz", 3, datagram.sender);
    EXPECT_EQ(client.receive(bytes.data(), bytes.size()).size, 3U);
  });
}

TEST(Udp, ErrorsNameTheOperationAndTheAddress) {
  run([](Scope& /*scope*/) {
    io::UdpSocket socket(loopback, 0);
    const std::string address = format_loopback(socket.port());
    const std::string data(70'000, 'x');
    expect_failure(std::errc::message_size, "send to " + address,
                   [&] { socket.send_to(data.data(), data.size(), socket.get_local_address()); });
    expect_failure(std::errc::address_in_use, "bind to " + address,
                   [&] { io::UdpSocket(loopback, socket.port()); });
    expect_failure(std::errc::destination_address_required, address, [&] { socket.send("x", 1); });
    socket.close();
    expect_failure(io::Error::closed, address, [&] { socket.receive(nullptr, 0); });
  });
}

}  // namespace test
