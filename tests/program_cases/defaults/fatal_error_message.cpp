// On a host, a fatal error writes its message to standard error, also after a hook that returns.
#include <sys/wait.h>
#include <unistd.h>
#include <fermata/fermata.hpp>

#include <pthread.h>
#include <cstdio>
#include <string>
#include <thread>

// True if `action` ends a child process with a signal, after it has printed `expected`.
static bool dies_with(void (*action)(), const std::string& expected) {
  int descriptors[2];
  if (pipe(descriptors) != 0) return false;
  if (fork() == 0) {
    dup2(descriptors[1], STDERR_FILENO);
    action();
    _exit(0);
  }
  close(descriptors[1]);
  std::string output;
  for (char byte = 0; read(descriptors[0], &byte, 1) == 1;) output += byte;
  int status = 0;
  wait(&status);
  std::printf("status %d: %s\n", status, output.c_str());
  return WIFSIGNALED(status) && output.find(expected) != std::string::npos;
}

static void call_empty_function() {
  fermata::run_blocking([] { fermata::Function<void()>()(); });
}

static void call_empty_function_with_hook() {
  fermata::set_fatal_hook([](const char*) { std::fputs("hook\n", stderr); });
  call_empty_function();
}

static void exit_thread_in_coroutine() {
  std::thread([] {
    fermata::run_blocking([] {
      fermata::yield();
      pthread_exit(nullptr);
    });
  }).join();
}

int main() {
  const std::string message = "fermata: fatal error: an empty Function was called\n";
  if (!dies_with(call_empty_function, message)) return 1;
  if (!dies_with(call_empty_function_with_hook, "hook\n" + message)) return 2;
  return dies_with(exit_thread_in_coroutine, "pthread_exit ended a thread") ? 0 : 3;
}
