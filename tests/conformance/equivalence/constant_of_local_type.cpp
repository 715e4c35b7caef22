// A constant expression can use the type of a frame variable whose class has no linkage.
#include <iterator>
#include "probe.hpp"
using namespace probe;

namespace {
struct Port { int number; };
}
[[suspend]] void scenario() {
  struct Route { int cost; };
  Route routes[] = {{1}, {2}};
  Port ports[] = {{80}, {443}, {8080}};
  hop();
  constexpr auto count = std::size(routes) + std::size(ports);
  note(count, routes[1].cost, ports[2].number);
}
