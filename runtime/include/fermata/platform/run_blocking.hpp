// The bridge from a plain thread to a job tree.
#pragma once

#include <fermata/abi/prologue.hpp>  // must be first

#include <fermata/platform/event_loop.hpp>
#include <fermata/platform/sibling_filter.hpp>
#include <fermata/platform/thread_history.hpp>
#include <fermata/structured/scope.hpp>

#include <optional>
#include <stdexcept>
#include <string>

namespace fermata {

// Thrown by a run_blocking that would be nested too deeply on its thread. Its body has not run.
class NestingLimitExceeded : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

namespace detail {

// While it exists, the job's completion calls `action()`, under the job's lock.
template <class Action>
class CompletionSignal final : CompletionListener {
 public:
  CompletionSignal(JobState& job, Action action) noexcept : job_(job), action_(action) {
    DeferredWakeList unused;
    job.notify_at_completion(*this, unused);
  }
  CompletionSignal(const CompletionSignal&) = delete;
  CompletionSignal& operator=(const CompletionSignal&) = delete;
  ~CompletionSignal() { job_.remove_listener(*this); }

 private:
  void job_completed(JobState& /*job*/, DeferredWakeList& /*wake_list*/) noexcept override {
    action_();
  }

  JobState& job_;
  Action action_;
};

inline constexpr unsigned max_blocking_depth = 500;

inline void check_blocking_depth() {
  if (BlockingScope::get_depth() < max_blocking_depth) return;
  throw NestingLimitExceeded("run_blocking exceeded its nesting limit of " +
                             std::to_string(max_blocking_depth) +
                             " calls on one thread; make its callers suspend functions");
}

// Null if the calling thread need not run `dispatcher`, since that has threads of its own.
inline Dispatcher* get_dispatcher_to_help(Dispatcher& dispatcher) noexcept {
  // A dispatcher with timers is a loop, whose thread may leave it.
  const bool is_loop = dispatcher.timers() != nullptr;
  return is_loop || infer_thread_access(dispatcher) != ThreadAccess::none ? &dispatcher : nullptr;
}

// Whether all jobs of the tree are on `loop`, and none waits for anything but a timer or children.
inline bool needs_only_timers(JobState& root, const EventLoop& loop) noexcept {
  bool result = true;
  const auto enter = [&](JobState& job) {
    const WaitKind kind = job.get_wait_kind();
    return result = result && job.environment().dispatcher == &loop &&
                    kind != WaitKind::other_job && kind != WaitKind::event;
  };
  root.walk(enter, [](JobState& /*job*/) {});
  return result;
}

// Runs `loop` on this thread until the job has completed.
inline void run_until_completed(EventLoop& loop, JobState& job) {
  CompletionSignal signal(job, [&loop] { loop.stop(); });
  // At the limit a sibling's run_blocking would throw, so that waits for a mere `delay` to end.
  std::optional<SiblingFilter> filter;
  if (BlockingScope::get_depth() + 1 == max_blocking_depth) filter.emplace(&loop);
  Dispatcher* const dispatcher = job.environment().dispatcher;
  const bool is_elsewhere = dispatcher != nullptr && dispatcher != &loop;
  loop.run_for(is_elsewhere ? get_dispatcher_to_help(*dispatcher) : nullptr, [&] {
    if (!filter) return true;
    const bool can_postpone = needs_only_timers(job, loop);
    filter->set_enabled(can_postpone);
    if (!can_postpone) filter->release_postponed();
    return true;
  });
  if (!job.is_completed()) {
    abi::fatal("the loop of run_blocking was stopped before its body had ended");
  }
}

// There are few, so they need not learn how much stack they use.
template <class T>
struct RootJob : AsyncJob<T> {
  static constexpr std::size_t first_capacity = 1024;
  using RootJob::AsyncJob::AsyncJob;
};

// A job with no parent, which has yet to be started. `Body` may be a reference.
template <class Body, class Argument, class T = BodyResult<Body>>
Deferred<T> make_root(Context&& context, Argument&& body) {
  return Deferred<T>(first_handle(JobAllocation<RootJob<T>, Body>::make(
      std::forward<Argument>(body), std::move(context).environment(), ordinary_job)));
}

// Queues one. The body must outlive it.
template <class Body>
auto start_root(Context context, Body& body) {
  auto root = detail::make_root<Body&>(std::move(context), body);
  root.state()->go_on(Route::dispatcher);
  return root;
}

}  // namespace detail

// Runs `body`, which takes a Scope& or nothing, on the context's dispatcher, or else on a new
// EventLoop on the calling thread. Once the body and all its children have ended, returns its value
// or throws the first failure.
//
// A thread that calls this in the middle of a coroutine goes on serving that coroutine's
// dispatcher, where no other thread can.
template <class Body, class T = detail::BodyResult<Body>>
T run_blocking(Context context, Body&& body) {
  detail::check_blocking_depth();
  EventLoop loop;
  const Deferred<T> root = detail::start_root(Context(loop) + std::move(context), body);
  detail::run_until_completed(loop, root.async_job());
  return root.async_job().template result<true>();
}

template <class Body, class T = detail::BodyResult<Body>>
T run_blocking(Body&& body) {
  return fermata::run_blocking(Context(), body);
}

}  // namespace fermata

#include <fermata/abi/epilogue.hpp>  // must be last
