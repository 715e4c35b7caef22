// Expected: a plain handler of an executor can destroy an OwnedScope whose jobs run there.
#include <sys/wait.h>
#include <unistd.h>
#include <fermata/asio.hpp>

#include <cstdio>
#include <memory>

void destroy_scope_in_handler(asio::io_context& context, fermata::Dispatcher& dispatcher) {
  auto scope = std::make_unique<fermata::OwnedScope>(dispatcher);
  scope->launch([] { fermata::await_cancellation(); });
  asio::post(context, [&scope] { scope.reset(); });  // for example, a handler that closes a window
  context.run();
}

int main() {
  int failure_count = 0;
  for (const bool uses_asio_dispatcher : {false, true}) {
    if (fork() == 0) {
      alarm(3);
      asio::io_context context;
      fermata::AsioDispatcher asio_dispatcher(context);
      fermata::ExecutorDispatcher executor([&context](auto task) { asio::post(context, task); });
      if (uses_asio_dispatcher) {
        destroy_scope_in_handler(context, asio_dispatcher);
      } else {
        destroy_scope_in_handler(context, executor);
      }
      _exit(0);
    }
    int status = 0;
    wait(&status);
    std::fprintf(stderr, "uses_asio_dispatcher=%d wait status=%d\n", uses_asio_dispatcher, status);
    if (status != 0) ++failure_count;
  }
  return failure_count;
}
