// The dispatcher that has no thread of its own.
#pragma once

#include <fermata/structured/dispatcher_scope.hpp>
#include <fermata/structured/run_queue.hpp>

namespace fermata {

namespace detail {

class Unconfined final : public Dispatcher {
 public:
  void dispatch(Runnable& runnable) noexcept override {
    if (*backlog != nullptr) return (*backlog)->push(runnable);
    RunQueue queue;
    const DispatcherScope dispatcher_scope(*this);
    *backlog = &queue;
    for (Runnable* next = &runnable; next != nullptr; next = queue.pop()) next->run();
    *backlog = nullptr;
  }

  bool help() noexcept override { return *backlog != nullptr && run_if_any((*backlog)->pop()); }
  ThreadAccess get_thread_access() noexcept override { return ThreadAccess::exclusive; }
  bool wants_parallel_work() noexcept override { return false; }

 private:
  static constexpr abi::SharedVariable<RunQueue*, abi::ThreadSlot::unconfined_backlog> backlog{};
};

}  // namespace detail

namespace dispatchers {

// Runs a coroutine on the thread that starts or resumes it. If that is in the middle of another
// unconfined coroutine, it waits until that suspends, so that the native stack does not grow.
inline Dispatcher& unconfined() noexcept {
  constexpr abi::SharedSingleton<Dispatcher, abi::ProcessSlot::unconfined_dispatcher> shared{};
  return shared.get([]() -> Dispatcher& {
    static detail::Unconfined dispatcher;
    return dispatcher;
  });
}

}  // namespace dispatchers

}  // namespace fermata
