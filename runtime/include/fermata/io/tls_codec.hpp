// One TLS connection between a StreamState and its socket.
//
// OpenSSL reads the socket through a BIO, but writes only to a buffer. Neither direction of the
// stream therefore ever waits for the other.
#pragma once

#include <fermata/io/lingering_close.hpp>
#include <fermata/io/tls_context.hpp>

#include <exception>
#include <mutex>

namespace fermata::detail {

class TlsCodec final : public StreamCodec {
 public:
  static constexpr const char* handshake_action = "TLS handshake with";

  // Bytes that the stream has read ahead belong to the handshake, and are never returned as data.
  TlsCodec(StreamState& stream, const TlsContext& context)
      : stream_(stream), ssl_(SSL_new(context.get_native_handle()), SSL_free) {
    BIO* const bio = ssl_ != nullptr ? BIO_new(get_bio_method()) : nullptr;
    if (bio == nullptr) stream.throw_error(handshake_action, take_openssl_error());
    BIO_set_data(bio, this);
    BIO_set_init(bio, 1);
    SSL_set_bio(ssl_.get(), bio, bio);
    SSL_set_accept_state(ssl_.get());
    if (!stream.get_buffered().empty()) std::swap(incoming_, stream.get_buffer());
  }

  // Makes this the client's side. The server's certificate must be valid for `host`.
  void set_server_name(std::string_view host) {
    SSL* const ssl = ssl_.get();
    SSL_set_connect_state(ssl);
    const std::optional<Endpoint> numeric_host = parse_endpoint(host, stream_.address.get_port());
    std::string name(host.substr(0, host.find(numeric_host ? '%' : '\0')));
    if (name.back() == '.') name.pop_back();
    // OpenSSL checks no name if it is empty, and accepts any subdomain after a leading dot.
    if (name.empty() || name.front() == '.') {
      throw_invalid_address(host, stream_.address.get_port(), "host starts with a dot");
    }
    SSL_set_hostflags(ssl,
                      X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS | X509_CHECK_FLAG_NEVER_CHECK_SUBJECT);
    // SSL_ctrl is the macro SSL_set_tlsext_host_name, without its old-style cast.
    const bool is_set =
        numeric_host ? X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), name.c_str()) == 1
                     : X509_VERIFY_PARAM_set1_host(SSL_get0_param(ssl), name.c_str(), 0) == 1 &&
                           SSL_ctrl(ssl, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
                                    name.data()) == 1;
    if (!is_set) stream_.throw_error(handshake_action, take_openssl_error());
    server_name_ = std::move(name);
  }

  [[nodiscard]] SSL* get_ssl() const noexcept { return ssl_.get(); }

  // Whether the handshake has ended, or nothing if it must read and has nothing to flush.
  std::optional<bool> continue_handshake() {
    const std::lock_guard lock(mutex_);
    const std::string action =
        server_name_.empty() ? handshake_action : handshake_action + (" " + server_name_) + " at";
    const int status = call_openssl(action.c_str(), SSL_do_handshake);
    if (status == SSL_ERROR_ZERO_RETURN)
      stream_.throw_error(action.c_str(), io::Error::end_of_stream);
    if (status == SSL_ERROR_WANT_READ && outgoing_.get_view().empty()) return std::nullopt;
    return status == SSL_ERROR_NONE;
  }

  std::optional<std::size_t> receive(void* data, std::size_t size) override {
    const std::lock_guard lock(mutex_);
    std::size_t read_size = 0;
    const int status = call_openssl(StreamState::read_action, [&](SSL* ssl) {
      return SSL_read_ex(ssl, data, size, &read_size);
    });
    if (status == SSL_ERROR_WANT_READ) return std::nullopt;
    has_read_ = true;
    return read_size;
  }

  std::size_t encode(const void* data, std::size_t size) override {
    constexpr std::size_t max_batch_size = std::size_t{4} * SSL3_RT_MAX_PLAIN_LENGTH;
    const std::lock_guard lock(mutex_);
    std::size_t written_size = 0;
    if ((SSL_get_shutdown(ssl_.get()) & SSL_SENT_SHUTDOWN) != 0 ||
        call_openssl(StreamState::write_action, [&](SSL* ssl) {
          return SSL_write_ex(ssl, data, std::min(size, max_batch_size), &written_size);
        }) != SSL_ERROR_NONE) {
      stream_.throw_error(StreamState::write_action, to_error_code(EPIPE));
    }
    has_written_ = true;
    return written_size;
  }

  void encode_end_of_stream() override {
    const std::lock_guard lock(mutex_);
    // A second SSL_shutdown would read.
    if ((SSL_get_shutdown(ssl_.get()) & SSL_SENT_SHUTDOWN) != 0) return;
    call_openssl("shut down TLS with", [](SSL* ssl) { return SSL_shutdown(ssl) >= 0 ? 1 : -1; });
  }

  bool flush() override {
    const std::lock_guard lock(mutex_);
    return send_outgoing();
  }

  // A TLS 1.3 server sends session tickets unasked, which a client that only writes leaves unread.
  void prepare_close() override {
    const bool is_tls13_client =
        SSL_is_server(ssl_.get()) == 0 && SSL_version(ssl_.get()) >= TLS1_3_VERSION;
    if (is_tls13_client && has_written_ && !has_read_) start_lingering_close(stream_);
  }

 private:
  // The rest needs the mutex.

  bool send_outgoing() {
    while (!outgoing_.get_view().empty()) {
      const std::string_view bytes = outgoing_.get_view();
      const std::optional<std::size_t> sent_size = stream_.send_raw(bytes.data(), bytes.size());
      if (!sent_size) return false;
      outgoing_.consume(*sent_size);
    }
    return true;
  }

  // Returns SSL_ERROR_NONE, SSL_ERROR_WANT_READ or SSL_ERROR_ZERO_RETURN. Any other status is
  // fatal, and is thrown by this and every later call.
  template <class Call>
  int call_openssl(const char* action, Call call) {
    if (failure_) stream_.throw_error(action, failure_);
    ERR_clear_error();
    const int status = SSL_get_error(ssl_.get(), call(ssl_.get()));
    if (status == SSL_ERROR_NONE || status == SSL_ERROR_WANT_READ ||
        (status == SSL_ERROR_ZERO_RETURN && !transport_error_)) {
      return status;
    }
    failure_ = take_openssl_error();
    const long verify_result = SSL_get_verify_result(ssl_.get());
    if (transport_error_) {
      failure_ = transport_error_;
    } else if (verify_result != X509_V_OK && SSL_is_init_finished(ssl_.get()) == 0) {
      failure_ = {static_cast<int>(verify_result), get_error_category<CertificateErrorCategory>()};
    }
    try {
      send_outgoing();
    } catch (const std::system_error&) {
      // The alert is a courtesy to the peer, and must not hide the cause.
    }
    stream_.throw_error(action, failure_);
  }

  // No exception may pass through OpenSSL.
  template <class Transfer>
  static int run_bio_callback(BIO* bio, Transfer transfer) noexcept {
    auto& self = *static_cast<TlsCodec*>(BIO_get_data(bio));
    BIO_clear_retry_flags(bio);
    try {
      return transfer(self) ? 1 : 0;
    } catch (const std::system_error& error) {
      self.transport_error_ = error.code();
    } catch (const std::bad_alloc&) {
      self.transport_error_ = to_error_code(ENOMEM);
    }
    return 0;
  }

  static int read_bio(BIO* bio, char* data, std::size_t size, std::size_t* read_size) noexcept {
    return run_bio_callback(bio, [&](TlsCodec& self) {
      const std::optional<std::size_t> received_size = self.incoming_.get_view().empty()
                                                           ? self.stream_.receive_raw(data, size)
                                                           : self.incoming_.take(data, size);
      if (!received_size) BIO_set_retry_read(bio);
      if (received_size == 0U) self.transport_error_ = io::Error::tls_truncated;
      *read_size = received_size.value_or(0);
      return *read_size != 0;
    });
  }

  static int write_bio(BIO* bio, const char* data, std::size_t size,
                       std::size_t* written_size) noexcept {
    return run_bio_callback(bio, [&](TlsCodec& self) {
      self.outgoing_.append(data, size);
      *written_size = size;
      return true;
    });
  }

  static BIO_METHOD* get_bio_method() {
    static BIO_METHOD* const method = [] {
      BIO_METHOD* const created = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "fermata stream");
      if (created == nullptr) throw std::bad_alloc();
      BIO_meth_set_read_ex(created, read_bio);
      BIO_meth_set_write_ex(created, write_bio);
      BIO_meth_set_ctrl(created, [](BIO* /*bio*/, int command, long /*number*/, void* /*pointer*/) {
        return command == BIO_CTRL_FLUSH ? 1L : 0L;
      });
      return created;
    }();
    return method;
  }

  StreamState& stream_;
  std::string server_name_;
  std::mutex mutex_;  // guards what follows
  ByteQueue incoming_;
  ByteQueue outgoing_;
  std::error_code transport_error_;
  std::error_code failure_;
  bool has_read_ = false;
  bool has_written_ = false;
  std::unique_ptr<SSL, void (*)(SSL*)> ssl_;
};

}  // namespace fermata::detail
