// An HTTP/1.1 request parser that reads one byte at a time and is fed in arbitrary chunks.
//
// It is written as if input never ran out. Where it does, `Input::wait` suspends the whole chain
// of calls until the next chunk. While bytes are there, those are plain calls.
#include <fermata/continuation.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <exception>
#include <functional>
#include <iostream>
#include <new>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace http {

constexpr std::size_t max_head_size = 1024;
constexpr std::size_t max_fields = 16;
constexpr std::size_t max_body_size = 4096;
constexpr std::size_t max_chunk_extension_size = 64;

class Error : public std::exception {
 public:
  Error(int status, const char* reason) : status_(status), reason_(reason) {}
  [[nodiscard]] int status() const { return status_; }
  [[nodiscard]] const char* what() const noexcept override { return reason_; }

 private:
  int status_;
  const char* reason_;
};

struct Field {
  std::string_view name;  // in lower case
  std::string_view value;
};

// The views point into the parser, and last until the handler returns.
struct Request {
  std::string_view method;
  std::string_view target;
  int minor_version = 0;
  std::array<Field, max_fields> fields;  // trailers follow the headers
  std::size_t field_count = 0;
  std::string_view body;
};

using Handler = std::function<void(const Request&)>;

constexpr int end_of_input = -1;

inline bool is_digit(int byte) { return byte >= '0' && byte <= '9'; }
inline bool is_blank(int byte) { return byte == ' ' || byte == '\t'; }
inline bool is_visible(int byte) { return byte > ' ' && byte < 0x7F; }
inline bool is_field_byte(int byte) { return is_visible(byte) || is_blank(byte) || byte >= 0x80; }
inline int to_lower(int byte) { return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte; }

inline bool is_token_byte(int byte) {
  constexpr std::string_view symbols = "!#$%&'*+-.^_`|~";
  return (to_lower(byte) >= 'a' && to_lower(byte) <= 'z') || is_digit(byte) ||
         symbols.find(static_cast<char>(byte)) != std::string_view::npos;
}

// Negative if the byte is no hexadecimal digit.
inline int hex_value(int byte) {
  if (is_digit(byte)) return byte - '0';
  return to_lower(byte) >= 'a' && to_lower(byte) <= 'f' ? to_lower(byte) - 'a' + 10 : -1;
}

inline bool equals_lower_case(std::string_view text, std::string_view lower) {
  return std::equal(text.begin(), text.end(), lower.begin(), lower.end(),
                    [](char left, char right) { return to_lower(left) == right; });
}

inline std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

inline std::optional<std::string_view> only_field(const Request& request, std::string_view name) {
  std::optional<std::string_view> found;
  for (std::size_t index = 0; index < request.field_count; ++index) {
    if (request.fields[index].name != name) continue;
    if (found) throw Error(400, "a field that must be single is repeated");
    found = request.fields[index].value;
  }
  return found;
}

inline std::size_t append_digit(std::size_t size, std::size_t base, int digit) {
  const std::size_t longer = (size * base) + static_cast<std::size_t>(hex_value(digit));
  if (longer > max_body_size) throw Error(413, "the body is too large");
  return longer;
}

// The length of the body that follows these headers, or nothing if it comes in chunks.
inline std::optional<std::size_t> body_length(const Request& request) {
  if (request.minor_version > 0 && !only_field(request, "host")) {
    throw Error(400, "Host is missing");
  }
  const std::optional<std::string_view> digits = only_field(request, "content-length");
  if (const auto encoding = only_field(request, "transfer-encoding")) {
    if (digits) throw Error(400, "both Content-Length and Transfer-Encoding");
    if (!equals_lower_case(*encoding, "chunked")) throw Error(501, "unknown transfer encoding");
    return std::nullopt;
  }
  if (!digits) return 0;
  if (digits->empty() || !std::all_of(digits->begin(), digits->end(), is_digit)) {
    throw Error(400, "bad Content-Length");
  }
  std::size_t length = 0;
  for (const char digit : *digits) length = append_digit(length, 10, digit);
  return length;
}

