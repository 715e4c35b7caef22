// Two jobs share one thread: while one waits in delay, the other runs.
#include <fermata/fermata.hpp>

#include <chrono>
#include <iostream>

using namespace std::chrono_literals;

int main() {
  fermata::run_blocking([](fermata::Scope& scope) {
    scope.launch([] {
      std::cout << "first job: before the delay\n";
      fermata::delay(100ms);
      std::cout << "first job: after the delay\n";
    });
    scope.launch([] { std::cout << "second job: the thread is free meanwhile\n"; });
    std::cout << "parent: launched both\n";
  });
  std::cout << "run_blocking has waited for both\n";
}
