// The HTTP sample's suspend functions as C++20 coroutines; its plain functions are shared.
// Reading a byte is an awaiter, so only the parser's own functions need frames.
// No condition holds a co_await, which GCC 12 miscompiles.
#include <coroutine>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include "../http_sample.hpp"
#include "../peer.hpp"
#include "task.hpp"

namespace bench::BENCH_FRAMES {
namespace {

using http::Error;

struct Input {
  struct Peek {
    [[nodiscard]] bool await_ready() const { return !input.unread.empty() || input.closed; }
    void await_suspend(std::coroutine_handle<> caller) const { input.reader = caller; }
    [[nodiscard]] int await_resume() const {
      return input.unread.empty() ? http::end_of_input
                                  : static_cast<unsigned char>(input.unread[0]);
    }

    Input& input;
  };

  struct Next : Peek {
    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): co_await finds it by name
    [[nodiscard]] int await_resume() const {
      const int byte = Peek::await_resume();
      if (byte == http::end_of_input) throw Error(400, "the request is cut short");
      input.unread.remove_prefix(1);
      return byte;
    }
  };

  Peek peek() { return {*this}; }
  Next next() { return {{*this}}; }

  void wake_reader() {
    if (reader) std::exchange(reader, nullptr).resume();
  }

  std::string_view unread;
  bool closed = false;
  std::coroutine_handle<> reader;
};

class Parser {
 public:
  explicit Parser(Input& input) : input_(input) {}

  Task<> parse_all(const http::Handler& handler) {
    while (true) {
      const int first = co_await input_.peek();
      if (first == http::end_of_input) break;
      head_.clear();
      body_.clear();
      request_.field_count = 0;

      co_await parse_request_line();
      co_await parse_fields();
      co_await parse_body();
      handler(request_);
    }
  }

 private:
  Task<> expect(const char* text, const char* reason) {
    for (; *text != '\0'; ++text) {
      const int byte = co_await input_.next();
      if (byte != *text) throw Error(400, reason);
    }
  }

  Task<> parse_request_line() {
    request_.method = co_await read_until(' ', http::is_token_byte, "bad method");
    request_.target = co_await read_until(' ', http::is_visible, "bad target");
    co_await expect("HTTP/", "bad version");
    const int major = co_await input_.next();
    co_await expect(".", "bad version");
    const int minor = co_await input_.next();
    if (!http::is_digit(major) || !http::is_digit(minor)) throw Error(400, "bad version");
    if (major != '1') throw Error(505, "only HTTP/1 is supported");
    request_.minor_version = minor - '0';
    co_await expect("\r\n", "bad end of the request line");
  }

  Task<std::string_view> read_until(char delimiter, bool (*allowed)(int), const char* reason) {
    const std::size_t start = head_.size();
    for (int byte = co_await input_.next(); byte != delimiter; byte = co_await input_.next()) {
      if (!allowed(byte)) throw Error(400, reason);
      head_.push(delimiter == ':' ? http::to_lower(byte) : byte);
    }
    if (head_.size() == start) throw Error(400, reason);
    co_return head_.since(start);
  }

  Task<> parse_fields() {
    while (true) {
      const int first = co_await input_.peek();
      if (first == '\r') break;
      const std::string_view name = co_await read_until(':', http::is_token_byte, "bad field name");
      const std::string_view value = co_await read_field_value();
      if (request_.field_count == http::max_fields) throw Error(431, "too many fields");
      request_.fields[request_.field_count++] = {name, value};
    }
    co_await expect("\r\n", "bad end of the fields");
  }

  Task<std::string_view> read_field_value() {
    const std::size_t start = head_.size();
    for (int byte = co_await input_.next(); byte != '\r'; byte = co_await input_.next()) {
      if (!http::is_field_byte(byte)) throw Error(400, "bad field value");
      head_.push(byte);
    }
    co_await expect("\n", "bad end of a field");
    co_return http::trim(head_.since(start));
  }

  Task<> parse_body() {
    if (const std::optional<std::size_t> length = http::body_length(request_)) {
      co_await read_body_bytes(*length);
    } else {
      co_await parse_chunks();
    }
    request_.body = body_.since(0);
  }

  Task<> parse_chunks() {
    while (true) {
      const std::size_t size = co_await read_chunk_size();
      if (size == 0) break;
      co_await read_body_bytes(size);
      co_await expect("\r\n", "bad end of a chunk");
    }
    co_await parse_fields();
  }

  Task<std::size_t> read_chunk_size() {
    constexpr int max_digits = 16;
    std::size_t size = 0;
    int digits = 0;
    int byte = co_await input_.next();
    for (; http::hex_value(byte) >= 0 && digits < max_digits; ++digits) {
      size = http::append_digit(size, 16, byte);
      byte = co_await input_.next();
    }
    if (digits == 0 || (byte != ';' && byte != '\r')) throw Error(400, "bad chunk size");

    for (std::size_t skipped = 0; byte != '\r'; ++skipped) {
      if (!http::is_field_byte(byte) || skipped == http::max_chunk_extension_size) {
        throw Error(400, "bad chunk extension");
      }
      byte = co_await input_.next();
    }
    co_await expect("\n", "bad chunk size");
    co_return size;
  }

  Task<> read_body_bytes(std::size_t count) {
    for (; count > 0; --count) body_.push(co_await input_.next());
  }

  Input& input_;
  http::Request request_;
  http::Buffer<http::max_head_size> head_{431, "the head is too large"};
  http::Buffer<http::max_body_size> body_{413, "the body is too large"};
};

long parse(long size) {
  const std::string_view bytes = http_requests();
  const auto chunk_size = static_cast<std::size_t>(size);
  long sum = 0;
  const http::Handler handler = [&](const http::Request& request) { sum += weight(request); };
  Input input;
  Parser parser(input);
  auto task = parser.parse_all(handler);
  task.start();
  for (std::size_t start = 0; start < bytes.size(); start += chunk_size) {
    input.unread = bytes.substr(start, chunk_size);
    input.wake_reader();
  }
  input.closed = true;
  input.wake_reader();
  task.await_resume();
  return sum;
}

const Peer peer(peer_name, {{"http", parse}});

}  // namespace
}  // namespace bench::BENCH_FRAMES
