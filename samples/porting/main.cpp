// A server that adds numbers. It prints the loopback port that it listens on.
#include <netinet/in.h>
#include <sys/socket.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "stream.hpp"

namespace {

int listen_on_loopback() {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* const generic_address = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  if (listener < 0 || bind(listener, generic_address, size) != 0 ||
      listen(listener, SOMAXCONN) != 0 || getsockname(listener, generic_address, &size) != 0) {
    std::perror("cannot listen");
    std::exit(EXIT_FAILURE);
  }
  std::cout << ntohs(address.sin_port) << '\n' << std::flush;
  return listener;
}

void serve_connection(int descriptor) {
  SocketStream stream(descriptor);
  serve_client(stream);
}

}  // namespace

int main() {
  const int listener = listen_on_loopback();
  while (true) {
    const int descriptor = accept(listener, nullptr, nullptr);
    if (descriptor >= 0) serve_connection(descriptor);
  }
}
