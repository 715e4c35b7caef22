// The decltype(auto) variable in the suspend lambda is valid, and 1 is printed.
#include <vector>
#include "probe.hpp"
using namespace probe;

[[suspend]] void scenario() {
  std::vector<int> list{1};
  hop();
  [&] {
    decltype(auto) other = list;
    hop();
    note(other.size());
  }();
}
