// What TCP and UDP sockets share: creating, binding and connecting them.
#pragma once

#include <fermata/io/address.hpp>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>

namespace fermata::detail {

class SocketState : public Descriptor {
 public:
  SocketState(UniqueDescriptor descriptor, const io::Address& named_address) noexcept
      : Descriptor(std::move(descriptor)), address(named_address) {}

  [[nodiscard]] std::string describe() const final { return address.to_string(); }

  io::Address get_local_address() {
    Endpoint endpoint;
    const int error =
        use_number([&](int number) { return query_local_endpoint(number, endpoint); });
    if (error != 0) throw_error("get the local address of the socket for", to_error_code(error));
    return io::Address(endpoint);
  }

  // Returns an errno value, or 0.
  static int query_local_endpoint(int number, Endpoint& endpoint) noexcept {
    auto size = static_cast<socklen_t>(endpoint.capacity());
    return ::getsockname(number, endpoint.data(), &size) == 0 ? 0 : errno;
  }

  // These two are for StreamState. Here they fill padding.
  bool has_partial_message = false;
  Atomic<std::uint8_t> send_status{0};

  const io::Address address;  // the peer's if the socket is connected, and otherwise its own
};

inline constexpr int socket_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;

inline bool set_socket_option(const UniqueDescriptor& socket, int level, int name,
                              int value) noexcept {
  return ::setsockopt(socket.get(), level, name, &value, sizeof value) == 0;
}

// Empty on failure, with errno set. Accepted sockets inherit TCP_NODELAY from their listener.
inline UniqueDescriptor open_socket(const io::Address& address, int type) noexcept {
  UniqueDescriptor socket(
      ::socket(address.get_endpoint().protocol().family(), type | socket_flags, 0));
  if (socket && type == SOCK_STREAM) set_socket_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  return socket;
}

// Whether the error says only that this host lacks the address or its family.
inline bool is_address_unusable(std::error_code error) noexcept {
  return error == std::errc::address_family_not_supported ||
         error == std::errc::address_not_available || error == std::errc::network_unreachable;
}

// Binds to the first usable address of `host`. IPv4 comes first, as more clients can reach it.
inline DescriptorHandle<SocketState> bind_socket(std::string_view host, int port, int type) {
  std::vector<io::Address> addresses = resolve_blocking(host, port);
  const auto first_ipv4 = std::find_if(addresses.begin(), addresses.end(), [](const auto& address) {
    return address.get_endpoint().address().is_v4();
  });
  std::rotate(addresses.begin(), first_ipv4, addresses.end());
  const bool is_stream = type == SOCK_STREAM;
  std::error_code error;
  for (const io::Address& address : addresses) {
    Endpoint endpoint = address.get_endpoint();
    UniqueDescriptor socket = open_socket(address, type);
    if (socket && (!is_stream || set_socket_option(socket, SOL_SOCKET, SO_REUSEADDR, 1)) &&
        (endpoint.address().is_v4() || set_socket_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0)) &&
        ::bind(socket.get(), endpoint.data(), static_cast<socklen_t>(endpoint.size())) == 0 &&
        (!is_stream || ::listen(socket.get(), UINT16_MAX) == 0) &&  // the system caps the backlog
        SocketState::query_local_endpoint(socket.get(), endpoint) == 0) {
      return DescriptorHandle(new SocketState(std::move(socket), io::Address(endpoint)));
    }
    error = to_error_code(errno);
    if (!is_address_unusable(error)) break;
  }
  throw std::system_error(error,
                          (is_stream ? "listen on " : "bind to ") + format_address(host, port));
}

// Its result is the error, since the caller may have another address to try.
struct Connect : Operation<SocketState, write_direction, std::error_code> {
  static constexpr const char* action = "connect to";

  Attempt attempt(SocketState& socket) noexcept {
    socklen_t size = sizeof error;
    if (has_started &&
        ::getsockopt(socket.get_number(), SOL_SOCKET, SO_ERROR, &error, &size) == 0 && error != 0) {
      return Attempt::completed;
    }
    const Endpoint peer = socket.address.get_endpoint();
    if (::connect(socket.get_number(), peer.data(), static_cast<socklen_t>(peer.size())) == 0 ||
        errno == EISCONN) {
      return Attempt::completed;
    }
    if (errno == EINPROGRESS || errno == EALREADY || errno == EINTR) {
      // On loopback, the handshake has usually ended when the first call returns.
      return std::exchange(has_started, true) ? Attempt::would_block : Attempt::progressed;
    }
    error = errno;
    return Attempt::completed;
  }

  [[nodiscard]] std::error_code get_result() const noexcept { return to_error_code(error); }

  int error = 0;
  bool has_started = false;
};

inline std::error_code get_last_error() noexcept { return to_error_code(errno); }

// Tries each address of `host` in order, and reports the first error that says something of it.
template <class State>
FERMATA_SUSPEND DescriptorHandle<State> connect_socket(std::string_view host, int port, int type) {
  const std::vector<io::Address> addresses = io::resolve(host, port);
  std::error_code reported_error;
  for (const io::Address& address : addresses) {
    UniqueDescriptor descriptor = detail::open_socket(address, type);
    std::error_code error = detail::get_last_error();
    if (descriptor) {
      DescriptorHandle<State> socket(new State(std::move(descriptor), address));
      error = detail::perform_operation(socket.get_state(), Connect());
      if (!error) return socket;
    }
    if (!reported_error || detail::is_address_unusable(reported_error)) reported_error = error;
  }
  throw std::system_error(reported_error, "connect to " + detail::format_address(host, port));
}

}  // namespace fermata::detail
