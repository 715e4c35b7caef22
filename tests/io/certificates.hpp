// Creates the keys and certificates of the TLS tests.
#pragma once

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace test {

// Writes PREFIX.pem and PREFIX.key.
class Certificate {
 public:
  // A certificate authority.
  explicit Certificate(const std::string& prefix)
      : Certificate(prefix, *this, NID_basic_constraints, "critical,CA:TRUE", day_seconds) {}

  // `names` is a subjectAltName, such as "DNS:localhost".
  Certificate(const std::string& prefix, const Certificate& issuer, const char* names,
              long seconds_to_expiry = day_seconds)
      : Certificate(prefix, issuer, NID_subject_alt_name, names, seconds_to_expiry) {}

  const std::string certificate_file;
  const std::string key_file;

 private:
  static constexpr long day_seconds = 86'400;

  Certificate(const std::string& prefix, const Certificate& issuer, int extension_id,
              const char* extension_value, long seconds_to_expiry)
      : certificate_file(prefix + ".pem"), key_file(prefix + ".key") {
    X509* const x509 = x509_.get();
    const std::string common_name = prefix.substr(prefix.rfind('/') + 1);
    X509_set_version(x509, 2);
    X509_gmtime_adj(X509_getm_notBefore(x509), -day_seconds);
    X509_gmtime_adj(X509_getm_notAfter(x509), seconds_to_expiry);
    X509_NAME_add_entry_by_txt(X509_get_subject_name(x509), "CN", MBSTRING_ASC,
                               reinterpret_cast<const unsigned char*>(common_name.c_str()), -1, -1,
                               0);
    X509_set_issuer_name(x509, X509_get_subject_name(issuer.x509_.get()));
    X509_set_pubkey(x509, key_.get());
    X509_EXTENSION* const extension =
        X509V3_EXT_conf_nid(nullptr, nullptr, extension_id, extension_value);
    X509_add_ext(x509, extension, -1);
    X509_EXTENSION_free(extension);
    if (X509_sign(x509, issuer.key_.get(), EVP_sha256()) == 0 ||
        PEM_write_bio_X509(create_file(certificate_file).get(), x509) == 0 ||
        PEM_write_bio_PrivateKey(create_file(key_file).get(), key_.get(), nullptr, nullptr, 0,
                                 nullptr, nullptr) == 0) {
      throw std::runtime_error("cannot create " + certificate_file);
    }
  }

  static std::unique_ptr<BIO, int (*)(BIO*)> create_file(const std::string& path) {
    return {BIO_new_file(path.c_str(), "w"), BIO_free};
  }

  std::shared_ptr<EVP_PKEY> key_{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free};
  std::shared_ptr<X509> x509_{X509_new(), X509_free};
};

}  // namespace test
