// Expected: a forked child can use and destroy the pools of its parent, also if a job forked it, and
// does not continue the parent's jobs.
#include <fermata/fermata.hpp>

#include <sys/wait.h>
#include <unistd.h>
#include <atomic>
#include <cstdlib>
using namespace std::chrono_literals;

fermata::ThreadPool pool(2);
fermata::Dispatcher& io = fermata::dispatchers::io();
fermata::LimitedDispatcher limited(pool, 1);
std::atomic<int> tick_count{0};

// Returns the child's wait status.
int run_child(int remaining_forks) {
  if (fork() == 0) {
    alarm(20);
    const int ticks_at_fork = tick_count;
    fermata::run_blocking(limited, [] { fermata::with_context(io, [] { fermata::delay(5ms); }); });
    const bool has_failed = remaining_forks != 0 && run_child(remaining_forks - 1) != 0;
    std::exit(has_failed || tick_count != ticks_at_fork ? 1 : 0);
  }
  int status = 0;
  wait(&status);
  return status;
}

[[suspend]] int main() {
  return fermata::coroutine_scope([](fermata::Scope& scope) {
    scope.launch(limited, [] {
      for (;;) fermata::yield();
    });
    scope.launch(pool, [] {
      for (;; ++tick_count) fermata::delay(100us);
    });
    int status = 0;
    for (int round = 0; round < 10; ++round) {
      status |= run_child(1) | fermata::with_context(pool, [] { return run_child(0); });
    }
    scope.cancel_children();
    return status != 0 ? 1 : 0;
  });
}
