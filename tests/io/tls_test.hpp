// TlsStream, against servers with certificates from a test authority.
#pragma once

#include "certificates.hpp"
#include "support.hpp"

#include <fermata/tls.hpp>

namespace test {

class Tls : public testing::Test {
 public:
  // Sets `client` and `server`, or `server_failure`. Returns the client's failure.
  [[suspend]] Failure run_handshake(Scope& scope, const io::TlsServerOptions& options,
                                    const Action& connect) {
    const io::TlsServerContext context(options);
    const fermata::Job acceptor = launch(scope, [&] {
      server_failure =
          catch_failure([&] { server = io::TlsStream::accept(listener.accept(), context); });
    });
    Failure failure = catch_failure(connect);
    acceptor.join();
    return failure;
  }

  [[suspend]] Failure connect_to(Scope& scope, const Certificate& certificate, const char* host) {
    return run_handshake(scope, {certificate.certificate_file, certificate.key_file, ""}, [&] {
      client = io::TlsStream::connect(io::TcpStream::connect(loopback, listener.port()), host,
                                      client_context);
    });
  }

  [[suspend]] void connect_valid(Scope& scope) {
    EXPECT_EQ(connect_to(scope, valid, "localhost").message, "no exception");
    limit_buffers(client.value());
    limit_buffers(server.value());
  }

