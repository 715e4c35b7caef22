// A destructor has no caller that could resume it.
#include "probe.hpp"

struct Connection {
  ~Connection() { probe::hop(); }  // error
};
