// Expected: prints 3 (a suspend lambda as the default member initializer of a fermata::Function).
#include <fermata/fermata.hpp>
#include <sys/types.h>
#include <cstdio>
[[suspend]] ssize_t write_bytes(int count) { fermata::yield(); return count; }
struct Server {
  fermata::Function<ssize_t(int)> writer = [](int count) { return write_bytes(count); };
};
[[suspend]] int main() {
  Server server;
  std::printf("%zd\n", server.writer(3));
}
