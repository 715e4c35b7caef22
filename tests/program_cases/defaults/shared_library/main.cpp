#include <dlfcn.h>

#include "api.hpp"

static void ignore_fatal_error(const char* /*message*/) {}

int main(int /*argument_count*/, char** arguments) {
  void* const library = dlopen(arguments[1], RTLD_NOW);
  const Plugin& plugin = *static_cast<const Plugin*>(dlsym(library, "plugin"));

  if (plugin.get_request_id(RequestId(7)) != 7) return 1;
  if (plugin.get_request_id(Number<int>(7)) != -1) return 2;
  if (plugin.has_private_element(PrivateElement())) return 3;

  bool has_started = false;
  fermata::run_blocking([&](fermata::Scope& scope) {
    const fermata::Job job = scope.launch(fermata::Start::lazy, [] {});
    has_started = plugin.start_job(job);
    job.cancel();
    // This needs the plugin to see that its thread serves the loop.
    plugin.block_until_completed(scope.launch([] {}));
  });
  if (!has_started) return 4;

  int failure_count = 0;
  const fermata::ExceptionHandler handler(
      [&](const fermata::Context&, std::exception_ptr) { ++failure_count; });
  fermata::run_blocking(handler, [&] {
    fermata::supervisor_scope([&](fermata::Scope& scope) { plugin.launch_failing_job(scope); });
  });
  if (failure_count != 1) return 5;

  fermata::set_fatal_hook(ignore_fatal_error);
  if (plugin.set_fatal_hook(nullptr) != ignore_fatal_error) return 6;
  if (&fermata::dispatchers::unconfined() != &plugin.get_unconfined_dispatcher()) return 7;

  // The plugin creates the pool, which must then outlive dlclose.
  const fermata::Dispatcher* const pool = &plugin.get_cpu_dispatcher();
  if (pool != &fermata::dispatchers::cpu()) return 8;
  dlclose(library);
  return fermata::run_blocking(fermata::dispatchers::cpu(), [] { return 0; });
}
