// TCP clients and servers.
#pragma once

#include <fermata/io/stream.hpp>

namespace fermata {

namespace detail {

struct WriteSome : Operation<StreamState, write_direction, std::size_t> {
  static constexpr const char* action = StreamState::write_action;

  Attempt attempt(StreamState& stream) {
    stream.check_message_boundary();
    const std::optional<std::size_t> written_size = stream.send_raw(data, size);
    if (!written_size) return Attempt::would_block;
    size = *written_size;
    return Attempt::completed;
  }

  [[nodiscard]] std::size_t get_result() const noexcept { return size; }

  const void* data;
  std::size_t size;
};

}  // namespace detail

namespace io {

class TcpStream : public Stream {
 public:
  // `host` is a name or a numeric address. Each address of a name is tried in order.
  FERMATA_SUSPEND static TcpStream connect(std::string_view host, int port) {
    return TcpStream(detail::connect_socket<detail::StreamState>(host, port, SOCK_STREAM));
  }

  // Returns how many bytes were sent. If it is cancelled, none was, and the stream stays usable.
  FERMATA_SUSPEND std::size_t write_some(const void* data, std::size_t size) {
    return detail::perform_operation(get_state(), detail::WriteSome{{}, data, size});
  }

  // For the runtime.
  explicit TcpStream(detail::DescriptorHandle<detail::StreamState> handle) noexcept
      : Stream(std::move(handle)) {}
};

}  // namespace io

namespace detail {

struct Accept : Operation<SocketState, read_direction, io::TcpStream> {
  static constexpr const char* action = "accept on";

  Attempt attempt(SocketState& listener) {
    auto size = static_cast<socklen_t>(peer.capacity());
    const int number = ::accept4(listener.get_number(), peer.data(), &size, socket_flags);
    if (number != -1) {
      socket = UniqueDescriptor(number);
      return Attempt::completed;
    }
    if (errno == EAGAIN) return Attempt::would_block;
    if (!is_transient(errno)) listener.throw_error(action, get_last_error());
    return Attempt::progressed;
  }

  io::TcpStream get_result() {
    return io::TcpStream(DescriptorHandle(new StreamState(std::move(socket), io::Address(peer))));
  }

  // These concern one pending connection, and not the listener. See accept(2).
  static bool is_transient(int error) noexcept {
    return error == EINTR || error == ECONNABORTED || error == EPROTO || error == ENETDOWN ||
           error == ENETUNREACH || error == EHOSTDOWN || error == EHOSTUNREACH;
  }

  UniqueDescriptor socket;
  Endpoint peer;
};

}  // namespace detail

namespace io {

class TcpListener {
 public:
  // Port 0 selects a free one. A `host` that is not numeric is resolved on the calling thread.
  TcpListener(std::string_view host, int port)
      : handle_(detail::bind_socket(host, port, SOCK_STREAM)) {}

  [[nodiscard]] std::uint16_t port() const { return get_local_address().get_port(); }
  [[nodiscard]] Address get_local_address() const { return handle_.get_state().address; }

  // A cancelled call takes no connection.
  FERMATA_SUSPEND TcpStream accept() {
    return detail::perform_operation(handle_.get_state(), detail::Accept());
  }

  // Pending and later calls of `accept` throw Error::closed.
  void close() noexcept { handle_.close(); }

  // For setsockopt. It stays the listener's, and is -1 once that is closed.
  [[nodiscard]] int get_descriptor() const noexcept { return handle_.get_number(); }

 private:
  detail::DescriptorHandle<detail::SocketState> handle_;
};

}  // namespace io

}  // namespace fermata
