// The cleanup action runs once, after "request done".
#include <functional>
#include "probe.hpp"
using namespace probe;

struct Finally {
  std::function<void()> action;
  ~Finally() { action(); }
};
[[suspend]] void run_request(Finally cleanup) {
  hop();
  note("request done");
}
[[suspend]] void scenario() {
  run_request(Finally{[] { note("cleanup"); }});
}
