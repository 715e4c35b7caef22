// Expected: each of 40 nested calls of run_blocking serves the outer loop, so none times out.
#include <fermata/fermata.hpp>

#include <cstdio>
using namespace std::chrono_literals;

[[suspend]] int main() {
  const fermata::CompletableDeferred<int> configuration;
  int timeout_count = 0;
  fermata::coroutine_scope([&](fermata::Scope& scope) {
    for (int index = 0; index < 40; ++index) {
      scope.launch([&] {
        const auto value = fermata::run_blocking([&] {
          return fermata::with_timeout_or_null(300ms, [&] { return configuration.await(); });
        });
        if (!value) ++timeout_count;
      });
    }
    scope.launch([&] { configuration.complete(1); });
  });
  std::printf("timeout_count=%d\n", timeout_count);
  return timeout_count;
}