// The bytes of a connection, as they arrive. It keeps no chunk after `feed` has returned.
class Input {
 public:
  void feed(std::string_view chunk) {
    if (chunk.empty()) return;
    unread_ = chunk;
    wake_reader();
    unread_ = {};
  }

  void close() {
    closed_ = true;
    wake_reader();
  }

  [[suspend]] int peek() {
    if (must_wait()) wait();
    return unread_.empty() ? end_of_input : static_cast<unsigned char>(unread_.front());
  }

  [[suspend]] int next() {
    if (must_wait()) wait();
    if (unread_.empty()) throw Error(400, "the request is cut short");
    const auto byte = static_cast<unsigned char>(unread_.front());
    unread_.remove_prefix(1);
    return byte;
  }

 private:
  [[nodiscard]] bool must_wait() const { return unread_.empty() && !closed_; }

  [[suspend]] void wait() {
    fermata::suspend_coroutine<void>(
        [this](fermata::Continuation<void> reader) { reader_ = std::move(reader); });
  }

  void wake_reader() {
    if (reader_) std::exchange(reader_, {}).resume();
  }

  std::string_view unread_;
  bool closed_ = false;
  fermata::Continuation<void> reader_;
};

template <std::size_t Capacity>
class Buffer {
 public:
  Buffer(int status, const char* reason) : status_(status), reason_(reason) {}

  void push(int byte) {
    if (size_ == Capacity) throw Error(status_, reason_);
    bytes_[size_++] = static_cast<char>(byte);
  }
  void clear() { size_ = 0; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view since(std::size_t start) const {
    return {bytes_.data() + start, size_ - start};
  }

 private:
  int status_;
  const char* reason_;
  std::size_t size_ = 0;
  std::array<char, Capacity> bytes_{};
};

class Parser {
 public:
  explicit Parser(Input& input) : input_(input) {}

  // Parses one request after another until the input ends. Throws Error at the first bad one.
  [[suspend]] void parse_all(const Handler& handler) {
    while (input_.peek() != end_of_input) {
      head_.clear();
      body_.clear();
      request_.field_count = 0;

      parse_request_line();
      parse_fields();
      parse_body();
      handler(request_);
    }
  }

 private:
  [[suspend]] void expect(const char* text, const char* reason) {
    for (; *text != '\0'; ++text) {
      if (input_.next() != *text) throw Error(400, reason);
    }
  }

  [[suspend]] void parse_request_line() {
    request_.method = read_until(' ', is_token_byte, "bad method");
    request_.target = read_until(' ', is_visible, "bad target");
    expect("HTTP/", "bad version");
    const int major = input_.next();
    expect(".", "bad version");
    const int minor = input_.next();
    if (!is_digit(major) || !is_digit(minor)) throw Error(400, "bad version");
    if (major != '1') throw Error(505, "only HTTP/1 is supported");
    request_.minor_version = minor - '0';
    expect("\r\n", "bad end of the request line");
  }

  // Reads one or more allowed bytes, and the delimiter after them.
  [[suspend]] std::string_view read_until(char delimiter, bool (*allowed)(int),
                                          const char* reason) {
    const std::size_t start = head_.size();
    for (int byte = input_.next(); byte != delimiter; byte = input_.next()) {
      if (!allowed(byte)) throw Error(400, reason);
      head_.push(delimiter == ':' ? to_lower(byte) : byte);
    }
    if (head_.size() == start) throw Error(400, reason);
    return head_.since(start);
  }

  [[suspend]] void parse_fields() {
    while (input_.peek() != '\r') {
      const std::string_view name = read_until(':', is_token_byte, "bad field name");
      const std::string_view value = read_field_value();
      if (request_.field_count == max_fields) throw Error(431, "too many fields");
      request_.fields[request_.field_count++] = {name, value};
    }
    expect("\r\n", "bad end of the fields");
  }

