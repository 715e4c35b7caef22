// What decides where and when a coroutine runs.
#pragma once

#include <fermata/base/atomic.hpp>

#include <cstddef>

namespace fermata {

namespace detail {
class Coroutine;
class Poller;
class Timers;

// What ends a job's wait.
enum class WaitKind : unsigned char {
  none,       // the job is running or ready
  children,   // its own descendants
  timer,      // a `delay`
  other_job,  // a channel, a lock or a job
  event,      // a callback or an I/O operation
};
}  // namespace detail

// Whether the calling thread may run a dispatcher's coroutines.
enum class ThreadAccess : unsigned char {
  unknown,    // it is inferred from the threads that have run them
  none,       // only other threads may
  exclusive,  // it may, and no other thread does
  shared,     // it may, and other threads may too
  poll_only,  // for the runtime: it may only call `poll_events`
};

// A coroutine that is ready to go on.
class Runnable {
 public:
  Runnable(const Runnable&) = delete;
  Runnable& operator=(const Runnable&) = delete;

  // Runs until the next suspension or the end. The object may be gone when this returns.
  void run() noexcept { run_(*this); }

  // For the runtime.
  [[nodiscard]] bool has_run_function(void (*function)(Runnable&) noexcept) const noexcept {
    return run_ == function;
  }

  // Belongs to whoever holds the runnable, so that queueing it allocates nothing.
  Runnable* next_queued = nullptr;

 protected:
  using Run = void (*)(Runnable&) noexcept;
  explicit Runnable(Run function) noexcept : run_(function) {}
  ~Runnable() = default;

 private:
  Run run_;
};

// Contexts refer to a dispatcher without owning it: it must outlive the coroutines that use it.
class Dispatcher {
 public:
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;

  // Has `runnable.run()` called exactly once, after everything that came before this call.
  // Any thread may call it.
  virtual void dispatch(Runnable& runnable) noexcept = 0;

  // For the runtime: what serves `delay`, if the dispatcher keeps time itself.
  virtual detail::Timers* timers() noexcept { return nullptr; }

  // For the runtime: the ManualLoop that this is, if any.
  virtual detail::Poller* poller() noexcept { return nullptr; }

  // Called by a thread that is blocked. Runs some queued work if this thread may, and no other
  // thread will. True if it ran any.
  virtual bool help() noexcept { return false; }

  // A hint for code that could split its work: whether another thread might take some now.
  virtual bool wants_parallel_work() noexcept { return true; }

  // Whether it runs one runnable at a time.
  [[nodiscard]] virtual bool is_serial() const noexcept { return false; }

#if FERMATA_HAS_EXCEPTIONS
  // Asked by a thread that is blocked in ~OwnedScope. It must not block or dispatch.
  virtual ThreadAccess get_thread_access() noexcept { return ThreadAccess::unknown; }

  // The rest is for the runtime, on a thread that has access.

  // Runs `runnable` ahead of the queue. False if another thread has taken the access meanwhile.
  virtual bool try_run_inline(Runnable& runnable) noexcept {
    runnable.run();
    return true;
  }

  // Processes the timers or I/O that `job_count` waits of that kind need, but runs no queued
  // coroutine. True if any was processed.
  virtual bool poll_events(detail::WaitKind /*kind*/, std::size_t /*job_count*/) noexcept {
    return false;
  }

  // Whether a ManualLoop's timeout or a StaticStack's cancel is waiting to end the coroutine.
  [[nodiscard]] virtual bool is_interrupt_due(
      const detail::Coroutine& /*coroutine*/) const noexcept {
    return false;
  }

  // See ThreadHistory.
  virtual detail::Atomic<std::size_t>& get_thread_history() noexcept { return thread_history_; }
#endif

 protected:
  Dispatcher() = default;
  ~Dispatcher() = default;

#if FERMATA_HAS_EXCEPTIONS
 private:
  detail::Atomic<std::size_t> thread_history_{0};
#endif
};

}  // namespace fermata
