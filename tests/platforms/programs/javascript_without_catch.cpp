// By default Emscripten aborts at a throw, so the runtime must not throw where nothing fails.
#include <fermata/emscripten.hpp>

#include <cstdio>

using namespace std::chrono_literals;

[[suspend]] int main() {
  fermata::coroutine_scope([](fermata::Scope& scope) {
    const auto numbers = fermata::produce<int>(scope, [](fermata::Channel<int>& output) {
      output.send(fermata::await_promise(emscripten::val(20)).as<int>());
      fermata::delay(1ms);
      output.send(fermata::with_timeout(1h, [] { return 22; }));
    });
    auto sum = scope.async([numbers] {
      int total = 0;
      while (const auto number = numbers.receive()) total += *number;
      return total;
    });
    std::printf("sum %d\n", sum.await());
  });
}
