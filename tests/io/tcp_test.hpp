// TCP streams, listeners and addresses.
#pragma once

#include "support.hpp"

#include <sys/resource.h>

namespace test {

TEST(Tcp, TransfersLargeDataInBothDirectionsAtOnce) {
  run([](Scope& scope) {
    Connection pair = connect_pair();
    const std::string data = make_pattern(large_size);
    const fermata::Job echo =
        launch(scope, [&] { pair.server.write_all(read_to_end(pair.server)); });
    const fermata::Job writer = launch(scope, [&] {
      pair.client.write_all(data);
      pair.client.shutdown_write();
    });
    EXPECT_TRUE(read_text(pair.client, data.size()) == data);
    echo.join();
    writer.join();
    pair.server.close();
    EXPECT_EQ(read_to_end(pair.client), "");
  });
}

TEST(Tcp, ResolvesLocalhostAndReportsAddresses) {
  run([](Scope& /*scope*/) {
    io::TcpListener listener("localhost", 0);
    EXPECT_EQ(listener.get_local_address().to_string(), format_loopback(listener.port()));
    const io::TcpStream client = io::TcpStream::connect("localhost", listener.port());
    const io::TcpStream server = listener.accept();
    EXPECT_TRUE(client.get_peer_address() == listener.get_local_address());
    EXPECT_TRUE(server.get_peer_address() == client.get_local_address());
    EXPECT_EQ(io::resolve("::1", 80).at(0).to_string(), "[::1]:80");
    EXPECT_TRUE(io::Address("::ffff:127.0.0.1", 80) != io::Address(loopback, 80));
    for (const int descriptor : {client.get_descriptor(), server.get_descriptor()}) {
      int has_no_delay = 0;
      socklen_t size = sizeof has_no_delay;
      getsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &has_no_delay, &size);
      EXPECT_TRUE(has_no_delay != 0 && fcntl(descriptor, F_GETFD) == FD_CLOEXEC);
    }
  });
}

TEST(Tcp, ErrorsNameTheOperationAndTheAddress) {
  run([](Scope& /*scope*/) {
    io::TcpListener listener(loopback, 0);
    const int port = listener.port();
    expect_failure(std::errc::address_in_use, "listen on " + format_loopback(port),
                   [&] { io::TcpListener(loopback, port); });
    // The client's port is bound, so no other process can be listening on it.
    const io::TcpStream client = io::TcpStream::connect(loopback, port);
    const int bound_port = client.get_local_address().get_port();
    expect_failure(std::errc::connection_refused, "connect to " + format_loopback(bound_port),
                   [&] { io::TcpStream::connect(loopback, bound_port); });
    const auto invalid = std::errc::invalid_argument;
    expect_failure(invalid, "127.0.0.1:65536 (port", [] { io::TcpListener(loopback, 65536); });
    expect_failure(invalid, "host is empty", [] { io::resolve("", 1); });
    expect_failure(invalid, "null character", [] { io::resolve({"127.0.0.1\0x", 11}, 1); });
    expect_failure(invalid, "not a numeric address", [] { io::Address("localhost", 1); });
  });
}

TEST(Tcp, CancelledReadsLoseNoBytes) {
  run([](Scope& scope) {
    Connection pair = connect_pair();
    EXPECT_TRUE(times_out([&] { read_to_end(pair.server); }));
    deliver(pair.client, pair.server, "abc");
    EXPECT_TRUE(cancel_at_first_wait(scope, [&] { read_text(pair.server, 8); }));
    deliver(pair.client, pair.server, "de");
    EXPECT_TRUE(times_out([&] { read_text(pair.server, 8); }));
    EXPECT_EQ(read_text(pair.server, 1), "a");
    pair.client.write_all("f");
    pair.client.close();
    expect_failure(io::Error::end_of_stream,
                   "read from " + pair.server.get_peer_address().to_string(),
                   [&] { read_text(pair.server, 8); });
    EXPECT_EQ(read_to_end(pair.server), "bcdef");
  });
}