  [[suspend]] std::string_view read_field_value() {
    const std::size_t start = head_.size();
    for (int byte = input_.next(); byte != '\r'; byte = input_.next()) {
      if (!is_field_byte(byte)) throw Error(400, "bad field value");
      head_.push(byte);
    }
    expect("\n", "bad end of a field");
    return trim(head_.since(start));
  }

  [[suspend]] void parse_body() {
    if (const std::optional<std::size_t> length = body_length(request_)) {
      read_body_bytes(*length);
    } else {
      parse_chunks();
    }
    request_.body = body_.since(0);
  }

  [[suspend]] void parse_chunks() {
    while (const std::size_t size = read_chunk_size()) {
      read_body_bytes(size);
      expect("\r\n", "bad end of a chunk");
    }
    parse_fields();
  }

  [[suspend]] std::size_t read_chunk_size() {
    constexpr int max_digits = 16;
    std::size_t size = 0;
    int digits = 0;
    int byte = input_.next();
    for (; hex_value(byte) >= 0 && digits < max_digits; byte = input_.next(), ++digits) {
      size = append_digit(size, 16, byte);
    }
    if (digits == 0 || (byte != ';' && byte != '\r')) throw Error(400, "bad chunk size");

    for (std::size_t skipped = 0; byte != '\r'; byte = input_.next(), ++skipped) {
      if (!is_field_byte(byte) || skipped == max_chunk_extension_size) {
        throw Error(400, "bad chunk extension");
      }
    }
    expect("\n", "bad chunk size");
    return size;
  }

  [[suspend]] void read_body_bytes(std::size_t count) {
    for (; count > 0; --count) body_.push(input_.next());
  }

