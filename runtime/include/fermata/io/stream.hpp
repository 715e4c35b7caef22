// The operations that TcpStream and TlsStream share.
#pragma once

#include <fermata/io/stream_state.hpp>

namespace fermata {

namespace detail {

template <bool ReadsAhead>
struct ReadSome : Operation<StreamState, read_direction, std::size_t> {
  static constexpr const char* action = StreamState::read_action;

  FERMATA_INLINE Attempt attempt(StreamState& stream) {
    if (size == 0) return Attempt::completed;
    const std::optional<std::size_t> read_size = stream.read(data, size, ReadsAhead);
    if (!read_size) return Attempt::would_block;
    size = *read_size;
    return Attempt::completed;
  }

  [[nodiscard]] std::size_t get_result() const noexcept { return size; }

  void* data;
  std::size_t size;
};

template <bool ReadsAhead>
struct ReadExact : Operation<StreamState, read_direction> {
  static constexpr const char* action = StreamState::read_action;

  Attempt attempt(StreamState& stream) {
    if (size == 0) return Attempt::completed;
    const std::optional<std::size_t> read_size =
        stream.read(data + offset, size - offset, ReadsAhead);
    if (!read_size) return Attempt::would_block;
    if (*read_size == 0) stream.throw_error(action, io::Error::end_of_stream);
    offset += *read_size;
    return offset == size ? Attempt::completed : Attempt::progressed;
  }

  // The next read returns these bytes again. The buffer is empty, since they came after it.
  void abandon(StreamState& stream, bool /*is_cancelled*/) const noexcept {
    try {
      if (offset != 0) stream.get_buffer().append(data, offset);
    } catch (const std::bad_alloc&) {
      stream.close();
    }
  }

  char* data;
  std::size_t size;
  std::size_t offset = 0;
};

struct WriteAll : Operation<StreamState, write_direction> {
  static constexpr const char* action = StreamState::write_action;

  FERMATA_INLINE Attempt attempt(StreamState& stream) {
    if (!has_started) stream.check_message_boundary();
    if (!stream.flush()) return Attempt::would_block;
    if (size != 0) {
      const std::optional<std::size_t> written_size = stream.write(data, size);
      if (!written_size) return Attempt::would_block;
      stream.has_partial_message = has_started = true;
      data += *written_size;
      size -= *written_size;
      if (size != 0) return Attempt::progressed;
      if (!stream.flush()) return Attempt::would_block;
    }
    stream.has_partial_message = false;
    return Attempt::completed;
  }

  // After another failure the stream stays readable, since the peer may have sent the reason.
  void abandon(StreamState& stream, bool is_cancelled) const noexcept {
    if (has_started && is_cancelled) stream.close(io::Error::write_interrupted);
  }

  const char* data;
  std::size_t size;
  bool has_started = false;
};

struct ShutdownWrite : Operation<StreamState, write_direction> {
  static constexpr const char* action = "shut down the connection to";

  static Attempt attempt(StreamState& stream) {
    stream.check_message_boundary();
    if (StreamCodec* const codec = stream.get_codec()) codec->encode_end_of_stream();
    if (!stream.flush()) return Attempt::would_block;
    if (::shutdown(stream.get_number(), SHUT_WR) == 0) return Attempt::completed;
    // ENOTCONN means that the peer has reset the connection.
    stream.throw_error(action, to_error_code(errno == ENOTCONN ? EPIPE : errno));
  }
};

}  // namespace detail

namespace io {

// A reliable byte stream. Jobs on any dispatchers may use it concurrently: reads run one at a time
// in the order of their calls, and so do writes. Closing it, or destroying it, fails both.
class Stream {
 public:
  // Returns at least one byte, or 0 at the end of the stream or if `size` is 0.
  FERMATA_SUSPEND_DECLARATION std::size_t read_some(void* data, std::size_t size);

  // Throws Error::end_of_stream if fewer bytes remain. A call that throws consumes none.
  FERMATA_SUSPEND_DECLARATION void read_exact(void* data, std::size_t size);

  // If it is cancelled after sending part of the data, the connection is reset.
  FERMATA_SUSPEND_DECLARATION void write_all(const void* data, std::size_t size);
  FERMATA_SUSPEND_DECLARATION void write_all(std::string_view text);

  // The peer reads the end of the stream. Reading remains possible.
  FERMATA_SUSPEND void shutdown_write() {
    return detail::perform_operation(get_state(), detail::ShutdownWrite());
  }

  void close() noexcept { handle_.close(); }

  [[nodiscard]] Address get_peer_address() const { return get_state().address; }
  [[nodiscard]] Address get_local_address() const { return get_state().get_local_address(); }

  // For setsockopt. It stays the stream's, and is -1 once that is closed.
  [[nodiscard]] int get_descriptor() const noexcept { return handle_.get_number(); }

  // The rest is for the runtime. Lowered by hand, these calls have no frame of their own.

  [[nodiscard]] detail::StreamState& get_state() const { return handle_.get_state(); }

  abi::Step<std::size_t> read_some_fermata(abi::Call call, void* data, std::size_t size) {
    return perform_operation_fermata(call, get_state(), detail::ReadSome<false>{{}, data, size});
  }
  abi::Step<void> read_exact_fermata(abi::Call call, void* data, std::size_t size) {
    return perform_operation_fermata(call, get_state(),
                                     detail::ReadExact<false>{{}, static_cast<char*>(data), size});
  }
  abi::Step<void> write_all_fermata(abi::Call call, const void* data, std::size_t size) {
    return perform_operation_fermata(call, get_state(),
                                     detail::WriteAll{{}, static_cast<const char*>(data), size});
  }
  abi::Step<void> write_all_fermata(abi::Call call, std::string_view text) {
    return write_all_fermata(call, text.data(), text.size());
  }

 protected:
  explicit Stream(detail::DescriptorHandle<detail::StreamState> handle) noexcept
      : handle_(std::move(handle)) {}

 private:
  detail::DescriptorHandle<detail::StreamState> handle_;
};

}  // namespace io

}  // namespace fermata
