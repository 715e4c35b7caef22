// Asio's coroutines, and its callbacks for the echo server.
// No condition holds a co_await, which GCC 12 miscompiles.
#include "asio_server.hpp"

#include <asio/co_spawn.hpp>
#include <asio/detached.hpp>
#include <asio/experimental/as_tuple.hpp>
#include <asio/experimental/awaitable_operators.hpp>
#include <asio/experimental/channel.hpp>
#include <asio/steady_timer.hpp>
#include <asio/thread_pool.hpp>
#include <asio/use_awaitable.hpp>

#include <chrono>
#include <exception>

namespace bench {
namespace {

using asio::awaitable;
using asio::io_context;
using asio::use_awaitable;
using namespace asio::experimental::awaitable_operators;
using Channel = asio::experimental::channel<void(std::error_code, int)>;

// Gives the error as a value, which is faster than a throw.
constexpr auto no_throw = asio::experimental::as_tuple(use_awaitable);

template <awaitable<long> (*Body)(io_context&, long)>
long run(long size) {
  io_context context(1);
  long checksum = 0;
  asio::co_spawn(context, Body(context, size),
                 [&checksum](const std::exception_ptr& /*failure*/, long sum) { checksum = sum; });
  context.run();
  return checksum;
}

awaitable<int> give(int number) { co_return number; }

awaitable<long> yields(io_context& context, long rounds) {
  long sum = 0;
  for (; sum < rounds; ++sum) co_await asio::post(context, use_awaitable);
  co_return sum;
}

awaitable<void> increment(long& count) {
  ++count;
  co_return;
}

awaitable<long> launches(io_context& context, long jobs) {
  long count = 0;
  for (long job = 1; job <= jobs; ++job) {
    asio::co_spawn(context, increment(count), asio::detached);
    if (job % launch_batch == 0) co_await asio::post(context, use_awaitable);
  }
  co_return count;
}

awaitable<long> awaits(io_context& context, long rounds) {
  long sum = 0;
  while (rounds-- > 0) sum += co_await asio::co_spawn(context, give(1), use_awaitable);
  co_return sum;
}

awaitable<long> timeouts(io_context& context, long rounds) {
  long sum = 0;
  while (rounds-- > 0) {
    asio::steady_timer timer(context, std::chrono::hours(1));
    const auto first = co_await(give(1) || timer.async_wait(no_throw));
    sum += std::get<0>(first);
  }
  co_return sum;
}

awaitable<long> parallel_pairs(io_context& /*context*/, long rounds) {
  long sum = 0;
  while (rounds-- > 0) {
    const auto [one, zero] = co_await(give(1) && give(0));
    sum += one + zero;
  }
  co_return sum;
}

awaitable<long> hops(io_context& /*context*/, long rounds) {
  asio::thread_pool pool(1);
  restart_clock();
  long sum = 0;
  while (rounds-- > 0) sum += co_await asio::co_spawn(pool, give(1), use_awaitable);
  co_return sum;
}

awaitable<void> relay(Channel& in, Channel& out, long rounds) {
  while (rounds-- > 0) {
    const int number = co_await in.async_receive(use_awaitable);
    if (!out.try_send(std::error_code(), number))
      co_await out.async_send({}, number, use_awaitable);
  }
}

awaitable<long> ask(Channel& there, Channel& back, long rounds) {
  long sum = 0;
  while (rounds-- > 0) {
    if (!there.try_send(std::error_code(), 1)) co_await there.async_send({}, 1, use_awaitable);
    sum += co_await back.async_receive(use_awaitable);
  }
  co_return sum;
}

awaitable<long> round_trips(io_context& context, long rounds) {
  Channel there(context);
  Channel back(context);
  co_return co_await(relay(there, back, rounds) && ask(there, back, rounds));
}

awaitable<void> fill(Channel& channel, long elements) {
  while (elements-- > 0) {
    if (!channel.try_send(std::error_code(), 1)) co_await channel.async_send({}, 1, use_awaitable);
  }
}

awaitable<long> drain(Channel& channel, long elements) {
  long sum = 0;
  const auto add = [&sum](std::error_code /*error*/, int number) { sum += number; };
  while (elements-- > 0) {
    if (!channel.try_receive(add)) sum += co_await channel.async_receive(use_awaitable);
  }
  co_return sum;
}

awaitable<long> buffered(io_context& context, long elements) {
  Channel channel(context, channel_capacity);
  co_return co_await(fill(channel, elements) && drain(channel, elements));
}

awaitable<int> park(int depth, asio::steady_timer& gate, long& started) {
  if (depth > 1) co_return co_await park(depth - 1, gate, started) + 1;
  ++started;
  co_await gate.async_wait(no_throw);
  co_return 1;
}

// All wait for one timer, and are cancelled with it.
long parked(long jobs) {
  io_context context(1);
  asio::steady_timer gate(context, std::chrono::hours(1));
  long started = 0;
  while (jobs-- > 0) asio::co_spawn(context, park(parked_depth, gate, started), asio::detached);
  context.poll();
  report_bytes();
  restart_clock();
  gate.cancel();
  context.run();
  return started;
}

awaitable<void> sleep_on(asio::steady_timer& timer, long& started) {
  timer.expires_after(std::chrono::seconds(scattered_seconds(++started)));
  co_await timer.async_wait(no_throw);
}

long timers(long jobs) {
  io_context context(1);
  std::deque<asio::steady_timer> all;
  long started = 0;
  while (jobs-- > 0) {
    asio::co_spawn(context, sleep_on(all.emplace_back(context), started), asio::detached);
  }
  context.poll();
  for (asio::steady_timer& timer : all) timer.cancel();
  context.run();
  return started;
}

class CoroutineServer : public AsioServer {
 public:
  explicit CoroutineServer(ReplyCounter& counter) : AsioServer(counter) {
    asio::co_spawn(context_, accept_clients(), asio::detached);
  }

