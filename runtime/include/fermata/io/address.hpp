// IP addresses with a port, and name resolution.
#pragma once

#include <fermata/asio/library.hpp>
#include <fermata/base/start.hpp>
#include <fermata/io/operation.hpp>
#include <fermata/platform/thread_pool.hpp>
#include <fermata/structured/cancellable_continuation.hpp>

#ifdef FERMATA_BOOST_ASIO
#include <boost/asio/ip/tcp.hpp>
#else
#include <asio/ip/tcp.hpp>
#endif

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fermata {

namespace detail {

using Endpoint = net::ip::tcp::endpoint;  // UDP's has the same contents

inline std::string format_address(std::string_view host, int port) {
  const std::string name(host.substr(0, host.find('\0')));
  const bool is_ipv6 = name.find(':') != std::string::npos;
  return (is_ipv6 ? "[" + name + "]" : name) + ":" + std::to_string(port);
}

[[noreturn]] inline void throw_invalid_address(std::string_view host, int port,
                                               const char* reason) {
  throw std::system_error(to_error_code(EINVAL),
                          "resolve " + format_address(host, port) + " (" + reason + ")");
}

// Empty if `host` is a name.
inline std::optional<Endpoint> parse_endpoint(std::string_view host, int port) {
  if (port < 0 || port > UINT16_MAX) throw_invalid_address(host, port, "port is not in 0..65535");
  if (host.empty()) throw_invalid_address(host, port, "host is empty");
  if (host.find('\0') != std::string_view::npos) {
    throw_invalid_address(host, port, "host contains a null character");
  }
  AsioError error;
  const net::ip::address address = net::ip::make_address(std::string(host), error);
  if (error) return std::nullopt;
  return Endpoint(address, static_cast<std::uint16_t>(port));
}

}  // namespace detail

namespace io {

class Address {
 public:
  // 0.0.0.0:0
  Address() = default;

  // `host` is a numeric IPv4 or IPv6 address. For a name, call `resolve`.
  Address(std::string_view host, int port) {
    const std::optional<detail::Endpoint> endpoint = detail::parse_endpoint(host, port);
    if (!endpoint) detail::throw_invalid_address(host, port, "host is not a numeric address");
    *this = Address(*endpoint);
  }

  [[nodiscard]] std::string get_host() const { return get_endpoint().address().to_string(); }
  [[nodiscard]] std::uint16_t get_port() const noexcept { return port_; }

  // "127.0.0.1:80" or "[::1]:80".
  [[nodiscard]] std::string to_string() const {
    return detail::format_address(get_host(), get_port());
  }

  friend bool operator==(const Address& left, const Address& right) noexcept {
    return left.get_endpoint() == right.get_endpoint();
  }
  friend bool operator!=(const Address& left, const Address& right) noexcept {
    return !(left == right);
  }
  friend bool operator<(const Address& left, const Address& right) noexcept {
    return left.get_endpoint() < right.get_endpoint();
  }

  // For the runtime.
  explicit Address(const detail::Endpoint& endpoint)
      : port_(endpoint.port()), is_ipv6_(endpoint.address().is_v6()) {
    const Ipv6 host = is_ipv6_
                          ? endpoint.address().to_v6()
                          : make_address_v6(detail::net::ip::v4_mapped, endpoint.address().to_v4());
    bytes_ = host.to_bytes();
    scope_id_ = static_cast<std::uint32_t>(host.scope_id());
  }

  [[nodiscard]] detail::Endpoint get_endpoint() const noexcept {
    if (is_ipv6_) return {Ipv6(bytes_, scope_id_), port_};
    return {Ipv4(Ipv4::bytes_type{bytes_[12], bytes_[13], bytes_[14], bytes_[15]}), port_};
  }

 private:
  using Ipv4 = detail::net::ip::address_v4;
  using Ipv6 = detail::net::ip::address_v6;

  // Each connection holds one, and this is smaller than an endpoint.
  Ipv6::bytes_type bytes_{};  // an IPv4 address is in the last four
  std::uint32_t scope_id_ = 0;
  std::uint16_t port_ = 0;
  bool is_ipv6_ = false;
};

}  // namespace io

namespace detail {

// Blocks the thread unless `host` is numeric. The result is not empty.
inline std::vector<io::Address> resolve_blocking(std::string_view host, int port) {
  if (const std::optional<Endpoint> endpoint = parse_endpoint(host, port)) {
    return {io::Address(*endpoint)};
  }
  net::io_context context;
  AsioError error;
  const auto entries = net::ip::tcp::resolver(context).resolve(
      std::string(host), std::to_string(port), net::ip::resolver_base::numeric_service, error);
  if (!error && entries.empty()) error = net::error::host_not_found;
  if (error) throw std::system_error(error, "resolve " + format_address(host, port));
  std::vector<io::Address> addresses;
  for (const auto& entry : entries) addresses.emplace_back(entry.endpoint());
  return addresses;
}

// getaddrinfo cannot be interrupted, so the lookup is no child of the caller's job.
struct StartLookup {
  using Addresses = std::vector<io::Address>;

  void operator()(const CancellableContinuation<Addresses>& caller) const {
    fermata::start_coroutine(
        dispatchers::io(),
        [caller, name = std::string(host), number = port] {
          return caller.is_active() ? resolve_blocking(name, number) : Addresses();
        },
        [caller](Result<Addresses> result) { caller.resume_with(std::move(result)); });
  }

  std::string_view host;
  int port;
};

}  // namespace detail

namespace io {

// The addresses of `host`, in the system's order of preference. The result is not empty.
FERMATA_SUSPEND inline std::vector<Address> resolve(std::string_view host, int port) {
  detail::consume_io_budget();
  if (detail::parse_endpoint(host, port)) return {Address(host, port)};
  return fermata::suspend_cancellable_coroutine<std::vector<Address>>(
      detail::StartLookup{host, port});
}

}  // namespace io

}  // namespace fermata
