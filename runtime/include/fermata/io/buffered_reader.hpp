// Lines and small reads from a stream, with few system calls.
#pragma once

#include <fermata/io/stream.hpp>

namespace fermata {

namespace detail {

// The line stays in the stream's buffer until it is complete.
struct ReadLine : Operation<StreamState, read_direction, std::optional<std::string>> {
  static constexpr const char* action = "read a line from";

  Attempt attempt(StreamState& stream) {
    if (try_take_line(stream)) return Attempt::completed;
    const std::optional<std::size_t> received_size = stream.fill_buffer();
    if (!received_size) return Attempt::would_block;
    if (*received_size != 0) return Attempt::progressed;
    const std::string_view rest = stream.get_buffered();
    if (!rest.empty()) take_line(stream, rest, rest.size());
    return Attempt::completed;
  }

  std::optional<std::string> get_result() noexcept { return std::move(line); }

  bool try_take_line(StreamState& stream) {
    const std::string_view buffered = stream.get_buffered();
    const std::size_t newline_index = buffered.find('\n', searched_size);
    std::string_view text = buffered.substr(0, newline_index);
    if (!text.empty() && text.back() == '\r') text.remove_suffix(1);
    if (newline_index != std::string_view::npos) {
      take_line(stream, text, newline_index + 1);
      return true;
    }
    check_size(stream, text);
    searched_size = buffered.size();
    return false;
  }

  void take_line(StreamState& stream, std::string_view text, std::size_t consumed_size) {
    check_size(stream, text);
    line.emplace(text);
    stream.get_buffer().consume(consumed_size);
  }

  void check_size(const StreamState& stream, std::string_view text) const {
    if (text.size() <= max_size) return;
    const std::string limited_action =
        "read a line of at most " + std::to_string(max_size) + " bytes from";
    stream.throw_error(limited_action.c_str(), io::Error::line_too_long);
  }

  std::size_t max_size;
  std::size_t searched_size = 0;
  std::optional<std::string> line{};
};

}  // namespace detail

namespace io {

// The buffer belongs to the stream, so bytes that were read ahead outlast the reader, and the
// stream's own reads return them. The stream may be moved while a reader exists.
class BufferedReader {
 public:
  static constexpr std::size_t default_max_line_size = std::size_t{64} * 1024;

  explicit BufferedReader(Stream& stream, std::size_t max_line_size = default_max_line_size)
      : stream_(&stream.get_state()), max_line_size_(max_line_size) {}

  // A move copies, so that no reader lacks a stream.
  BufferedReader(const BufferedReader&) = default;
  BufferedReader& operator=(const BufferedReader&) = default;

  // The next line without its "\n" or "\r\n", which the last line may lack. Empty at the end of the
  // stream. Throws Error::line_too_long beyond the limit. A call that throws consumes nothing.
  FERMATA_SUSPEND std::optional<std::string> read_line() {
    return detail::perform_operation(*stream_, detail::ReadLine{{}, max_line_size_});
  }

  // As those of Stream.
  FERMATA_SUSPEND std::size_t read_some(void* data, std::size_t size) {
    return detail::perform_operation(*stream_, detail::ReadSome<true>{{}, data, size});
  }
  FERMATA_SUSPEND void read_exact(void* data, std::size_t size) {
    return detail::perform_operation(*stream_,
                                     detail::ReadExact<true>{{}, static_cast<char*>(data), size});
  }

  // The bytes that have been read ahead. Not for use during a read, which also invalidates it.
  [[nodiscard]] std::string_view get_buffered() const noexcept { return stream_->get_buffered(); }

 private:
  detail::Counted<detail::StreamState> stream_;
  std::size_t max_line_size_;
};

}  // namespace io

}  // namespace fermata
