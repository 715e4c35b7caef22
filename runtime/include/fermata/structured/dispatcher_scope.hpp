// Which dispatchers a thread is working for. If it blocks, they may have to be helped.
#pragma once

#include <fermata/abi/fatal.hpp>
#include <fermata/base/atomic.hpp>
#include <fermata/base/dispatcher.hpp>
#include <fermata/base/exit.hpp>

#include <cstddef>
#include <utility>

namespace fermata::detail {

// Lives on the native stack while the thread runs the dispatcher's work.
class DispatcherScope {
 public:
  // `blocked_threads` counts the dispatcher's threads that are in a BlockingScope.
  explicit DispatcherScope(Dispatcher& dispatcher,
                           Atomic<std::size_t>* blocked_threads = nullptr) noexcept
      : dispatcher_(dispatcher),
        blocked_threads_(blocked_threads),
        outer_(std::exchange(*innermost, this)) {
    watch_thread_exit();
  }
  DispatcherScope(const DispatcherScope&) = delete;
  DispatcherScope& operator=(const DispatcherScope&) = delete;
  ~DispatcherScope() { *innermost = outer_; }

  static bool is_any_active() noexcept { return *innermost != nullptr; }

  static bool is_at(const Dispatcher& dispatcher) noexcept {
    const DispatcherScope* dispatcher_scope = *innermost;
    while (dispatcher_scope != nullptr && &dispatcher_scope->dispatcher_ != &dispatcher)
      dispatcher_scope = dispatcher_scope->outer_;
    return dispatcher_scope != nullptr;
  }

 private:
  friend class BlockingScope;

  static constexpr abi::SharedVariable<DispatcherScope*, abi::ThreadSlot::dispatcher_scope>
      innermost{};

  Dispatcher& dispatcher_;
  Atomic<std::size_t>* blocked_threads_;
  DispatcherScope* outer_;
};

class JobState;

// Lets a blocked thread choose the order of the jobs that it runs.
class JobFilter {
 public:
  static constexpr abi::SharedVariable<JobFilter*, abi::ThreadSlot::job_filter> innermost{};

  // Called before a dispatcher runs `job` inside `blocked_job`. True if the filter has taken it.
  virtual bool try_postpone(JobState& job, const JobState& blocked_job) noexcept = 0;

  // Returns the postponed jobs to their dispatchers.
  virtual void release_postponed() noexcept = 0;

 protected:
  ~JobFilter() = default;
};

// Ready jobs that a blocked thread has kept from their dispatchers.
class ReservedWork {
 public:
  virtual bool try_run_one() noexcept = 0;

 protected:
  ~ReservedWork() = default;
};

// Lives on the native stack while the thread waits for coroutines, and so interrupts its
// dispatchers.
class BlockingScope {
 public:
  // `awaited` runs what the thread waits for, and may be null.
  explicit BlockingScope(Dispatcher* awaited, ReservedWork* reserved_work = nullptr) noexcept
      : awaited_(awaited),
        reserved_work_(reserved_work),
        interrupted_(*DispatcherScope::innermost),
        outer_(std::exchange(*innermost, this)),
        depth_(outer_ != nullptr ? outer_->depth_ + 1 : 1) {
    for_own_counts([](Atomic<std::size_t>& count) { count.fetch_add(1); });
    if (JobFilter* const filter = *JobFilter::innermost) filter->release_postponed();
  }
  BlockingScope(const BlockingScope&) = delete;
  BlockingScope& operator=(const BlockingScope&) = delete;
  ~BlockingScope() {
    for_own_counts([](Atomic<std::size_t>& count) { count.fetch_sub(1); });
    *innermost = outer_;
  }

  [[nodiscard]] bool may_have_to_help() const noexcept {
    return awaited_ != nullptr || interrupted_ != nullptr || outer_ != nullptr ||
           FERMATA_HAS_JAVASCRIPT_LOOP;
  }

#if FERMATA_HAS_JAVASCRIPT_LOOP
  // Null until it is used. Every blocking call interrupts it, since there is only one thread.
  static inline Dispatcher* host_loop = nullptr;

  // Whether `predicate(dispatcher)` is true for a dispatcher that `help` serves.
  template <class Predicate>
  bool helps_any(Predicate predicate) const noexcept {
    for (const DispatcherScope* dispatcher_scope = interrupted_; dispatcher_scope != nullptr;
         dispatcher_scope = dispatcher_scope->outer_) {
      if (predicate(dispatcher_scope->dispatcher_)) return true;
    }
    return (awaited_ != nullptr && predicate(*awaited_)) ||
           (host_loop != nullptr && predicate(*host_loop));
  }
#endif

  // How many blocking calls are nested on the calling thread.
  static unsigned get_depth() noexcept { return *innermost != nullptr ? (*innermost)->depth_ : 0; }

  // Runs that of the innermost blocking call. False if there was none.
  static bool run_reserved_work() noexcept {
    ReservedWork* const work = *innermost != nullptr ? (*innermost)->reserved_work_ : nullptr;
    if (work == nullptr || !work->try_run_one()) return false;
    while (work->try_run_one()) {
    }
    return true;
  }

  // True if any work was run.
  [[nodiscard]] bool run_other_work() const noexcept {
    bool helped = awaited_ != nullptr && awaited_->help();
    for (DispatcherScope* dispatcher_scope = interrupted_; dispatcher_scope != nullptr;
         dispatcher_scope = dispatcher_scope->outer_) {
      if (&dispatcher_scope->dispatcher_ != awaited_ && dispatcher_scope->dispatcher_.help())
        helped = true;
    }
    for (const BlockingScope* outer = outer_; outer != nullptr; outer = outer->outer_) {
      if (outer->reserved_work_ != nullptr && outer->reserved_work_->try_run_one()) helped = true;
    }
#if FERMATA_HAS_JAVASCRIPT_LOOP
    if (host_loop != nullptr && host_loop->help()) helped = true;
#endif
    return helped;
  }

 private:
  // An outer BlockingScope has counted the dispatcher scopes that began before it.
  template <class Action>
  void for_own_counts(Action action) const noexcept {
    const DispatcherScope* const end = outer_ != nullptr ? outer_->interrupted_ : nullptr;
    for (const DispatcherScope* dispatcher_scope = interrupted_; dispatcher_scope != end;
         dispatcher_scope = dispatcher_scope->outer_) {
      if (dispatcher_scope->blocked_threads_ != nullptr)
        action(*dispatcher_scope->blocked_threads_);
    }
  }

  static constexpr abi::SharedVariable<BlockingScope*, abi::ThreadSlot::blocking> innermost{};

  Dispatcher* awaited_;
  ReservedWork* reserved_work_;
  DispatcherScope* interrupted_;
  BlockingScope* outer_;
  unsigned depth_;
};

}  // namespace fermata::detail