TEST(Tcp, TimeoutsThatRaceWithDataOnAPoolLoseNoBytes) {
  fermata::ThreadPool pool(2);
  run(
      [](Scope& scope) {
        constexpr std::size_t record_size = 100;
        Connection pair = connect_pair();
        const std::string data = make_pattern(100 * record_size);
        const fermata::Job writer = launch(scope, [&] {
          for (std::size_t offset = 0; offset < data.size(); offset += 37) {
            pair.client.write_all(std::string_view(data).substr(offset, 37));
            fermata::delay(100us);
          }
        });
        std::string received;
        const Action read_record = [&] { received += read_text(pair.server, record_size); };
        for (int attempt = 0; received.size() < data.size(); ++attempt) {
          fermata::with_timeout_or_null(20us * (1 + (attempt % 40)), read_record);
        }
        writer.join();
        EXPECT_TRUE(received == data);
      },
      pool);
}

TEST(Tcp, AWriteCancelledMidwayResetsTheConnection) {
  run([](Scope& scope) {
    Connection pair = connect_pair();
    const std::string data = make_pattern(large_size);
    EXPECT_TRUE(cancel_at_first_wait(scope, [&] { pair.client.write_all(data); }));
    expect_failure(io::Error::write_interrupted, "write to", [&] { pair.client.write_all("x"); });
    expect_failure(std::errc::connection_aborted, "read from", [&] { read_text(pair.client, 1); });
    expect_failure(std::errc::connection_reset, "read from", [&] { read_to_end(pair.server); });
  });
}

TEST(Tcp, AResetIsNeverReadAsTheEndOfTheStream) {
  run([](Scope& scope) {
    const std::string data(large_size, 'x');
    for (const bool writes_first : {false, true}) {
      Connection pair = connect_pair();
      EXPECT_TRUE(cancel_at_first_wait(scope, [&] { pair.client.write_all(data); }));
      if (writes_first) {
        expect_failure(std::errc::connection_reset, "write to", [&] {
          while (true) pair.server.write_all("x");
        });
      }
      io::BufferedReader reader(pair.server, large_size);
      for (int attempt = 0; attempt < 2; ++attempt) {
        expect_failure(std::errc::connection_reset, "read from", [&] { reader.read_line(); });
      }
      expect_failure(std::errc::broken_pipe, "shut down", [&] { pair.server.shutdown_write(); });
    }
  });
}

TEST(Tcp, AWriteCancelledBeforeItsFirstByteLeavesTheStreamUsable) {
  run([](Scope& scope) {
    Connection pair = connect_pair();
    const std::string data = make_pattern(large_size);
    const fermata::Job first = start(scope, [&] { pair.client.write_all(data); });
    EXPECT_TRUE(cancel_at_first_wait(scope, [&] { pair.client.write_all("cancelled"); }));
    EXPECT_TRUE(read_text(pair.server, data.size()) == data);
    first.join();

    std::size_t sent_size = 0;
    EXPECT_TRUE(cancel_at_first_wait(scope, [&] {
      while (true) sent_size += pair.client.write_some(data.data(), data.size());
    }));
    const fermata::Job last = start(scope, [&] { pair.client.write_all("end"); });
    EXPECT_EQ(read_text(pair.server, sent_size + 3).substr(sent_size), "end");
    last.join();
  });
}

TEST(Tcp, ConcurrentWritesDoNotInterleave) {
  run([](Scope& scope) {
    Connection pair = connect_pair();
    const std::string first(large_size, 'a');
    const std::string second(large_size, 'b');
    const fermata::Job first_writer = launch(scope, [&] { pair.client.write_all(first); });
    const fermata::Job second_writer = launch(scope, [&] { pair.client.write_all(second); });
    EXPECT_TRUE(read_text(pair.server, 2 * large_size) == first + second);
    first_writer.join();
    second_writer.join();
  });
}

TEST(Tcp, CancellingTheFirstOfSeveralReadsPassesItsBytesToTheNext) {
  run([](Scope& scope) {
    Connection pair = connect_pair();
    deliver(pair.client, pair.server, "ab");
    std::string received;
    const auto read = [&] { received += read_text(pair.server, 3) + "|"; };
    const std::array readers{start(scope, read), start(scope, read), start(scope, read),
                             start(scope, read)};
    readers[0].cancel();
    readers[1].cancel();
    pair.client.write_all("cdef");
    for (const fermata::Job& reader : readers) reader.join();
    EXPECT_EQ(received, "abc|def|");
  });
}

