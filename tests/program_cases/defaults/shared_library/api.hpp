#pragma once
#include <fermata/fermata.hpp>

template <class Tag>
struct Number : fermata::ContextElement {
  explicit Number(int initial) : value(initial) {}
  int value;
};
using RequestId = Number<void(unsigned long)>;

// Each module has its own type of this name.
namespace {
struct PrivateElement : fermata::ContextElement {};
}  // namespace

struct Plugin {
  int (*get_request_id)(const fermata::Context& context);
  bool (*has_private_element)(const fermata::Context& context);
  bool (*start_job)(const fermata::Job& job);
  void (*launch_failing_job)(fermata::Scope& scope);
  fermata::Dispatcher& (*get_unconfined_dispatcher)();
  fermata::Dispatcher& (*get_cpu_dispatcher)();
  fermata::FatalHook (*set_fatal_hook)(fermata::FatalHook hook);
  void (*block_until_completed)(const fermata::Job& job);
};
