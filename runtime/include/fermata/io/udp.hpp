// UDP sockets.
#pragma once

#include <fermata/io/socket.hpp>

#include <sys/uio.h>

namespace fermata {

namespace io {

struct Datagram {
  std::size_t size = 0;  // of the part that was stored
  Address sender;
  bool is_truncated = false;  // the rest did not fit, and has been discarded
};

}  // namespace io

namespace detail {

struct ReceiveDatagram : Operation<SocketState, read_direction, io::Datagram> {
  static constexpr const char* action = "receive on the socket for";

  Attempt attempt(SocketState& socket) {
    Endpoint sender;
    msghdr message{};
    message.msg_name = sender.data();
    message.msg_namelen = static_cast<socklen_t>(sender.capacity());
    message.msg_iov = &buffer;
    message.msg_iovlen = 1;
    const std::optional<std::size_t> size =
        try_transfer(socket, action, [&] { return ::recvmsg(socket.get_number(), &message, 0); });
    if (!size) return Attempt::would_block;
    datagram = {*size, io::Address(sender), (message.msg_flags & MSG_TRUNC) != 0};
    return Attempt::completed;
  }

  [[nodiscard]] io::Datagram get_result() const noexcept { return datagram; }

  iovec buffer;
  io::Datagram datagram{};
};

struct SendDatagram : Operation<SocketState, write_direction> {
  static constexpr const char* action = "send on the socket for";

  Attempt attempt(SocketState& socket) const {
    const Endpoint endpoint = destination.value_or(io::Address()).get_endpoint();
    const ssize_t sent_size = retry_on_interrupt([&] {
      return ::sendto(socket.get_number(), data, size, MSG_NOSIGNAL,
                      destination ? endpoint.data() : nullptr,
                      destination ? static_cast<socklen_t>(endpoint.size()) : 0);
    });
    if (sent_size >= 0) return Attempt::completed;
    if (errno == EAGAIN) return Attempt::would_block;
    const std::error_code error = get_last_error();
    if (!destination) socket.throw_error(action, error);
    throw std::system_error(error, "send to " + destination->to_string());
  }

  const void* data;
  std::size_t size;
  std::optional<io::Address> destination;
};

}  // namespace detail

namespace io {

// A cancelled call has neither sent nor consumed a datagram.
class UdpSocket {
 public:
  // Binds as TcpListener does.
  UdpSocket(std::string_view host, int port)
      : handle_(detail::bind_socket(host, port, SOCK_DGRAM)) {}

  // A socket on a free port that exchanges datagrams only with the first usable address of `host`.
  FERMATA_SUSPEND static UdpSocket connect(std::string_view host, int port) {
    return UdpSocket(detail::connect_socket<detail::SocketState>(host, port, SOCK_DGRAM));
  }

  [[nodiscard]] std::uint16_t port() const { return get_local_address().get_port(); }
  [[nodiscard]] Address get_local_address() const {
    return handle_.get_state().get_local_address();
  }

  FERMATA_SUSPEND Datagram receive(void* data, std::size_t size) {
    return detail::perform_operation(handle_.get_state(),
                                     detail::ReceiveDatagram{{}, {data, size}});
  }

  FERMATA_SUSPEND void send_to(const void* data, std::size_t size, const Address& destination) {
    return detail::perform_operation(handle_.get_state(),
                                     detail::SendDatagram{{}, data, size, destination});
  }

  // For a socket from `connect`.
  FERMATA_SUSPEND void send(const void* data, std::size_t size) {
    return detail::perform_operation(handle_.get_state(),
                                     detail::SendDatagram{{}, data, size, std::nullopt});
  }

  // Pending and later calls throw Error::closed.
  void close() noexcept { handle_.close(); }

  // For setsockopt. It stays the socket's, and is -1 once that is closed.
  [[nodiscard]] int get_descriptor() const noexcept { return handle_.get_number(); }

 private:
  explicit UdpSocket(detail::DescriptorHandle<detail::SocketState> handle) noexcept
      : handle_(std::move(handle)) {}

  detail::DescriptorHandle<detail::SocketState> handle_;
};

}  // namespace io

}  // namespace fermata
