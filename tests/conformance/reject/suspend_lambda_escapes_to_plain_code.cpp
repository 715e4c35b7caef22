// Each way for plain code to get hold of a suspend callable.
#include <functional>
#include <thread>
#include "probe.hpp"
using namespace probe;

[[suspend]] void scenario() {
  int (*pointer)() = [] { return value(1); };  // error
  std::thread thread([] { hop(); });  // error
  std::function<int(int)> stored = value;  // error
}
