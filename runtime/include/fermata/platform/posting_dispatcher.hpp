// The shared state of a dispatcher that posts to a foreign executor.
//
// Coroutines wait in a queue here, where a blocked thread can reach them. The executor gets one
// interchangeable task for each, which holds a reference to this state.
#pragma once

#include <fermata/base/counted.hpp>
#include <fermata/platform/process_exit.hpp>
#include <fermata/platform/scope_queue.hpp>
#include <fermata/structured/run_queue.hpp>

namespace fermata::detail {

class PostingDispatcher : public SharedObject, public Dispatcher {
 public:
  void dispatch(Runnable& runnable) noexcept final {
    const Counted<PostingDispatcher> self(this);
    {
      const SpinLockGuard locked(lock_);
      queue_.push(runnable);
      posting_count_.fetch_add(1);
    }
    const bool posts = !is_shut_down();
    if (posts) post_task();
    posting_count_.fetch_sub(1);
    if (!posts) run_without_executor();
  }

  bool try_run_inline(Runnable& runnable) noexcept final {
    const Counted<PostingDispatcher> self(this);
    const DispatcherScope dispatcher_scope(*this);
    return run_if_any(&runnable);
  }

  // For the destructor of the dispatcher that owns this state. A coroutine may end before the call
  // that posted it returns, and the executor may be destroyed next.
  void close() noexcept {
    if (begin_exit_from_job()) return retain();
    is_closed_.store(true);
    while (!is_shut_down() && posting_count_.load() != 0) std::this_thread::yield();
  }

 protected:
  PostingDispatcher() = default;
  ~PostingDispatcher() override {
    while (Runnable* const runnable = queue_.pop()) ScopeQueue::discard_if_claimed(*runnable);
  }

  // Makes the executor call run_task().
  virtual void post_task() noexcept = 0;

  void run_task() noexcept {
    ThreadHistory(*this).record_current_thread();
    run_next();
  }

  // False if the queue is empty.
  bool run_next() noexcept {
    const DispatcherScope dispatcher_scope(*this);
    return run_first(queue_, lock_);
  }

  // For an executor that destroys its tasks. Coroutines then run on the thread that resumes them.
  void shut_down() noexcept {
    if (is_closed() || is_exiting_from_job()) return;
    is_shut_down_.store(true);
    run_without_executor();
  }

  [[nodiscard]] bool is_closed() const noexcept { return is_closed_.load(); }
  [[nodiscard]] bool is_shut_down() const noexcept { return is_shut_down_.load(); }

 private:
  // On one thread at a time, and without recursion.
  void run_without_executor() noexcept {
    const DispatcherScope dispatcher_scope(*this);
    std::unique_lock lock(lock_);
    if (std::exchange(has_fallback_thread_, true)) return;
    while (Runnable* const runnable = queue_.pop()) {
      lock.unlock();
      runnable->run();
      lock.lock();
    }
    has_fallback_thread_ = false;
  }

  Atomic<std::size_t> posting_count_{0};
  Atomic<bool> is_closed_{false};
  Atomic<bool> is_shut_down_{false};

  SpinLock lock_;  // guards what follows
  bool has_fallback_thread_ = false;
  RunQueue queue_;
};

// A dispatcher whose `State` derives from PostingDispatcher.
template <class State>
class PostingDispatcherHandle : public Dispatcher {
 public:
  void dispatch(Runnable& runnable) noexcept final { state_->dispatch(runnable); }
  bool help() noexcept final { return Counted<State>(state_)->help(); }
  ThreadAccess get_thread_access() noexcept final { return state_->get_thread_access(); }

  // For the runtime.
  bool try_run_inline(Runnable& runnable) noexcept final {
    return state_->try_run_inline(runnable);
  }
  bool poll_events(WaitKind kind, std::size_t job_count) noexcept final {
    return Counted<State>(state_)->poll_events(kind, job_count);
  }
  Atomic<std::size_t>& get_thread_history() noexcept final { return state_->get_thread_history(); }
  [[nodiscard]] State& get_state() const noexcept { return *state_; }

 protected:
  explicit PostingDispatcherHandle(State* state) noexcept : state_(state) {}
  ~PostingDispatcherHandle() { state_->close(); }

 private:
  Counted<State> state_;
};

}  // namespace fermata::detail
