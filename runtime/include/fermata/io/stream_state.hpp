// A connected TCP socket, with the bytes that have been received but not yet read.
#pragma once

#include <fermata/io/socket.hpp>

#include <cstring>
#include <memory>

namespace fermata::detail {

// A protocol between the stream and its socket, such as TLS. A reader and a writer may call it
// concurrently. An empty result means that the socket would block.
class StreamCodec {
 public:
  virtual ~StreamCodec() = default;

  virtual std::optional<std::size_t> receive(void* data, std::size_t size) = 0;

  // Takes some of the data, to be sent by `flush`.
  virtual std::size_t encode(const void* data, std::size_t size) = 0;
  virtual void encode_end_of_stream() = 0;

  // False if the socket would block.
  virtual bool flush() = 0;

  // After the last flush, just before the socket is closed.
  virtual void prepare_close() = 0;
};

class ByteQueue {
 public:
  [[nodiscard]] std::string_view get_view() const noexcept {
    return {bytes_.data() + offset_, bytes_.size() - offset_};
  }

  void append(const char* data, std::size_t size) {
    bytes_.erase(0, std::exchange(offset_, 0));
    bytes_.append(data, size);
  }

  void consume(std::size_t size) noexcept {
    constexpr std::size_t max_idle_capacity = 4096;
    offset_ += size;
    if (offset_ != bytes_.size()) return;
    offset_ = 0;
    bytes_.clear();
    if (bytes_.capacity() > max_idle_capacity) std::string().swap(bytes_);
  }

  // Returns the number of bytes moved to `data`.
  std::size_t take(void* data, std::size_t max_size) noexcept {
    const std::size_t size = get_view().copy(static_cast<char*>(data), max_size);
    consume(size);
    return size;
  }

 private:
  std::string bytes_;
  std::size_t offset_ = 0;
};

class StreamState final : public SocketState {
 public:
  using SocketState::SocketState;
  ~StreamState() override { delete layers_.load(); }

  static constexpr const char* read_action = "read from";
  static constexpr const char* write_action = "write to";
  static constexpr std::size_t read_ahead_size = std::size_t{16} * 1024;

  [[nodiscard]] StreamCodec* get_codec() const noexcept {
    const Layers* const layers = layers_.load();
    return layers != nullptr ? layers->codec.get() : nullptr;
  }

  // While no operation is pending.
  void set_codec(std::unique_ptr<StreamCodec> codec) { get_layers().codec = std::move(codec); }

  // For the owner of the read direction. An empty result means that the socket would block.

  [[nodiscard]] std::string_view get_buffered() const noexcept {
    const Layers* const layers = layers_.load();
    return layers != nullptr ? layers->buffer.get_view() : std::string_view();
  }

  ByteQueue& get_buffer() { return get_layers().buffer; }

  // With `reads_ahead`, a small read fills the buffer first.
  FERMATA_INLINE std::optional<std::size_t> read(void* data, std::size_t size, bool reads_ahead) {
    if (get_buffered().empty()) {
      if (!reads_ahead || size >= read_ahead_size) return receive(data, size);
      const std::optional<std::size_t> received_size = fill_buffer();
      if (received_size.value_or(0) == 0) return received_size;
    }
    return get_buffer().take(data, size);
  }

  // The chunk is on the native stack, so that an idle connection holds none.
  FERMATA_NOINLINE std::optional<std::size_t> fill_buffer() {
    char chunk[read_ahead_size];
    const std::optional<std::size_t> size = receive(chunk, sizeof chunk);
    if (size.value_or(0) != 0) get_buffer().append(chunk, *size);
    return size;
  }

  // For the owner of the write direction.

  FERMATA_INLINE std::optional<std::size_t> write(const void* data, std::size_t size) {
    if (StreamCodec* const codec = get_codec()) return codec->encode(data, size);
    return send_raw(data, size);
  }

  FERMATA_INLINE bool flush() const {
    StreamCodec* const codec = get_codec();
    return codec == nullptr || codec->flush();
  }

  void check_message_boundary() const {
    if (FERMATA_UNLIKELY(has_partial_message)) {
      throw_error(write_action, io::Error::write_interrupted);
    }
  }

  // These two bypass the codec. The system reports a broken connection to only one call, and to
  // later reads as the end of the stream, so they keep that error.

  FERMATA_INLINE std::optional<std::size_t> receive_raw(void* data, std::size_t size) {
    const auto receive_once = [&]() FERMATA_INLINE {
      const ssize_t result = ::recv(get_number(), data, size, 0);
      if (result == -1 && is_connection_error(errno)) keep_receive_error(errno);
      return result;
    };
    const std::optional<std::size_t> result = try_transfer(*this, read_action, receive_once);
    if (FERMATA_UNLIKELY(result == 0U)) check_end_of_stream();
    return result;
  }

  FERMATA_INLINE std::optional<std::size_t> send_raw(const void* data, std::size_t size) {
    return try_transfer(*this, write_action, [&]() FERMATA_INLINE {
      const std::uint8_t earlier_error = send_status.load();
      send_status.store(send_in_progress);
      const ssize_t result = ::send(get_number(), data, size, MSG_NOSIGNAL);
      const bool is_broken = result == -1 && is_connection_error(errno);
      send_status.store(is_broken ? static_cast<std::uint8_t>(errno) : earlier_error);
      return result;
    });
  }

 private:
  // A plain connection that leaves nothing unread never allocates these.
  struct Layers {
    ByteQueue buffer;
    std::unique_ptr<StreamCodec> codec;
    int receive_error = 0;
  };

  // Otherwise `send_status` is 0, or the connection error that a send has received.
  static constexpr std::uint8_t send_in_progress = UINT8_MAX;

  // EPIPE is none: it follows an orderly end, or an error that has been reported.
  static bool is_connection_error(int error) noexcept {
    return error == ECONNRESET || error == ECONNABORTED || error == ETIMEDOUT ||
           error == EHOSTUNREACH || error == ENETUNREACH;
  }

  FERMATA_COLD void keep_receive_error(int error) noexcept {
    try {
      get_layers().receive_error = error;
    } catch (const std::bad_alloc&) {
      close();
    }
    errno = error;
  }

  FERMATA_NOINLINE void check_end_of_stream() const {
    // A send on another thread may have just taken the error. It does not block.
    int error = 0;
    while ((error = send_status.load()) == send_in_progress) std::this_thread::yield();
    if (error == 0 && layers_.load() != nullptr) error = layers_.load()->receive_error;
    if (error != 0) throw_error(read_action, to_error_code(error));
  }

  Layers& get_layers() {
    if (layers_.load() == nullptr) layers_.store(new Layers());
    return *layers_.load();
  }

  FERMATA_INLINE std::optional<std::size_t> receive(void* data, std::size_t size) {
    StreamCodec* const codec = get_codec();
    return codec != nullptr ? codec->receive(data, size) : receive_raw(data, size);
  }

  // After part of a message the peer gets a reset, which it cannot mistake for the end.
  void prepare_close() noexcept override {
    if (has_partial_message) {
      const linger reset{1, 0};
      ::setsockopt(get_number(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
    } else if (StreamCodec* const codec = get_codec()) {
      try {
        codec->encode_end_of_stream();
        if (codec->flush()) codec->prepare_close();
      } catch (const std::exception&) {
        // Closing does not wait or fail. The peer reports a truncated stream.
      }
    }
  }

  Atomic<Layers*> layers_{nullptr};  // the reader may set it while the writer looks
};

}  // namespace fermata::detail
