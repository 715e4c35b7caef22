// Asio's executors and operations. Built as C++20.
#include <gtest/gtest.h>
#include <asio/experimental/channel.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/read.hpp>
#include <asio/steady_timer.hpp>
#include <asio/write.hpp>
#include <fermata/asio.hpp>

#include <array>
#include <future>
#include <memory>

#include "support.hpp"

namespace test {
namespace {

using namespace std::chrono_literals;
using namespace fermata;  // NOLINT(google-build-using-namespace)
using asio::ip::tcp;

class Loopback : public testing::Test {
 public:
  [[suspend]] void connect() {
    parallel([this] { server = acceptor.async_accept(lazily).await(); },
             [this] { client.async_connect(acceptor.local_endpoint(), lazily).await(); });
  }

  [[suspend]] std::string read() {
    std::array<char, 16> bytes{};
    return {bytes.data(), server.async_read_some(asio::buffer(bytes), lazily).await()};
  }

  // Gives what the body does, once the sockets are connected.
  std::string run(const Function<std::string(Scope&)>& body) {
    return run_blocking(context, [&](Scope& scope) {
      connect();
      return body(scope);
    });
  }

  asio::io_context context;
  tcp::acceptor acceptor{context, {asio::ip::address_v4::loopback(), 0}};
  tcp::socket server{context};
  tcp::socket client{context};
};

TEST_F(Loopback, GivesValuesAndThrowsOrReturnsErrors) {
  const auto body = [this](Scope& /*scope*/) {
    asio::async_write(client, asio::buffer("hello", 5), lazily).await();
    client.close();
    std::array<char, 9> bytes{};
    const auto [code, size] = asio::async_read(server, asio::buffer(bytes), lazily).result();
    try {
      return read();
    } catch (const std::system_error& error) {
      const bool at_end = code == asio::error::eof && error.code() == code;
      return std::string(bytes.data(), at_end ? size : 0);
    }
  };
  EXPECT_EQ(run(body), "hello");
}

TEST_F(Loopback, ATimeoutStopsTheOperationAndLosesNoByte) {
  const auto body = [this](Scope& scope) {
    std::string received = with_timeout_or_null(1ms, [this] { return read(); }).value_or("none ");
    // The cancel comes before the handler has run, but the data may have been read by then.
    for (const char* digit : {"1", "2", "3"}) {
      asio::write(client, asio::buffer(digit, 1));
      const Deferred<std::string> reader =
          scope.async(Start::undispatched, [this] { return read(); });
      reader.cancel();
      try {
        received += reader.await();
      } catch (const Cancelled&) {
        received += read();
      }
    }
    return received;
  };
  EXPECT_EQ(run(body), "none 123");
}

TEST_F(Loopback, ABlockedThreadGoesOnRunningItsContext) {
  const auto body = [this](Scope& scope) {
    bool unwound = false;
    {
      OwnedScope owned(scope.context());
      owned.launch(Start::undispatched, [this] { read(); })
          .on_completion([&unwound](const std::exception_ptr& /*outcome*/) { unwound = true; });
    }
    return unwound ? "unwound" : "running";
  };
  EXPECT_EQ(run(body), "unwound");
}

TEST(Asio, RunsOnAStrandAndIsCancelledFromAnotherThread) {
  asio::thread_pool threads(2);
  AsioDispatcher strand(asio::make_strand(threads));
  const auto wait = [&strand](std::chrono::microseconds duration) {
    asio::steady_timer(strand.executor(), duration).async_wait(lazily).await();
  };
  int expired = 0;
  run_blocking([&] {
    for (int round = 0; round < 200; ++round) {
      const auto duration = round % 2 == 0 ? 1h : round * 1us;
      const auto waits = [&] { with_context(strand, [&] { wait(duration); }); };
      if (!with_timeout_or_null(100us, waits)) ++expired;
    }
  });
  EXPECT_GE(expired, 100);
  EXPECT_THROW(run_blocking([&] { wait(1us); }), std::logic_error);
  threads.join();
}

TEST_F(Loopback, ResultReportsThePartialTransferOfACancelledRead) {
  const auto body = [this](Scope& scope) {
    asio::write(client, asio::buffer("part", 4));
    server.wait(tcp::socket::wait_read);
    const auto reader = scope.async(Start::undispatched, [this] {
      std::array<char, 9> bytes{};
      const auto [code, size] = asio::async_read(server, asio::buffer(bytes), lazily).result();
      return std::string(bytes.data(), code == asio::error::operation_aborted ? size : 0);
    });
    reader.cancel();
    return reader.await();
  };
  EXPECT_EQ(run(body), "part");
}

// An operation that ends with `outcome` once it is cancelled.
template <class Error>
auto fail_on_cancellation(asio::io_context& context, Error outcome) {
  const auto initiate = [&context, outcome](auto handler) {
    const auto shared = std::make_shared<decltype(handler)>(std::move(handler));
    shared->get_cancellation_slot().assign([&context, outcome, shared](asio::cancellation_type) {
      asio::post(context, [outcome, shared] { (*shared)(outcome); });
    });
  };
  return asio::async_initiate<const Lazily&, void(Error)>(initiate, lazily);
}

template <class Error>
bool is_treated_as_cancellation(Error outcome) {
  asio::io_context context;
  return run_blocking(context, [&] {
    try {
      supervisor_scope([&](Scope& scope) {
        scope.launch([&scope] { scope.cancel(); });
        fail_on_cancellation(context, outcome).await();
      });
    } catch (const Cancelled&) {
      return true;
    } catch (const std::exception&) {
      return false;
    }
    return false;
  });
}

TEST(Asio, TellsACancellationFromAFailure) {
  namespace channel_error = asio::experimental::error;
  const std::pair<std::error_code, bool> cases[] = {
      {asio::error::operation_aborted, true},
      {channel_error::channel_cancelled, true},
      {std::make_error_code(std::errc::operation_canceled), true},
      {std::make_error_code(std::future_errc::no_state), true},  // of the operation's own category
      {channel_error::channel_closed, false},
      {asio::error::eof, false},
      {asio::error::connection_reset, false},
  };
  for (const auto& [code, expected] : cases) {
    const auto failure = std::make_exception_ptr(std::system_error(code));
    EXPECT_EQ(is_treated_as_cancellation(code), expected) << code;
    EXPECT_EQ(is_treated_as_cancellation(failure), expected) << code;
    const auto nested = std::make_exception_ptr(asio::multiple_exceptions(failure));
    EXPECT_EQ(is_treated_as_cancellation(nested), expected) << code;
  }
  EXPECT_FALSE(is_treated_as_cancellation(std::make_exception_ptr(std::runtime_error("boom"))));
}

TEST(Asio, ADestroyedHandlerFailsItsCall) {
  asio::io_context context;
  const auto drop_at_once = [] {
    asio::async_initiate<const Lazily&, void()>([](auto /*handler*/) {}, lazily).await();
  };
  EXPECT_THROW(run_blocking(context, drop_at_once), BrokenContinuation);

  auto other_context = std::make_unique<asio::io_context>();
  const auto drop_on_another_thread = [&](Scope& scope) {
    scope.launch([&] { std::thread([&] { other_context.reset(); }).join(); });
    asio::post(*other_context, lazily).await();
  };
  EXPECT_THROW(run_blocking(context, drop_on_another_thread), BrokenContinuation);
}

TEST(Asio, DestroyingTheDispatchersContextFailsItsOperations) {
  auto context = std::make_unique<asio::io_context>();
  AsioDispatcher dispatcher(*context);
  const auto wait = [&] {
    asio::steady_timer(dispatcher.executor(), 1h).async_wait(lazily).await();
  };
  Outcome<void> outcome;
  outcome.start(wait, dispatcher);
  context->poll();
  context.reset();
  EXPECT_EQ(outcome.failure(), "BrokenContinuation");
}

TEST(Asio, AnotherHandlersExceptionCancelsTheBodyAndIsThrown) {
  asio::io_context context;
  asio::post(context, [] { throw std::range_error("handler"); });
  EXPECT_THROW(run_blocking(context, [] { await_cancellation(); }), std::range_error);
}

TEST(Asio, CallsOfRunBlockingNestOnOneContext) {
  asio::io_context context;
  int finished_count = 0;
  run_blocking(context, [&](Scope& scope) {
    for (const auto duration : {1ms, 5ms}) {
      scope.launch([&, duration] {
        finished_count += run_blocking(context, [duration] { return delay(duration), 1; });
      });
    }
  });
  EXPECT_EQ(finished_count, 2);
}

// A scope whose job waits in an operation.
struct Session {
  Session(AsioDispatcher& dispatcher, std::atomic<int>& alive_count) : scope(dispatcher) {
    scope.launch([&dispatcher, token = Token(alive_count)] {
      asio::steady_timer(dispatcher.executor(), 1h).async_wait(lazily).await();
    });
  }
  OwnedScope scope;
};

void run_sibling_sessions(AsioDispatcher& dispatcher) {
  std::atomic<int> alive_count{0};
  int depth = 0;
  run_blocking(dispatcher, [&] {
    parallel_for(0, 600, [&](int /*index*/) {
      std::optional<Session> session(std::in_place, dispatcher, alive_count);
      yield();
      EXPECT_EQ(++depth, 1);
      session.reset();
      --depth;
    });
  });
  EXPECT_EQ(alive_count, 0);
}

TEST(Asio, OwnedScopesEndTheirOperationsWithoutNesting) {
  asio::io_context context(1);
  auto work = asio::make_work_guard(context);
  std::thread runner([&] { context.run(); });
  asio::thread_pool threads(2);
  const asio::any_io_executor executors[] = {context.get_executor(), asio::make_strand(context),
                                             asio::make_strand(threads)};
  for (const asio::any_io_executor& executor : executors) {
    AsioDispatcher dispatcher(executor);
    run_sibling_sessions(dispatcher);
  }
  work.reset();
  runner.join();
  threads.join();
}

TEST(Asio, AnOwnedScopeEndsInAPlainHandlerOrAfterRun) {
  asio::io_context context;
  const asio::any_io_executor executors[] = {context.get_executor(), asio::make_strand(context)};
  for (const asio::any_io_executor& executor : executors) {
    AsioDispatcher dispatcher(executor);
    std::atomic<int> alive_count{0};
    std::optional<Session> sessions[3];
    for (auto& session : sessions) session.emplace(dispatcher, alive_count);
    context.restart();
    context.poll();
    asio::post(executor, [&] { sessions[0].reset(); });
    asio::post(context, [&] { sessions[1].reset(), context.stop(); });
    context.run();
    sessions[2].reset();
    EXPECT_EQ(alive_count, 0);
    EXPECT_TRUE(context.stopped());
  }
}

}  // namespace
}  // namespace test
