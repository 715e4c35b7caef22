// Expected: a forked child can use the shared pool and timers if the parent had no job at the fork.
#include <fermata/fermata.hpp>
#include <sys/wait.h>
#include <unistd.h>
using namespace std::chrono_literals;

void run_job() {
  fermata::run_blocking(fermata::dispatchers::cpu(), [] { fermata::delay(1ms); });
}

int main() {
  run_job();
  usleep(100'000);
  if (fork() == 0) {
    alarm(5);
    run_job();
    _exit(0);
  }
  int status = 0;
  wait(&status);
  return status != 0;
}
