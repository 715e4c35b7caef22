// Expected: the caller catches the first failure and the second is only printed, whichever of the
// two jobs fails first.
#include <fermata/fermata.hpp>

#include <cstdio>
using namespace std::chrono_literals;

int query_server(std::chrono::milliseconds latency) {
  std::this_thread::sleep_for(latency);
  throw std::runtime_error("connection refused");
}

[[suspend]] int main() {
  for (const auto second_latency : {0ms, 40ms}) {
    try {
      fermata::supervisor_scope([&](fermata::Scope& scope) {
        auto first = scope.async(fermata::dispatchers::io(), [] { return query_server(20ms); });
        auto second =
            scope.async(fermata::dispatchers::io(), [=] { return query_server(second_latency); });
        return first.await() + second.await();
      });
    } catch (const std::runtime_error&) {
      std::fprintf(stderr, "caught with second_latency=%d ms\n", int(second_latency.count()));
    }
  }
}
