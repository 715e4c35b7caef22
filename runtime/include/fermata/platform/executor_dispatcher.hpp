// A dispatcher on top of an executor of the user's: a GUI's main loop, say, or another pool.
#pragma once

#include <fermata/platform/posting_dispatcher.hpp>

#include <cstddef>
#include <type_traits>

namespace fermata {

namespace detail {

template <class Post, class IsCurrent>
class ExecutorState final : public PostingDispatcher {
 public:
  ExecutorState(Post&& post, IsCurrent&& is_current)
      : post_(std::move(post)), is_current_(std::move(is_current)) {}

  // The task has no coroutine to run. It records the executor's thread before a handler blocks it.
  void probe_thread() noexcept {
    if constexpr (std::is_null_pointer_v<IsCurrent>) post_task();
  }

  ThreadAccess get_thread_access() noexcept override {
    if (!DispatcherScope::is_at(*this)) {
      if constexpr (std::is_null_pointer_v<IsCurrent>) {
        return ThreadAccess::unknown;
      } else if (!is_current_()) {
        return ThreadAccess::none;
      }
    }
    const bool is_multithreaded = ThreadHistory(*this).is_multithreaded();
    return is_multithreaded ? ThreadAccess::shared : ThreadAccess::exclusive;
  }

  bool help() noexcept override {
    const ThreadAccess access = get_thread_access();
    const bool may_run = access == ThreadAccess::unknown ? ThreadHistory(*this).is_only_thread()
                                                         : access != ThreadAccess::none;
    return may_run && run_next();
  }

 private:
  void post_task() noexcept override {
    post_([self = Counted<ExecutorState>(this)] { self->run_task(); });
  }

  Post post_;
  IsCurrent is_current_;
};

}  // namespace detail

// Calls `post(task)` for each resume, from any thread. The task is a small, copyable plain
// callable, which the executor must call once, and not from inside `post`. If `post` throws, the
// program terminates.
//
// `is_current()` tells whether the executor is running the caller. Without it, that is inferred
// from the threads that have run tasks, and the constructor posts the first.
template <class Post, class IsCurrent = std::nullptr_t>
class ExecutorDispatcher final
    : public detail::PostingDispatcherHandle<detail::ExecutorState<Post, IsCurrent>> {
 public:
  explicit ExecutorDispatcher(Post post, IsCurrent is_current = nullptr)
      : ExecutorDispatcher::PostingDispatcherHandle(
            new detail::ExecutorState<Post, IsCurrent>(std::move(post), std::move(is_current))) {
    this->get_state().probe_thread();
  }
};

}  // namespace fermata
