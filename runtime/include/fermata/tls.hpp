// TLS over a TcpStream. Needs OpenSSL 1.1.1 or later: link with -lssl -lcrypto.
#pragma once

#include <fermata/abi/prologue.hpp>  // must be first

#include <fermata/io.hpp>
#include <fermata/io/tls_codec.hpp>

namespace fermata {

namespace detail {

// Its result is whether the handshake has ended.
struct ContinueHandshake : Operation<StreamState, read_direction, bool> {
  static constexpr const char* action = TlsCodec::handshake_action;

  Attempt attempt(StreamState& stream) {
    has_ended = static_cast<TlsCodec&>(*stream.get_codec()).continue_handshake();
    return has_ended ? Attempt::completed : Attempt::would_block;
  }

  [[nodiscard]] bool get_result() const noexcept { return *has_ended; }

  std::optional<bool> has_ended;
};

// Reading the system's certificates takes tens of milliseconds, so it happens once, off the loop.
FERMATA_SUSPEND inline const io::TlsClientContext& get_default_tls_context() {
  static Atomic<const io::TlsClientContext*> loaded_context{nullptr};
  if (loaded_context.load() == nullptr) {
    loaded_context.store(fermata::with_context(dispatchers::io(), [] {
      static const auto* const context = new io::TlsClientContext();
      return context;
    }));
  }
  return *loaded_context.load();
}

}  // namespace detail

namespace io {

// A read at an end that the peer has not authenticated throws Error::tls_truncated.
class TlsStream : public Stream {
 public:
  // The server's certificate must be valid for `host`, and lead to a trusted authority.
  FERMATA_SUSPEND static TlsStream connect(std::string_view host, int port) {
    return connect(host, port, detail::get_default_tls_context());
  }

  FERMATA_SUSPEND static TlsStream connect(std::string_view host, int port,
                                           const TlsClientContext& context) {
    return connect(TcpStream::connect(host, port), host, context);
  }

  // These two run the handshake on a connected stream, on which no call may be pending.

  FERMATA_SUSPEND static TlsStream connect(TcpStream transport, std::string_view host,
                                           const TlsClientContext& context) {
    TlsStream stream(std::move(transport), context);
    stream.get_codec().set_server_name(host);
    stream.run_handshake();
    return stream;
  }

  FERMATA_SUSPEND static TlsStream accept(TcpStream transport, const TlsServerContext& context) {
    TlsStream stream(std::move(transport), context);
    stream.run_handshake();
    return stream;
  }

  // For queries such as the peer's certificate, while no call is pending.
  [[nodiscard]] SSL* get_native_handle() const { return get_codec().get_ssl(); }

 private:
  TlsStream(TcpStream&& transport, const detail::TlsContext& context)
      : Stream(std::move(transport)) {
    get_state().set_codec(std::make_unique<detail::TlsCodec>(get_state(), context));
  }

  [[nodiscard]] detail::TlsCodec& get_codec() const {
    return static_cast<detail::TlsCodec&>(*get_state().get_codec());
  }

  FERMATA_SUSPEND void run_handshake() {
    for (bool has_ended = false; !has_ended;) {
      has_ended = detail::perform_operation(get_state(), detail::ContinueHandshake());
      write_all(nullptr, 0);  // flushes the codec
    }
  }
};

}  // namespace io

}  // namespace fermata

#include <fermata/abi/epilogue.hpp>  // must be last
