// A key-value server that speaks enough of Redis's protocol for redis-cli and redis-benchmark.
//
//   kv_server [PORT [IDLE_MILLISECONDS]]
//
// It listens on the loopback address, and SIGINT or SIGTERM shuts it down.
#include <sys/resource.h>
#include <fermata/io.hpp>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace {

using namespace std::chrono_literals;
namespace io = fermata::io;
using Words = std::vector<std::string>;

constexpr std::size_t max_request_size = std::size_t{64} * 1024 * 1024;
constexpr std::size_t max_word_count = std::size_t{1024} * 1024;
constexpr std::size_t chunk_size = std::size_t{64} * 1024;

struct ProtocolError : std::runtime_error {
  using runtime_error::runtime_error;
};

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

class Store {
 public:
  std::string execute(Words& words) {
    std::string& name = words.front();
    for (char& letter : name) letter = static_cast<char>(std::toupper(letter & 0xFF));
    const std::size_t count = words.size() - 1;
    if (name == "PING" && count == 0) return "+PONG\r\n";
    if ((name == "PING" || name == "ECHO") && count == 1) return format_bulk(words[1]);
    if (name == "GET" && count == 1) return get(words[1]);
    if (name == "SET" && count == 2) return set(words[1], std::move(words[2]));
    if (name == "INCR" && count == 1) return increment(words[1]);
    if (name == "DEL" && count == 1) return values_.erase(words[1]) != 0 ? ":1\r\n" : ":0\r\n";
    return "-ERR unknown command, or wrong number of arguments\r\n";
  }

 private:
  static std::string format_bulk(const std::string& text) {
    return "$" + std::to_string(text.size()) + "\r\n" + text + "\r\n";
  }

  [[nodiscard]] std::string get(const std::string& key) const {
    const auto found = values_.find(key);
    return found != values_.end() ? format_bulk(found->second) : "$-1\r\n";
  }

  std::string set(const std::string& key, std::string value) {
    values_[key] = std::move(value);
    return "+OK\r\n";
  }

  std::string increment(const std::string& key) {
    std::string& value = values_.try_emplace(key, "0").first->second;
    const std::optional<long> number = parse_number<long>(value);
    if (!number || *number == std::numeric_limits<long>::max()) {
      return "-ERR value is not an integer or out of range\r\n";
    }
    value = std::to_string(*number + 1);
    return ":" + value + "\r\n";
  }

  std::unordered_map<std::string, std::string> values_;
};

class Connection {
 public:
  Connection(io::TcpStream stream, std::chrono::milliseconds timeout)
      : stream_(std::move(stream)), timeout_(timeout) {}

  // Replies that are due still go out on shutdown.
  [[suspend]] void serve(Store& store) {
    try {
      // Nothing more is read while replies pile up, which holds back a client that does not read.
      while (const std::optional<std::string> line = read_line()) {
        Words words = !line->empty() && line->front() == '*' ? read_array(*line) : split(*line);
        if (!words.empty()) unsent_ += store.execute(words);
        if (unsent_.size() > chunk_size) flush();
      }
    } catch (const ProtocolError& error) {
      unsent_ += std::string("-ERR Protocol error: ") + error.what() + "\r\n";
    } catch (const fermata::Cancelled&) {
      // The server is shutting down.
    }
    fermata::non_cancellable([this] { fermata::with_timeout(1s, [this] { flush(); }); });
  }

 private:
  [[suspend]] Words read_array(std::string_view header) {
    Words words;
    std::size_t remaining_size = max_request_size;
    for (std::size_t count = parse_length(header, '*', max_word_count); count > 0; --count) {
      const std::size_t size = parse_length(read_line().value_or(""), '$', remaining_size);
      remaining_size -= size;
      // In chunks, so that a length alone allocates little.
      for (std::string& word = words.emplace_back(); word.size() < size;) {
        const std::size_t offset = word.size();
        word.resize(std::min(size, offset + chunk_size));
        fermata::with_timeout(timeout_,
                              [&] { reader_.read_exact(&word[offset], word.size() - offset); });
      }
      if (read_line() != "") throw ProtocolError("a string is longer than announced");
    }
    return words;
  }

  // Replies to pipelined requests go out together, just before this would wait.
  [[suspend]] std::optional<std::string> read_line() {
    if (reader_.get_buffered().find('\n') != std::string_view::npos) return reader_.read_line();
    flush();
    return fermata::with_timeout(timeout_, [this] { return reader_.read_line(); });
  }

  // A cancelled write_some sends nothing, so `unsent_` stays exact.
  [[suspend]] void flush() {
    const auto write = [this] { return stream_.write_some(unsent_.data(), unsent_.size()); };
    while (!unsent_.empty()) unsent_.erase(0, fermata::with_timeout(timeout_, write));
  }

  static std::size_t parse_length(std::string_view line, char marker, std::size_t max_length) {
    const bool has_marker = !line.empty() && line.front() == marker;
    const auto length = has_marker ? parse_number<std::size_t>(line.substr(1)) : std::nullopt;
    if (!length || *length > max_length) throw ProtocolError("invalid length");
    return *length;
  }

  static Words split(std::string_view line) {
    Words words;
    while (!line.empty()) {
      const std::size_t size = std::min(line.find(' '), line.size());
      if (size != 0) words.emplace_back(line.substr(0, size));
      line.remove_prefix(std::min(size + 1, line.size()));
    }
    return words;
  }

  io::TcpStream stream_;
  io::BufferedReader reader_{stream_};
  std::chrono::milliseconds timeout_;
  std::string unsent_;
};

[[suspend]] void accept_clients(fermata::Scope& scope, io::TcpListener& listener, Store& store,
                                std::chrono::milliseconds timeout) {
  while (true) {
    try {
      scope.launch([connection = Connection(listener.accept(), timeout), &store]() mutable {
        try {
          connection.serve(store);
        } catch (const std::exception&) {
          // The client has left or stalled, which concerns no other.
        }
      });
    } catch (const std::system_error&) {
      fermata::delay(10ms);  // out of file descriptors, most likely
    }
  }
}

void raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

[[suspend]] int main(int argc, char** argv) try {
  const auto port = parse_number<int>(argc > 1 ? argv[1] : "6379");
  const std::chrono::milliseconds timeout(
      parse_number<int>(argc > 2 ? argv[2] : "60000").value_or(0));
  if (argc > 3 || !port || timeout <= 0ms) {
    static_cast<void>(std::fputs("usage: kv_server [PORT [IDLE_MILLISECONDS]]\n", stderr));
    return 2;
  }
  raise_descriptor_limit();
  io::SignalSet stop_signals{SIGINT, SIGTERM};
  io::TcpListener listener("127.0.0.1", *port);
  std::printf("listening on port %d\n", listener.port());
  static_cast<void>(std::fflush(stdout));

  Store store;
  fermata::coroutine_scope([&](fermata::Scope& scope) {
    const fermata::Job server = scope.launch(
        [&](fermata::Scope& clients) { accept_clients(clients, listener, store, timeout); });
    stop_signals.wait();
    server.cancel();
  });
  std::puts("shut down");
  return 0;
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "kv_server: %s\n", error.what()));
  return 1;
}
