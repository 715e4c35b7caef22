// What the I/O tests share. One type of body and of job keeps them quick to compile.
#pragma once

#include <gtest/gtest.h>
#include <fermata/io.hpp>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace test {

using namespace std::chrono_literals;
namespace io = fermata::io;
namespace fs = std::filesystem;
using fermata::Scope;
using Action = fermata::Function<void()>;
using Body = fermata::Function<void(Scope&)>;

inline constexpr const char* loopback = "127.0.0.1";

// More than the socket buffers of a loopback connection hold, after `limit_buffers`.
inline constexpr std::size_t large_size = std::size_t{2} << 20U;

inline void run(const Body& body, const fermata::Context& context = {}) {
  fermata::run_blocking(context, [&body](Scope& scope) { body(scope); });
}

inline fermata::Job launch(Scope& scope, Action action, const fermata::Context& context = {}) {
  return scope.launch(context, std::move(action));
}

// Runs the action until its first wait, on a first-in first-out dispatcher.
[[suspend]] inline fermata::Job start(Scope& scope, Action action) {
  fermata::Job job = launch(scope, std::move(action));
  fermata::yield();
  return job;
}

// Unlike a timeout, this cannot cancel the action before it has made its progress.
[[suspend]] inline bool cancel_at_first_wait(Scope& scope, Action action) {
  const fermata::Job job = start(scope, std::move(action));
  const bool was_waiting = job.is_active();
  job.cancel_and_join();
  return was_waiting;
}

[[suspend]] inline bool times_out(const Action& action) {
  return !fermata::with_timeout_or_null(10ms, action);
}

struct Failure {
  [[nodiscard]] bool mentions(const std::string& text) const {
    return message.find(text) != std::string::npos;
  }

  std::error_code code;
  std::string message = "no exception";
};

[[suspend]] inline Failure catch_failure(const Action& action) {
  try {
    action();
  } catch (const std::system_error& error) {
    return {error.code(), error.what()};
  }
  return {};
}

// `expected` is a std::errc or an io::Error. The message must contain `text`.
template <class Code>
[[suspend]] void expect_failure(Code expected, const std::string& text, const Action& action) {
  const Failure failure = catch_failure(action);
  EXPECT_TRUE(failure.code == expected && failure.mentions(text))
      << "expected \"" << text << "\", got " << failure.code << ": " << failure.message;
}

inline std::string format_loopback(int port) { return "127.0.0.1:" + std::to_string(port); }

struct Connection {
  io::TcpStream client;
  io::TcpStream server;
};

inline void limit_buffers(const io::Stream& stream) {
  constexpr int size = 128 * 1024;
  for (const int option : {SO_SNDBUF, SO_RCVBUF}) {
    EXPECT_EQ(setsockopt(stream.get_descriptor(), SOL_SOCKET, option, &size, sizeof size), 0);
  }
}

[[suspend]] inline Connection connect_pair() {
  io::TcpListener listener(loopback, 0);
  io::TcpStream client = io::TcpStream::connect(loopback, listener.port());
  io::TcpStream server = listener.accept();
  limit_buffers(client);
  limit_buffers(server);
  return {std::move(client), std::move(server)};
}

[[suspend]] inline std::string read_text(io::Stream& stream, std::size_t size) {
  std::string text(size, '\0');
  stream.read_exact(text.data(), size);
  return text;
}

[[suspend]] inline std::string read_to_end(io::Stream& stream) {
  std::string text;
  std::array<char, 4096> chunk{};
  while (const std::size_t size = stream.read_some(chunk.data(), chunk.size())) {
    text.append(chunk.data(), size);
  }
  return text;
}

// Returns once the text has reached the receiver's socket, which must be empty.
[[suspend]] inline void deliver(io::Stream& sender, io::Stream& receiver, std::string_view text) {
  sender.write_all(text);
  io::wait_readable(receiver.get_descriptor());
}

// Its period is prime, so a lost or repeated block changes it.
inline std::string make_pattern(std::size_t size) {
  std::string text;
  for (int value = 0; value < 251; ++value) text += static_cast<char>(value);
  while (text.size() < size) text += text;
  return text.substr(0, size);
}

inline std::ptrdiff_t count_entries(const fs::path& directory) {
  return std::distance(fs::directory_iterator(directory), fs::directory_iterator());
}

class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    std::string name = fs::temp_directory_path() / "fermata io XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::system_category());
    path = name;
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() { fs::remove_all(path); }

  [[nodiscard]] std::string get_path(const char* name) const { return path / name; }

  fs::path path;
};

}  // namespace test
