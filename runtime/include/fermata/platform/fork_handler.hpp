// A forked child has only the forking thread, so objects that own threads reset themselves there.
#pragma once

#include <fermata/abi/process_state.hpp>
#include <fermata/base/cancelled.hpp>
#include <fermata/structured/list.hpp>

#include <mutex>
#include <new>

#if defined(__unix__) || defined(__APPLE__)
#include <pthread.h>
#endif

namespace fermata::detail {

class ForkHandler : public ListNode<ForkHandler> {
 protected:
  ~ForkHandler() = default;

  void register_for_fork() {
    Registry& registry = get_registry();
    const std::lock_guard lock(registry.mutex);
    registry.handlers.push(*this);
  }

  void unregister_for_fork() noexcept {
    Registry& registry = get_registry();
    const std::lock_guard lock(registry.mutex);
    registry.handlers.remove(*this);
  }

  // These may only lock, unlock and overwrite memory.
  virtual void prepare_fork() noexcept {}
  virtual void resume_in_parent() noexcept {}
  virtual void reset_in_child() noexcept = 0;

 private:
  struct Registry {
    void call_each(void (ForkHandler::*action)() noexcept) const noexcept {
      for (ForkHandler* each = handlers.first(); each != nullptr; each = handlers.after(*each)) {
        (each->*action)();
      }
    }

    std::mutex mutex;
    List<ForkHandler> handlers;
  };

  static Registry& get_registry() {
    constexpr abi::SharedSingleton<Registry, abi::ProcessSlot::fork_registry> shared{};
    return shared.get(create_registry);
  }

  static Registry& create_registry() {
    static auto* const registry = new Registry();
#if defined(__unix__) || defined(__APPLE__)
    static const int error = pthread_atfork(
        [] {
          cancellation();  // completes its initialization, which another thread may have begun
          registry->mutex.lock();
          registry->call_each(&ForkHandler::prepare_fork);
        },
        [] {
          registry->call_each(&ForkHandler::resume_in_parent);
          registry->mutex.unlock();
        },
        [] {
          registry->call_each(&ForkHandler::reset_in_child);
          registry->mutex.unlock();
        });
    if (error != 0) throw std::bad_alloc();
#endif
    return *registry;
  }
};

}  // namespace fermata::detail