  TemporaryDirectory directory;
  Certificate authority{directory.get_path("authority")};
  Certificate valid{directory.get_path("valid"), authority, "DNS:localhost,IP:127.0.0.1"};
  io::TlsServerOptions valid_options{valid.certificate_file, valid.key_file, ""};
  io::TlsClientContext client_context{{authority.certificate_file, "", ""}};
  io::TcpListener listener{loopback, 0};
  std::optional<io::TlsStream> client;
  std::optional<io::TlsStream> server;
  Failure server_failure;
};

TEST_F(Tls, TransfersInBothDirectionsAtOnceOnAPool) {
  fermata::ThreadPool pool(2);
  run(
      [this](Scope& scope) {
        connect_valid(scope);
        EXPECT_STREQ(SSL_get_servername(server->get_native_handle(), TLSEXT_NAMETYPE_host_name),
                     "localhost");
        const std::string data = make_pattern(large_size);
        const auto send = [&data](io::Stream& stream) {
          stream.write_all(data);
          stream.shutdown_write();
        };
        const std::array jobs{launch(scope, [&] { send(*client); }),
                              launch(scope, [&] { send(*server); }),
                              launch(scope, [&] { EXPECT_TRUE(read_to_end(*server) == data); })};
        EXPECT_TRUE(read_to_end(*client) == data);
        for (const fermata::Job& job : jobs) job.join();
        expect_failure(std::errc::broken_pipe, "write to", [this] { client->write_all("x"); });
      },
      pool);
}

TEST_F(Tls, VerifiesTheChainTheValidityPeriodAndTheHost) {
  run([this](Scope& scope) {
    EXPECT_EQ(connect_to(scope, valid, loopback).message, "no exception");
    const Certificate other_host(directory.get_path("localhost"), authority, "DNS:other.test");
    const Failure failure = connect_to(scope, other_host, "localhost");
    EXPECT_EQ(failure.message, "TLS handshake with localhost at " +
                                   format_loopback(listener.port()) +
                                   ": certificate verification failed: hostname mismatch");
    EXPECT_TRUE(server_failure.mentions("TLS handshake with 127.0.0.1:"));
    EXPECT_TRUE(connect_to(scope, other_host, loopback).mentions("IP address mismatch"));
    EXPECT_TRUE(connect_to(scope, other_host, "").mentions("host is empty"));
    EXPECT_TRUE(connect_to(scope, other_host, ".test").mentions("starts with a dot"));
    const Certificate expired(directory.get_path("expired"), authority, "DNS:localhost", -60);
    EXPECT_TRUE(connect_to(scope, expired, "localhost").mentions("has expired"));
    const Failure untrusted = run_handshake(
        scope, valid_options, [this] { io::TlsStream::connect("localhost", listener.port()); });
    EXPECT_TRUE(untrusted.mentions("unable to get local issuer")) << untrusted.message;
  });
}

TEST_F(Tls, AServerCanRequireAClientCertificate) {
  valid_options.client_ca_file = authority.certificate_file;
  run([this](Scope& scope) {
    const Action connect = [this] {
      client = io::TlsStream::connect(loopback, listener.port(), client_context);
    };
    run_handshake(scope, valid_options, connect);
    EXPECT_TRUE(server_failure.mentions("did not return a certificate")) << server_failure.message;
    client_context =
        io::TlsClientContext({authority.certificate_file, valid.certificate_file, valid.key_file});
    run_handshake(scope, valid_options, connect);
    EXPECT_EQ(server_failure.message, "no exception");
  });
}

TEST_F(Tls, CancelledReadsLoseNoBytesAndACancelledWriteResets) {
  run([this](Scope& scope) {
    connect_valid(scope);
    io::BufferedReader reader(*server);
    deliver(*client, *server, "hel");
    EXPECT_TRUE(cancel_at_first_wait(scope, [this] { read_text(*server, 10); }));
    deliver(*client, *server, "lo");
    EXPECT_TRUE(cancel_at_first_wait(scope, [&] { reader.read_line(); }));
    client->write_all("\n");
    EXPECT_EQ(reader.read_line().value_or(""), "hello");

    const std::string data = make_pattern(large_size);
    EXPECT_TRUE(cancel_at_first_wait(scope, [&] { client->write_all(data); }));
    expect_failure(io::Error::write_interrupted, "write to", [this] { client->write_all("x"); });
    expect_failure(std::errc::connection_reset, "read from", [this] { read_to_end(*server); });
  });
}

TEST_F(Tls, DistinguishesACloseFromATruncation) {
  ASSERT_NE(std::signal(SIGPIPE, SIG_DFL), SIG_ERR);
  run([this](Scope& scope) {
    connect_valid(scope);
    client->write_all("complete");
    client.reset();
    EXPECT_EQ(read_to_end(*server), "complete");
    const Action write_forever = [this] {
      while (true) server->write_all("x");
    };
    for (int attempt = 0; attempt < 2; ++attempt) {
      EXPECT_TRUE(catch_failure(write_forever).mentions("write to 127.0.0.1:"));
    }

    connect_valid(scope);
    shutdown(client->get_descriptor(), SHUT_WR);
    expect_failure(io::Error::tls_truncated, "read from", [this] { read_to_end(*server); });
  });
}

TEST_F(Tls, SessionTicketsDoNotResetAClientThatOnlyWrites) {
  run([this](Scope& scope) {
    const io::TlsServerContext context(valid_options);
    SSL_CTX_set_num_tickets(context.get_native_handle(), 2);
    Connection pair = connect_pair();
    const std::string data = make_pattern(large_size);
    const fermata::Job writer = launch(scope, [&] {
      io::TlsStream::connect(std::move(pair.client), "localhost", client_context).write_all(data);
    });
    io::TlsStream stream = io::TlsStream::accept(std::move(pair.server), context);
    std::string received;
    // Small reads keep data in the client's send queue until it has closed.
    while (!writer.is_completed() && received.size() < data.size()) {
      received += read_text(stream, 1024);
      fermata::yield();
    }
    EXPECT_TRUE(received + read_to_end(stream) == data);
    writer.join();
  });
}

TEST_F(Tls, PlaintextThatWasReadAheadIsNotReturnedAfterAnUpgrade) {
  run([this](Scope& /*scope*/) {
    Connection pair = connect_pair();
    pair.client.write_all("STARTTLS\nnot encrypted\n");
    EXPECT_EQ(io::BufferedReader(pair.server).read_line().value_or(""), "STARTTLS");
    const io::TlsServerContext context(valid_options);
    const Failure failure =
        catch_failure([&] { io::TlsStream::accept(std::move(pair.server), context); });
    EXPECT_TRUE(failure.mentions("wrong version number")) << failure.message;
  });
}

TEST_F(Tls, AStalledHandshakeTimesOutAndBadFilesAreNamed) {
  run([this](Scope& /*scope*/) {
    EXPECT_TRUE(
        times_out([this] { io::TlsStream::connect(loopback, listener.port(), client_context); }));
    const std::string missing = directory.get_path("missing");
    expect_failure(std::errc::no_such_file_or_directory, missing,
                   [&] { io::TlsClientContext({missing, "", ""}); });
    const Failure mismatch = catch_failure(
        [this] { io::TlsServerContext({valid.certificate_file, authority.key_file, ""}); });
    EXPECT_TRUE(mismatch.mentions(authority.key_file)) << mismatch.message;
  });
}

}  // namespace test
