// The clients of an echo server, on loopback connections.
//
// A Server is constructed from a ReplyCounter, and has `get_port()` and `run()`. The latter runs
// its event loop, blocking as in production, until `count_reply()` has returned true.
#pragma once

#include <netinet/in.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <deque>
#include <system_error>

#include "peer.hpp"

namespace bench {

using Message = std::array<char, 64>;

struct ReplyCounter {
  // True for the last reply that is expected.
  bool count_reply() { return --pending_count == 0; }

  long pending_count = 0;
};

class EchoClient {
 public:
  explicit EchoClient(std::uint16_t port) {
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    const linger reset{1, 0};  // leaves no connection behind in TIME_WAIT
    if (setsockopt(socket_, SOL_SOCKET, SO_LINGER, &reset, sizeof reset) != 0 ||
        connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      throw std::system_error(errno, std::system_category(), "connect to the echo server");
    }
  }
  EchoClient(const EchoClient&) = delete;
  EchoClient& operator=(const EchoClient&) = delete;
  ~EchoClient() { close(socket_); }

  void send_message(const Message& message) const {
    send(socket_, message.data(), message.size(), 0);
  }

  [[nodiscard]] Message receive_message() const {
    Message message{};
    recv(socket_, message.data(), message.size(), MSG_WAITALL);
    return message;
  }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
};

// Returns how many messages came back intact. The clients take turns with the server on one thread,
// and only the server's turns are timed. A second thread would add its wake-ups, which vary by more
// than the servers differ.
template <class Server>
long exchange_messages(long message_count) {
  constexpr int connection_count = 64;
  constexpr int warm_up_round_count = 4;
  ReplyCounter counter;
  Server server(counter);
  std::deque<EchoClient> clients;
  while (clients.size() < connection_count) clients.emplace_back(server.get_port());

  long intact_count = 0;
  for (long round = -warm_up_round_count; round < message_count / connection_count; ++round) {
    if (round == 0) restart_clock();
    pause_clock();
    const Message message{'m', static_cast<char>(round)};
    for (const EchoClient& client : clients) client.send_message(message);
    counter.pending_count = connection_count;
    resume_clock();
    server.run();
    pause_clock();
    for (const EchoClient& client : clients) {
      if (client.receive_message() == message && round >= 0) ++intact_count;
    }
  }
  return intact_count;
}

// Reports the server's memory once each connection has had one reply and waits again. The clients
// are in a child process, which has its own heap and descriptor limit.
template <class Server>
long hold_idle_connections(long connection_count) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  if (limit.rlim_max < static_cast<rlim_t>(connection_count) + 100) {
    throw std::system_error(EMFILE, std::system_category(), "RLIMIT_NOFILE is too low");
  }

  pid_t child = 0;
  {
    ReplyCounter counter{connection_count};
    Server server(counter);
    const std::uint16_t port = server.get_port();
    child = fork();
    if (child == -1) throw std::system_error(errno, std::system_category(), "fork");
    if (child == 0) {
      const Message message{'m'};
      std::deque<EchoClient> clients;
      bool is_intact = true;
      for (long index = 0; index < connection_count; ++index) {
        clients.emplace_back(port).send_message(message);
        is_intact = clients.back().receive_message() == message && is_intact;
      }
      // This returns when the server has closed the connection.
      _exit(clients.back().receive_message() != message && is_intact ? 0 : 1);
    }
    server.run();
    report_bytes();
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0 ? connection_count : 0;
}

}  // namespace bench
