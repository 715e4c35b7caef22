// An executable that does not use Fermata. Its plugins share the state of the first one.
#include <dlfcn.h>

struct Plugin {
  void (*others[6])();
  void* (*set_fatal_hook)(void* hook);
};

int main(int /*argument_count*/, char** arguments) {
  void* const first_library = dlopen(arguments[1], RTLD_NOW);
  const auto* first = static_cast<const Plugin*>(dlsym(first_library, "plugin"));
  const auto* second = static_cast<const Plugin*>(dlsym(dlopen(arguments[2], RTLD_NOW), "plugin"));
  int hook = 0;
  first->set_fatal_hook(&hook);
  if (second->set_fatal_hook(&hook) != &hook) return 1;
  dlclose(first_library);
  return second->set_fatal_hook(nullptr) == &hook ? 0 : 2;
}