 private:
  awaitable<void> accept_clients() {
    while (true) {
      asio::ip::tcp::socket socket = co_await acceptor_.async_accept(use_awaitable);
      asio::co_spawn(context_, serve(std::move(socket)), asio::detached);
    }
  }

  awaitable<void> serve(asio::ip::tcp::socket socket) {
    Message bytes;
    while (true) {
      const auto [error, size] = co_await socket.async_read_some(asio::buffer(bytes), no_throw);
      if (error) co_return;
      co_await asio::async_write(socket, asio::buffer(bytes, size), use_awaitable);
      count_reply();
    }
  }
};

class CallbackServer : public AsioServer {
 public:
  explicit CallbackServer(ReplyCounter& counter) : AsioServer(counter) { accept_client(); }

 private:
  struct Session {
    asio::ip::tcp::socket socket;
    Message bytes{};
  };

  void accept_client() {
    acceptor_.async_accept([this](std::error_code error, asio::ip::tcp::socket socket) {
      if (error) return;
      serve(sessions_.emplace_back(Session{std::move(socket)}));
      accept_client();
    });
  }

  void serve(Session& session) {
    session.socket.async_read_some(
        asio::buffer(session.bytes),
        [this, &session](std::error_code read_error, std::size_t size) {
          if (read_error) return;
          asio::async_write(session.socket, asio::buffer(session.bytes, size),
                            [this, &session](std::error_code write_error, std::size_t /*size*/) {
                              count_reply();
                              if (!write_error) serve(session);
                            });
        });
  }

  std::deque<Session> sessions_;
};

const Peer coroutines("Asio", {{"yield", run<yields>},
                               {"launch", run<launches>},
                               {"async", run<awaits>},
                               {"scope", run<awaits>},
                               {"timeout", run<timeouts>},
                               {"parallel", run<parallel_pairs>},
                               {"hop", run<hops>},
                               {"round_trip", run<round_trips>},
                               {"buffered", run<buffered>},
                               {"parked", parked},
                               {"timers", timers},
                               {"echo", exchange_messages<CoroutineServer>},
                               {"idle", hold_idle_connections<CoroutineServer>}});
const Peer callbacks("Asio callbacks", {{"echo", exchange_messages<CallbackServer>},
                                        {"echo_lazily", exchange_messages<CallbackServer>}});

}  // namespace
}  // namespace bench
