// How I/O shares threads with timers and other jobs, on each kind of dispatcher.
#pragma once

#include "support.hpp"

#include <sys/wait.h>
#include <fermata/test.hpp>

#include <future>
#include <thread>

namespace test {

// The reader waits before the writer starts, unless they run in parallel.
[[suspend]] inline void expect_transfer(Scope& scope, Connection& pair) {
  const std::string data = make_pattern(large_size / 2);
  const fermata::Job writer = launch(scope, [&] { pair.client.write_all(data); });
  EXPECT_TRUE(read_text(pair.server, data.size()) == data);
  writer.join();
}

inline Connection create_connection() {
  std::optional<Connection> pair;
  run([&](Scope& /*scope*/) { pair = connect_pair(); });
  return std::move(*pair);
}

TEST(IoDispatch, TheDefaultLoopNeedsNoOtherThreadAndLeaksNoDescriptor) {
  const std::ptrdiff_t thread_count = count_entries("/proc/self/task");
  const std::ptrdiff_t descriptor_count = count_entries("/proc/self/fd");
  Connection pair = create_connection();
  for (int round = 0; round < 2; ++round) {
    run([&](Scope& scope) {
      expect_transfer(scope, pair);
      EXPECT_TRUE(times_out([&] { read_text(pair.server, 1); }));
      EXPECT_TRUE(times_out([] { io::wait_for_signal({SIGUSR1}); }));
      EXPECT_EQ(count_entries("/proc/self/task"), thread_count);
    });
    EXPECT_EQ(count_entries("/proc/self/fd"), descriptor_count + 2);
  }
}

TEST(IoDispatch, ASocketMovesBetweenDispatchers) {
  fermata::ThreadPool pool(2);
  fermata::LimitedDispatcher limited(pool, 1);
  fermata::EventLoop loop;
  std::thread thread([&loop] { loop.run(); });
  Connection pair = create_connection();
  const Body transfer = [&](Scope& scope) { expect_transfer(scope, pair); };
  const std::array<fermata::Context, 5> contexts{pool, loop, limited, fermata::Context(),
                                                 fermata::dispatchers::unconfined()};
  run([&](Scope& scope) {
    for (const fermata::Context& context : contexts) {
      fermata::with_context(context, transfer);
      transfer(scope);
    }
    // Each direction of one socket is then watched by another thread.
    const fermata::Job reader =
        launch(scope, [&] { EXPECT_EQ(read_text(pair.client, 1), "x"); }, loop);
    transfer(scope);
    pair.server.write_all("x");
    reader.join();
  });
  loop.stop();
  thread.join();
  fermata::run_test(transfer);
}

TEST(IoDispatch, WorksWithNoDispatcher) {
  Connection pair = create_connection();
  std::promise<std::string> text;
  fermata::start_coroutine(
      [&] { return read_text(pair.server, 2); },
      [&](fermata::Result<std::string> result) { text.set_value(result.value()); });
  run([&](Scope& /*scope*/) { pair.client.write_all("ok"); });
  EXPECT_EQ(text.get_future().get(), "ok");
}

TEST(IoDispatch, ANestedRunBlockingServesTheOuterLoopsSockets) {
  run([](Scope& scope) {
    Connection pair = connect_pair();
    const fermata::Job echo =
        start(scope, [&] { pair.server.write_all(read_text(pair.server, 4)); });
    run([&](Scope& /*inner*/) {
      pair.client.write_all("ping");
      EXPECT_EQ(read_text(pair.client, 4), "ping");
    });
    echo.join();
    expect_transfer(scope, pair);
  });
}

TEST(IoDispatch, AnOwnedScopesDestructorCompletesUncancellableIo) {
  run([](Scope& /*scope*/) {
    Connection pair = connect_pair();
    std::string text;
    {
      const Action read = [&] { text = read_text(pair.server, 3); };
      fermata::OwnedScope owned(fermata::current_context());
      start(owned, [&] { fermata::non_cancellable(read); });
      start(owned, [&] { read_text(pair.client, 1); });
      pair.client.write_all("bye");
    }
    EXPECT_EQ(text, "bye");
  });
}

TEST(IoDispatch, AnOwnedScopesDestructorRunsTheJobWhoseCallIsAheadOfItsOwn) {
  run([](Scope& scope) {
    Connection pair = connect_pair();
    const fermata::Job outside = start(scope, [&] { read_text(pair.server, 1); });
    std::string text;
    {
      const Action read = [&] { text = read_text(pair.server, 1); };
      fermata::OwnedScope owned(fermata::current_context());
      start(owned, [&] { fermata::non_cancellable(read); });
      pair.client.write_all("ab");
    }
    EXPECT_EQ(text, "b");
    outside.join();
  });
}

TEST(IoDispatch, DestroyingALoopFailsItsWaitsAndReleasesTheSocket) {
  Connection pair = create_connection();
  bool is_broken = false;
  {
    fermata::EventLoop loop;
    fermata::start_coroutine(
        loop,
        [&] {
          try {
            read_text(pair.server, 1);
          } catch (const fermata::BrokenContinuation&) {
            is_broken = true;
          }
        },
        [](const fermata::Result<void>& /*result*/) {});
  }
  EXPECT_TRUE(is_broken);
  run([&](Scope& scope) { expect_transfer(scope, pair); });
}

TEST(IoDispatch, AForkedChildDoesNotDisturbItsParent) {
  run([](Scope& scope) {
    io::SignalSet signal_set{SIGUSR1};
    Connection pair = connect_pair();
    expect_transfer(scope, pair);
    const pid_t child = fork();
    if (child == 0) {
      pair.server.close();
      Connection own_pair = connect_pair();
      expect_transfer(scope, own_pair);
      _exit(std::raise(SIGUSR1) == 0 && !testing::Test::HasFailure() ? 0 : 1);
    }
    int status = -1;
    while (waitpid(child, &status, WNOHANG) == 0) fermata::delay(1ms);
    EXPECT_EQ(status, 0);
    expect_transfer(scope, pair);
    EXPECT_TRUE(cancel_at_first_wait(scope, [&] { signal_set.wait(); }));
  });
}

TEST(IoDispatch, ReadyCallsDoNotSuspend) {
  run([](Scope& scope) {
    Connection pair = connect_pair();
    deliver(pair.client, pair.server, std::string(20, 'x'));
    EXPECT_TRUE(cancel_at_first_wait(scope, [&] { read_text(pair.client, 1); }));
    const fermata::Job other = launch(scope, [] {});
    for (int round = 0; round < 20; ++round) pair.server.write_all(read_text(pair.server, 1));
    EXPECT_FALSE(other.is_completed());
  });
}

TEST(IoDispatch, AlwaysReadyCallsStarveNeitherTimersNorJobsNorOtherSockets) {
  run([](Scope& scope) {
    Connection pair = connect_pair();
    io::UdpSocket socket(loopback, 0);
    const io::Address address = socket.get_local_address();
    const Action send = [&] { socket.send_to("x", 1, address); };
    const Action wait = [&] { io::wait_writable(socket.get_descriptor()); };
    for (const Action* const busy_step : {&send, &wait}) {
      const fermata::Job busy = start(scope, [&] {
        while (true) (*busy_step)();
      });
      const fermata::Job reader = start(scope, [&] { read_text(pair.server, 1); });
      fermata::delay(1ms);
      pair.client.write_all("x");
      reader.join();
      EXPECT_TRUE(busy.is_active());
      busy.cancel_and_join();
    }
  });
}

}  // namespace test
