// The handle to a job.
#pragma once

#include <fermata/abi/enter.hpp>
#include <fermata/base/counted.hpp>
#include <fermata/structured/job_state.hpp>

namespace fermata {

namespace detail {

// A wait for one job to complete.
class JoinWait : public CompletionListener, public Wait {
 public:
  explicit JoinWait(JobState& job) noexcept : job_(job) {}

  // False if the job has completed, and the caller must not suspend.
  template <class Self>
  FERMATA_INLINE static bool begin(abi::Call call, JobState& job) {
    return !job.is_completed() && enlist<Self>(call, job);
  }

  void cancel(Coroutine& coroutine) noexcept override {
    {
      const SpinLockGuard locked(job_.lock());
      coroutine.error = interruption(job_);
    }
    if (!job_.remove_listener(*this)) job_.release();
    coroutine.wake(Route::dispatcher);
  }

  [[nodiscard]] const char* description() const noexcept override { return "Job::join"; }

 protected:
  ~JoinWait() = default;

  // For `job_completed`. Gives the waiting coroutine, or null if it has been cancelled. Its handle
  // may have been assigned to, so the canceller gets a reference of its own.
  FERMATA_INLINE Coroutine* claim(DeferredWakeList& wake_list) noexcept {
    if (wake_token_.claim(wake_list)) return &wake_token_.coroutine();
    job_.retain();
    return nullptr;
  }

  // What a cancelled call throws. Called under the job's lock.
  virtual const std::exception_ptr& interruption(JobState& /*job*/) noexcept {
    return cancellation();
  }

 private:
  template <class Self>
  FERMATA_NOINLINE static bool enlist(abi::Call call, JobState& job) {
    job.start();
    JoinWait& wait = construct_above_leaf<Self>(call, job);
    const SpinLockGuard locked(job.lock());
    if (job.is_completed()) return false;
    if (!wait.wake_token_.begin(call, wait)) abi::rethrow_exception(wait.interruption(job));
    job.add_listener(wait);
    *yield_reason = YieldReason::joins;
    return true;
  }

  JobState& job_;
  WakeToken wake_token_;
};

struct PlainJoinWait final : JoinWait {
  using JoinWait::JoinWait;

  void job_completed(JobState& /*job*/, DeferredWakeList& wake_list) noexcept override {
    claim(wake_list);
  }
};

// Calls `callback(exception)`, inline, once the job has completed.
template <class Callback>
class CompletionWatch final : CompletionListener, Wait {
 public:
  CompletionWatch(JobState& job, Callback callback) : job_(&job), callback_(std::move(callback)) {}

  void operator()();
  abi::Step<void> operator()(abi::Call call) {
    return abi::enter<void>(call, [this](abi::Frame<0>& frame) {
      if (frame.label == 0 && waits({frame, 1})) return frame.suspend(1);
      callback_(job_->succeeded() ? std::exception_ptr() : job_->exception());
      return abi::finished;
    });
  }

 private:
  bool waits(abi::Call call) noexcept {
    const SpinLockGuard locked(job_->lock());
    if (job_->is_completed()) return false;
    wake_token_.begin(call, *this);
    job_->add_listener(*this);
    return true;
  }

  void job_completed(JobState& /*job*/, DeferredWakeList& wake_list) noexcept override {
    wake_token_.claim(wake_list);
  }
  [[nodiscard]] const char* description() const noexcept override { return "Job::on_completion"; }

  Counted<JobState> job_;
  Callback callback_;
  WakeToken wake_token_;
};

}  // namespace detail

// Copyable, and usable from any thread. Dropping it affects only a lazy job that nothing can
// start any more, which is cancelled. An empty handle, made by default or moved from, stands for a
// job that has completed.
class Job {
 public:
  Job() = default;
  Job(const Job&) = default;
  Job(Job&&) = default;
  Job& operator=(Job other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  FERMATA_INLINE ~Job() {
    if (state_) state_.detach()->release_handle();
  }

  // For the runtime.
  explicit Job(detail::Counted<detail::JobState> state) noexcept : state_(std::move(state)) {}
  explicit Job(detail::CoroutineMemory* job) noexcept
      : state_(static_cast<detail::JobState*>(job)) {}
  [[nodiscard]] detail::JobState* state() const noexcept { return state_.get(); }

  explicit operator bool() const noexcept { return static_cast<bool>(state_); }
  friend bool operator==(const Job& left, const Job& right) noexcept {
    return left.state() == right.state();
  }
  friend bool operator!=(const Job& left, const Job& right) noexcept { return !(left == right); }

  // Started, and neither cancelled nor completed.
  [[nodiscard]] bool is_active() const noexcept { return state_ && state_->is_active(); }

  // Cancelled or failed. It may still be unwinding.
  [[nodiscard]] bool is_cancelled() const noexcept { return state_ && state_->poll_cancelled(); }

  // The body and all children have ended, in any way, and the body has been destroyed.
  [[nodiscard]] bool is_completed() const noexcept { return !state_ || state_->is_completed(); }

  // Queues a job that was launched with Start::lazy. False if there was no need.
  bool start() const noexcept {  // NOLINT(modernize-use-nodiscard)
    return state_ && state_->start();
  }

  // Cancels the job and all below it, and returns without waiting. Does nothing once it completed.
  void cancel() const noexcept {
    if (state_) state_->cancel();
  }

  // The same, but the job itself stays active.
  void cancel_children() const noexcept {
    if (state_) state_->cancel_children();
  }

  // Calls the plain `callback(std::exception_ptr)` on the thread that completes the job, or at once
  // if that has happened. It gets null, a Cancelled or the failure, and must not throw.
  template <class Callback>
  void on_completion(Callback callback) const {
    if (!state_) return callback(std::exception_ptr());
    fermata::start_coroutine(detail::CompletionWatch<Callback>(*state_, std::move(callback)),
                             [](const Result<void>& result) { result.value(); });
  }

  // Starts the job if it is lazy, and waits until it has completed. Cancellable. The job's failure
  // goes to its parent, not to this caller.
  FERMATA_SUSPEND_DECLARATION void join() const;

  [[nodiscard]] abi::Step<void> join_fermata(abi::Call call) const {
    detail::active_coroutine(call);
    const bool waits = state_ && detail::JoinWait::begin<detail::PlainJoinWait>(call, *state_);
    return waits ? detail::suspended_step<void> : abi::Step<void>{};
  }

  FERMATA_SUSPEND_DECLARATION void cancel_and_join() const;

  [[nodiscard]] abi::Step<void> cancel_and_join_fermata(abi::Call call) const {
    const Job kept = *this;  // cancelling may run code that assigns to this handle
    kept.cancel();
    return kept.join_fermata(call);
  }

 private:
  detail::Counted<detail::JobState> state_;
};

}  // namespace fermata