  Input& input_;
  Request request_;
  Buffer<max_head_size> head_{431, "the head is too large"};
  Buffer<max_body_size> body_{413, "the body is too large"};
};

// What plain code sees: bytes go in, and the handler is called with each request.
class Connection {
 public:
  explicit Connection(Handler handler) : handler_(std::move(handler)) {
    fermata::start_coroutine(
        [this] { parser_.parse_all(handler_); },
        [this](const fermata::Result<void>& end) { error_ = end.exception(); });
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { input_.close(); }

  // Both throw Error once the input has turned out to be malformed.
  void feed(std::string_view chunk) {
    input_.feed(chunk);
    throw_if_failed();
  }
  void close() {
    input_.close();
    throw_if_failed();
  }

 private:
  void throw_if_failed() const {
    if (error_) std::rethrow_exception(error_);
  }

  Handler handler_;
  Input input_;
  Parser parser_{input_};
  std::exception_ptr error_;
};

}  // namespace http

// The benchmarks include the parser without what follows.
#ifndef HTTP_PARSER_WITHOUT_DEMO

namespace {

std::size_t allocations = 0;

using ChunkSizes = std::function<std::size_t()>;

void feed_in_chunks(http::Connection& connection, std::string_view bytes, const ChunkSizes& sizes) {
  while (!bytes.empty()) {
    const std::string_view chunk = bytes.substr(0, sizes());
    connection.feed(chunk);
    bytes.remove_prefix(chunk.size());
  }
}

std::string describe(const http::Request& request) {
  std::string text = "  ";
  text.append(request.method).append(" ").append(request.target);
  text.append(" HTTP/1.").append(std::to_string(request.minor_version)).append("\n");
  for (std::size_t index = 0; index < request.field_count; ++index) {
    const http::Field& field = request.fields[index];
    text.append("    ").append(field.name).append(": ").append(field.value).append("\n");
  }
  if (!request.body.empty()) text.append("    body: ").append(request.body).append("\n");
  return text;
}

std::string parse(std::string_view bytes, const ChunkSizes& sizes) {
  std::string report;
  http::Connection connection([&](const http::Request& request) { report += describe(request); });
  try {
    feed_in_chunks(connection, bytes, sizes);
    connection.close();
  } catch (const http::Error& error) {
    report += "  " + std::to_string(error.status()) + " " + error.what() + "\n";
  }
  return report;
}

// Every fixed chunk size, every split in two, and random sizes that include empty chunks.
std::vector<ChunkSizes> chunkings(std::size_t length) {
  std::vector<ChunkSizes> all;
  for (std::size_t size = 1; size < length; ++size) {
    all.emplace_back([size] { return size; });
    all.emplace_back([size, length]() mutable { return std::exchange(size, length); });
  }
  for (unsigned seed = 1; seed <= 20; ++seed) {
    all.emplace_back([random = std::minstd_rand(seed)]() mutable { return random() % 12; });
  }
  return all;
}

struct Case {
  const char* title;
  std::string bytes;
};

std::string repeat(std::string_view text, std::size_t count) {
  std::string repeated;
  while (count-- > 0) repeated += text;
  return repeated;
}

std::vector<Case> cases() {
  const std::string post = "POST /notes HTTP/1.1\r\nHost: example.org\r\n";
  const std::string chunked = post + "Transfer-Encoding: chunked\r\n\r\n";
  return {
      {"three requests in a row",
       "GET /?q=1 HTTP/1.1\r\nHost: example.org\r\nAccept:  */* \r\n\r\n" + post +
           "Content-Length: 5\r\n\r\nhello" + chunked +
           "4\r\none \r\nA;note=x\r\nat a time!\r\n0\r\nChecksum: 7\r\n\r\n"},
      {"a good request, then a bad one", "GET / HTTP/1.0\r\n\r\nGET / HTTP/2.0\r\n\r\n"},
      {"a bare line feed", "GET / HTTP/1.1\nHost: example.org\n\n"},
      {"no host", "GET / HTTP/1.1\r\n\r\n"},
      {"a space before the colon", post + "Content-Length : 5\r\n\r\nhello"},
      {"two lengths", post + "Content-Length: 5\r\nContent-Length: 6\r\n\r\nhello"},
      {"two framings", post + "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n"},
      {"a negative length", post + "Content-Length: -5\r\n\r\n"},
      {"a length beyond 64 bits", post + "Content-Length: 99999999999999999999999\r\n\r\n"},
      {"a chunk longer than its size", chunked + "2\r\nabc\r\n0\r\n\r\n"},
      {"a body that stops early", post + "Content-Length: 5\r\n\r\nhel"},
      {"too many fields", post + repeat("A: b\r\n", http::max_fields) + "\r\n"},
      {"an endless target", "GET /" + repeat("a", http::max_head_size)},
  };
}

bool every_chunking_agrees() {
  std::size_t tried = 0;
  for (const Case& example : cases()) {
    const std::string whole = parse(example.bytes, [] { return std::string_view::npos; });
    std::cout << example.title << '\n' << whole;
    for (const ChunkSizes& sizes : chunkings(example.bytes.size())) {
      const std::string chunked = parse(example.bytes, sizes);
      if (chunked != whole) {
        std::cout << "but another chunking gives\n" << chunked;
        return false;
      }
      ++tried;
    }
  }
  std::cout << "all " << tried << " chunkings gave the same results\n";
  return true;
}

bool parses_without_allocating(std::size_t chunk_size) {
  const std::string bytes = repeat(cases().front().bytes, 1000);
  const ChunkSizes sizes = [chunk_size] { return chunk_size; };
  std::size_t requests = 0;
  http::Connection connection([&](const http::Request& /*request*/) { ++requests; });

  const std::size_t before = allocations;
  feed_in_chunks(connection, bytes, sizes);
  connection.close();
  const std::size_t made = allocations - before;

  std::cout << requests << " requests, " << bytes.size() << " bytes in chunks of " << chunk_size
            << ": " << made << " allocations\n";
  return made == 0;
}

}  // namespace

// Not inlined, or GCC takes the `free` below for a mismatch with `new`.
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  if (void* const memory = std::malloc(std::max<std::size_t>(size, 1))) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { ::operator delete(memory); }

int main() {
  const bool passed =
      every_chunking_agrees() && parses_without_allocating(4096) && parses_without_allocating(1);
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif
