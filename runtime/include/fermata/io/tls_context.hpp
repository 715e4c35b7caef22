// The certificates and settings that TLS connections share, and OpenSSL's errors.
#pragma once

#include <fermata/io/error.hpp>

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <memory>
#include <string>

namespace fermata {

namespace detail {

class OpenSslErrorCategory final : public std::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "fermata.tls"; }
  [[nodiscard]] std::string message(int value) const override {
    const char* const reason = ERR_reason_error_string(static_cast<unsigned>(value));
    return reason != nullptr ? reason : "OpenSSL error " + std::to_string(value);
  }
};

class CertificateErrorCategory final : public std::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "fermata.x509"; }
  [[nodiscard]] std::string message(int value) const override {
    return std::string("certificate verification failed: ") + X509_verify_cert_error_string(value);
  }
};

// The root cause in the calling thread's error queue, which is then emptied.
inline std::error_code take_openssl_error() {
  const unsigned long error = ERR_get_error();
  ERR_clear_error();
  if (error == 0) return to_error_code(EPROTO);
  if (ERR_GET_LIB(error) == ERR_LIB_SYS) return to_error_code(ERR_GET_REASON(error));
  return {static_cast<int>(error), get_error_category<OpenSslErrorCategory>()};
}

// Copies share one SSL_CTX.
class TlsContext {
 public:
  // A move copies, so that no context is empty.
  TlsContext(const TlsContext&) = default;
  TlsContext& operator=(const TlsContext&) = default;

  // For further settings, such as ALPN. Change them before the first connection.
  [[nodiscard]] SSL_CTX* get_native_handle() const noexcept { return context_.get(); }

 protected:
  explicit TlsContext(const SSL_METHOD* method) : context_(SSL_CTX_new(method), SSL_CTX_free) {
    SSL_CTX* const context = context_.get();
    if (context == nullptr) throw std::system_error(take_openssl_error(), "create a TLS context");
    if (SSL_CTX_get_min_proto_version(context) < TLS1_2_VERSION) {
      SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    }
    // With no renegotiation, a write never has to read.
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_read_ahead(context, 1);
    // OpenSSL's default would prompt on the terminal for an encrypted key.
    SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
    ERR_clear_error();
  }

  void load_identity(const std::string& certificate_file, const std::string& key_file) const {
    if (certificate_file.empty() || key_file.empty()) {
      throw std::system_error(to_error_code(EINVAL),
                              "create a TLS context without both certificate_file and key_file");
    }
    SSL_CTX* const context = context_.get();
    check_load(SSL_CTX_use_certificate_chain_file(context, certificate_file.c_str()), "certificate",
               certificate_file);
    check_load(SSL_CTX_use_PrivateKey_file(context, key_file.c_str(), SSL_FILETYPE_PEM), "key",
               key_file);
    check_load(SSL_CTX_check_private_key(context), "key", key_file);
  }

  void load_authorities(const std::string& ca_file) const {
    check_load(SSL_CTX_load_verify_locations(context_.get(), ca_file.c_str(), nullptr),
               "certificate authorities", ca_file);
  }

 private:
  static void check_load(int result, const char* contents, const std::string& path) {
    if (result == 1) return;
    throw std::system_error(take_openssl_error(),
                            std::string("load the TLS ") + contents + " from '" + path + "'");
  }

  std::shared_ptr<SSL_CTX> context_;
};

}  // namespace detail

namespace io {

// All files are in PEM format, and are read on the calling thread. An empty path means none.
struct TlsClientOptions {
  std::string ca_file;           // trusted instead of the system's certificate authorities
  std::string certificate_file;  // with `key_file`, for a server that asks for a certificate
  std::string key_file;
};

struct TlsServerOptions {
  std::string certificate_file;  // the server's certificate, and then its intermediates
  std::string key_file;
  std::string client_ca_file;  // clients must present a certificate that one of these has issued
};

// Verifies the server's certificate chain and host name.
class TlsClientContext : public detail::TlsContext {
 public:
  explicit TlsClientContext(const TlsClientOptions& options = {})
      : TlsContext(TLS_client_method()) {
    SSL_CTX_set_verify(get_native_handle(), SSL_VERIFY_PEER, nullptr);
    if (options.ca_file.empty()) {
      SSL_CTX_set_default_verify_paths(get_native_handle());
    } else {
      load_authorities(options.ca_file);
    }
    if (!options.certificate_file.empty() || !options.key_file.empty()) {
      load_identity(options.certificate_file, options.key_file);
    }
  }
};

class TlsServerContext : public detail::TlsContext {
 public:
  explicit TlsServerContext(const TlsServerOptions& options) : TlsContext(TLS_server_method()) {
    SSL_CTX* const context = get_native_handle();
    load_identity(options.certificate_file, options.key_file);
    // A client that only writes would close with the tickets unread, which resets the connection.
    SSL_CTX_set_num_tickets(context, 0);
    if (options.client_ca_file.empty()) return;
    load_authorities(options.client_ca_file);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    // Without one, a TLS 1.2 client that resumes its session fails.
    constexpr unsigned char session_id_context[] = "fermata";
    SSL_CTX_set_session_id_context(context, session_id_context, sizeof session_id_context);
  }
};

}  // namespace io

}  // namespace fermata
