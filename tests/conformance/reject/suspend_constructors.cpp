// The constructors that cannot suspend, and the constructions that cannot be lowered.
#include "probe.hpp"
using namespace probe;

struct WithDestructor {
  [[suspend]] WithDestructor();  // error
  ~WithDestructor();
};

struct Socket {
  [[suspend]] Socket();
  [[suspend]] Socket(int port);
  [[suspend]] Socket(const Socket& other);  // error
  [[suspend]] Socket(const int ports[], int count);  // error
};

struct Server : Socket {
  [[suspend]] Server() : Socket(80) {}  // error
  [[suspend]] explicit Server(int port) : Socket(1), id(value(port)) {}  // error
  int id = 0;
};

void connect(const Socket& socket);

void construct_in_plain_code() { Socket socket(80); }  // error

[[suspend]] void scenario() {
  connect(80);  // error
  Socket sockets[2];  // error
  connect(static_cast<Socket>(81));  // error
  struct Pair { int id; Socket socket; } pair{1};  // error
}
