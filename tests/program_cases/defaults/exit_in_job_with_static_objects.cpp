// Expected: std::exit ends the program with its status from a job on any dispatcher, while static
// dispatchers and scopes are in use by that job and by others.
#include <fermata/fermata.hpp>

#include <sys/wait.h>
#include <unistd.h>
#include <cstdio>
#include <cstdlib>
#include <memory>
using namespace std::chrono_literals;

constexpr int exit_status = 42;

[[suspend]] void exit_among_busy_jobs(fermata::Scope& scope, fermata::Dispatcher& other) {
  scope.launch(other, [] {
    for (;;) fermata::yield();
  });
  scope.launch(other, [] {
    for (;;) fermata::delay(100us);
  });
  fermata::delay(2ms);
  std::exit(exit_status);
}

void run_scenario(int index) {
  static const auto pool = std::make_unique<fermata::ThreadPool>(2);
  static fermata::LimitedDispatcher limited(*pool, 1);
  static fermata::EventLoop loop;
  static fermata::ManualLoop manual([] { return static_cast<fermata::Ticks>(std::clock() / 100); });
  static fermata::StaticStack<256> stack;
  fermata::Dispatcher* const dispatchers[] = {pool.get(), &limited, &loop, &manual};
  fermata::Dispatcher& dispatcher = *dispatchers[index % 4];
  static fermata::OwnedScope scope(dispatcher);

  if (index < 4) {
    scope.launch([](fermata::Scope& inner) { exit_among_busy_jobs(inner, *pool); });
  } else if (index == 4) {
    fermata::run_blocking([](fermata::Scope& inner) { exit_among_busy_jobs(inner, *pool); });
  } else {
    manual.start(stack, [] { std::exit(exit_status); });
  }
  if (index == 3 || index == 5) {
    for (;;) manual.poll();
  }
  loop.run();
}

int main() {
  int failure_count = 0;
  for (int index = 0; index < 6; ++index) {
    if (fork() == 0) {
      alarm(20);
      run_scenario(index);
    }
    int status = 0;
    wait(&status);
    if (WIFEXITED(status) && WEXITSTATUS(status) == exit_status) continue;
    std::fprintf(stderr, "scenario %d: wait status %d\n", index, status);
    ++failure_count;
  }
  return failure_count;
}
