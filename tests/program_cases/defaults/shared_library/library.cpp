#include <stdexcept>

#include "api.hpp"

extern "C" __attribute__((visibility("default"))) const Plugin plugin;

const Plugin plugin{
    [](const fermata::Context& context) {
      const RequestId* id = context.get<RequestId>();
      return id != nullptr ? id->value : -1;
    },
    [](const fermata::Context& context) { return context.get<PrivateElement>() != nullptr; },
    [](const fermata::Job& job) { return job.start(); },
    [](fermata::Scope& scope) { scope.launch([] { throw std::runtime_error("job failure"); }); },
    fermata::dispatchers::unconfined,
    fermata::dispatchers::cpu,
    fermata::set_fatal_hook,
    [](const fermata::Job& job) { fermata::run_blocking([&job] { job.join(); }); },
};
