// A scope that an object holds.
#pragma once

#include <fermata/platform/scope_drain.hpp>
#include <fermata/platform/thread_pool.hpp>

#include <memory>

namespace fermata {

// Makes an OwnedScope a supervisor: a child's failure does not cancel the others.
struct Supervised {
  explicit Supervised() = default;
};
inline constexpr Supervised supervised{};

namespace detail {

// A job with no parent, whose body waits until it is cancelled.
class OpenJob {
 protected:
  OpenJob(Context context, unsigned traits) {
    Environment environment = std::move(context).environment();
    if (environment.dispatcher == nullptr) environment.dispatcher = &dispatchers::cpu();
    JobState& job =
        JobAllocation<LaunchedJob<void>, Body>::make(Body(), std::move(environment), traits);
    job.set_inherited_state(&queue->state_without_deadline);
    root = Job(first_handle(job));
    job.run_job();
  }

  std::unique_ptr<ScopeQueue> queue = std::make_unique<ScopeQueue>();
  Job root;

 private:
  // Ends in place, so that a scope with no children needs nothing of its dispatcher.
  struct UntilCancelled final : Wait {
    void cancel(Coroutine& coroutine) noexcept override {
      coroutine.error = cancellation();
      coroutine.wake(Route::in_place);
    }
    [[nodiscard]] const char* description() const noexcept override { return "its owner"; }
  };

  struct Body {
    void operator()(Scope& scope) const;
    abi::Step<void> operator()(abi::Call call, Scope& /*scope*/) const {
      static UntilCancelled wait;
      WakeToken().begin(call, wait);
      return suspended_step<void>;
    }
  };
};

}  // namespace detail

// Plain code may launch in it, from any thread. Its jobs have no parent but the scope, so a failure
// goes to `await` or the context's ExceptionHandler, and cancels the scope unless it is supervised.
// With no dispatcher in the context, they run on dispatchers::cpu().
//
// Declare it after the members that its jobs use.
class OwnedScope : detail::OpenJob, public Scope {
 public:
  explicit OwnedScope(Context context = {})
      : OpenJob(std::move(context), detail::leaves_child_failures), Scope(*root.state()) {}
  OwnedScope(Context context, Supervised /*unused*/)
      : OpenJob(std::move(context), detail::supervisor_job), Scope(*root.state()) {}

  // Cancels the jobs, and blocks until they have ended. It runs those that need this thread.
  ~OwnedScope() {
    if (detail::ScopeDrain(*root.state(), *queue).cancel_and_run()) return;
    detail::keep_until_exit(queue.release());
  }

  // After this, the destructor does not block.
  FERMATA_SUSPEND_DECLARATION void cancel_and_join() const;

  [[nodiscard]] abi::Step<void> cancel_and_join_fermata(abi::Call call) const {
    return root.cancel_and_join_fermata(call);
  }
};

}  // namespace fermata