TEST(Tcp, AClosedPeerRaisesNoSigpipe) {
  ASSERT_NE(std::signal(SIGPIPE, SIG_DFL), SIG_ERR);
  run([](Scope& /*scope*/) {
    Connection pair = connect_pair();
    pair.server.close();
    const Action write_forever = [&] {
      while (true) pair.client.write_all("x");
    };
    EXPECT_TRUE(catch_failure(write_forever).mentions("write to 127.0.0.1:"));
    expect_failure(std::errc::broken_pipe, "write to", write_forever);
  });
}

TEST(Tcp, ClosingOrDestroyingEndsTheWaitsOfOtherJobs) {
  run([](Scope& scope) {
    Connection pair = connect_pair();
    auto stream = std::make_unique<io::TcpStream>(std::move(pair.client));
    const std::string data = make_pattern(large_size);
    const auto read = [&] {
      expect_failure(io::Error::closed, "read from", [&] { read_text(*stream, 1); });
    };
    const std::array jobs{start(scope, read), start(scope, read), start(scope, [&] {
                            expect_failure(io::Error::closed, "write to",
                                           [&] { stream->write_all(data); });
                          })};
    stream.reset();
    for (const fermata::Job& job : jobs) job.join();
    expect_failure(std::errc::connection_reset, "read from", [&] { read_to_end(pair.server); });
    expect_failure(std::errc::bad_file_descriptor, "moved-from",
                   [&] { read_text(pair.client, 1); });

    io::TcpListener listener(loopback, 0);
    const fermata::Job acceptor = start(
        scope, [&] { expect_failure(io::Error::closed, "accept on", [&] { listener.accept(); }); });
    const int descriptor = listener.get_descriptor();
    listener.close();
    EXPECT_EQ(fcntl(descriptor, F_GETFD), -1);
    EXPECT_EQ(listener.get_descriptor(), -1);
    acceptor.join();
  });
}

TEST(Tcp, ClosingRacesWithCallsOnOtherThreads) {
  fermata::ThreadPool pool(2);
  run([&](Scope& scope) {
    for (int round = 0; round < 50; ++round) {
      Connection pair = connect_pair();
      const auto read = [&] {
        expect_failure(io::Error::closed, "", [&] { read_to_end(pair.server); });
      };
      const auto write = [&] {
        expect_failure(io::Error::closed, "", [&] {
          while (true) pair.server.write_all("x");
        });
      };
      const std::array jobs{launch(scope, read, pool), launch(scope, write, pool)};
      read_text(pair.client, static_cast<std::size_t>(round));
      pair.server.close();
      for (const fermata::Job& job : jobs) job.join();
    }
  });
}

TEST(Tcp, ACancelledOrFailedAcceptTakesNoConnection) {
  run([](Scope& scope) {
    io::TcpListener listener(loopback, 0);
    const fermata::Job acceptor = start(scope, [&] { listener.accept(); });
    acceptor.cancel();
    io::TcpStream client = io::TcpStream::connect(loopback, listener.port());
    acceptor.join();
    io::wait_readable(listener.get_descriptor());

    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    const rlimit no_descriptors{0, limit.rlim_max};
    setrlimit(RLIMIT_NOFILE, &no_descriptors);
    expect_failure(std::errc::too_many_files_open, "accept on " + format_loopback(listener.port()),
                   [&] { listener.accept(); });
    setrlimit(RLIMIT_NOFILE, &limit);

    listener.accept().write_all("hello");
    EXPECT_EQ(read_to_end(client), "hello");
  });
}

TEST(Tcp, APendingConnectIsCancellableAndLeaksNoDescriptor) {
  run([](Scope& scope) {
    // With its backlog full, a listener ignores further connection requests.
    const io::TcpListener listener(loopback, 0);
    listen(listener.get_descriptor(), 0);
    const io::TcpStream queued = io::TcpStream::connect(loopback, listener.port());
    io::wait_readable(listener.get_descriptor());
    const auto connect = [&] { io::TcpStream::connect(loopback, listener.port()); };
    EXPECT_TRUE(cancel_at_first_wait(scope, connect));  // also creates the loop's reactor
    const std::ptrdiff_t descriptor_count = count_entries("/proc/self/fd");
    EXPECT_TRUE(cancel_at_first_wait(scope, connect));
    EXPECT_EQ(count_entries("/proc/self/fd"), descriptor_count);
  });
}

}  // namespace test
