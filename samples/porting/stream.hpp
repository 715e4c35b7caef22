// The streams of a blocking server, which docs/porting.md makes concurrent.
#pragma once

#include <cstddef>
#include <string_view>

class Stream {
 public:
  virtual ~Stream() = default;
  // Returns 0 at the end of the stream, and after an error.
  virtual std::size_t read_some(char* data, std::size_t size) = 0;
  virtual bool write_all(std::string_view text) = 0;
};

class SocketStream final : public Stream {
 public:
  explicit SocketStream(int descriptor) : descriptor_(descriptor) {}
  SocketStream(const SocketStream&) = delete;
  SocketStream& operator=(const SocketStream&) = delete;
  ~SocketStream() override;

  std::size_t read_some(char* data, std::size_t size) override;
  bool write_all(std::string_view text) override;

 private:
  int descriptor_;
};

// Answers each line of numbers with their sum, until the client disconnects.
void serve_client(Stream& stream);
