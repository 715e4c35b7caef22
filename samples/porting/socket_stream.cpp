#include <sys/socket.h>
#include <unistd.h>

#include "stream.hpp"

SocketStream::~SocketStream() { close(descriptor_); }

std::size_t SocketStream::read_some(char* data, std::size_t size) {
  const ssize_t count = recv(descriptor_, data, size, 0);
  return count > 0 ? count : 0;
}

bool SocketStream::write_all(std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = send(descriptor_, text.data(), text.size(), MSG_NOSIGNAL);
    if (count < 0) return false;
    text.remove_prefix(count);
  }
  return true;
}
