// Expected: with 4 jobs that call yield() after each 2 ms of work, delay(1ms) ends within about
//   two turns of each job, as on an EventLoop.
// flags: -O1
#include <fermata/fermata.hpp>

#include <atomic>
#include <cstdio>
using namespace std::chrono_literals;

[[suspend]] long measure_worst_turn_count() {
  std::atomic<long> turn_count{0};
  long worst_turn_count = 0;
  fermata::coroutine_scope([&](fermata::Scope& scope) {
    for (int index = 0; index < 4; ++index) {
      scope.launch([&] {
        for (;; ++turn_count) {
          std::this_thread::sleep_for(2ms);  // represents 2 ms of computation
          fermata::yield();
        }
      });
    }
    for (int index = 0; index < 6; ++index) {
      const long start = turn_count;
      fermata::delay(1ms);
      worst_turn_count = std::max(worst_turn_count, turn_count - start);
    }
    scope.cancel_children();
  });
  return worst_turn_count;
}

[[suspend]] int main() {
  const long on_loop = measure_worst_turn_count();
  fermata::ThreadPool pool(2);
  const long on_pool = fermata::with_context(pool, [] { return measure_worst_turn_count(); });
  std::printf("turns during delay(1ms): EventLoop %ld, ThreadPool(2) %ld\n", on_loop, on_pool);
  return on_pool <= 32 ? 0 : 1;
}
