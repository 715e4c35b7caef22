// A job with a result.
#pragma once

#include <fermata/base/declaration.hpp>
#include <fermata/base/returned.hpp>
#include <fermata/base/unit.hpp>
#include <fermata/structured/copyable.hpp>
#include <fermata/structured/job.hpp>

namespace fermata {

// Thrown by an await of a value that has been moved out.
class AlreadyTaken : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override {
    return "the value of the Deferred has already been taken";
  }
};

namespace detail {

template <class Make, class T = std::invoke_result_t<Make&>>
OrUnit<T> or_unit(Make make) {
  if constexpr (std::is_void_v<T>) {
    make();
    return {};
  } else {
    return make();
  }
}

template <class T>
class AsyncJob : public Returning<T, JobState> {
 public:
  static constexpr bool keeps_value = true;
  static constexpr bool await_moves = !abi::in_register<T> && !IsCopyable<OrUnit<T>>::value;

  // For a completed job. Throws if it did not succeed.
  template <bool Moves>
  T result() {
    if (FERMATA_UNLIKELY(!this->holds_value())) throw_instead();
    if constexpr (Moves && !abi::in_register<T>) {
      if (!this->claim_value()) throw AlreadyTaken();
      struct ValueClaim {
        AsyncJob& job;
        bool is_moved;
        ~ValueClaim() { is_moved ? job.destroy_value() : job.release_value_claim(); }
      } claim{*this, true};
      try {
        return this->move_value();
      } catch (...) {
        claim.is_moved = false;
        throw;
      }
    } else {
      return this->copy_value();
    }
  }

 protected:
  using AsyncJob::Returning::Returning;

  ~AsyncJob() {
    if (this->holds_value()) this->destroy_value();
    if (this->has_unhandled_failure()) {
      report_unhandled_failure({this->environment(), nullptr}, this->exception(),
                               this->is_failure_superseded());
    }
  }

  Coroutine* finished(bool succeeded) noexcept {
    this->complete(succeeded ? JobState::Phase::has_value : JobState::Phase::has_no_value);
    return nullptr;
  }

 private:
  [[noreturn]] FERMATA_COLD void throw_instead() {
    if (this->succeeded()) throw AlreadyTaken();
    const SpinLockGuard locked(this->lock());
    this->take_failure();
    abi::rethrow_exception(this->exception());
  }
};

template <class T, bool Moves>
class AwaitWait final : public JoinWait {
 public:
  using JoinWait::JoinWait;

  [[nodiscard]] const char* description() const noexcept override { return "Deferred::await"; }

 private:
  // The job's failure is most likely what has cancelled the caller.
  const std::exception_ptr& interruption(JobState& job) noexcept override {
    if (!job.take_failure()) job.supersede_failure();
    return job.exception();
  }

  void job_completed(JobState& job, DeferredWakeList& wake_list) noexcept override {
    Coroutine* const waiter = claim(wake_list);
    if (waiter == nullptr) return;
    if (job.succeeded()) {
      waiter->set_value<T>(
          [&]() -> T { return static_cast<AsyncJob<T>&>(job).template result<Moves>(); });
    } else {
      waiter->error = interruption(job);
    }
  }
};

}  // namespace detail

template <class T>
class Deferred : public Job {
 public:
  Deferred() = default;

  // For the runtime.
  explicit Deferred(detail::Counted<detail::JobState> job) noexcept : Job(std::move(job)) {}
  [[nodiscard]] detail::AsyncJob<T>& async_job() const noexcept {
    if (state() == nullptr) abi::fatal("an empty Deferred was awaited");
    return static_cast<detail::AsyncJob<T>&>(*state());
  }
  [[nodiscard]] T completed_result() const {
    return async_job().template result<detail::AsyncJob<T>::await_moves>();
  }

  // Joins the job, and gives a copy of its value or throws its failure, or Cancelled. A value that
  // cannot be copied is taken. A result that is there already is given even to a cancelled caller.
  FERMATA_SUSPEND_MEMBER_TEMPLATE T await() const {
    detail::require_lowering();
    return abi::never<T>();
  }

  [[nodiscard]] abi::Step<T> await_fermata(abi::Call call) const {
    return wait_for_result<detail::AsyncJob<T>::await_moves>(call);
  }

  // The same, but moves the value out. Later calls throw AlreadyTaken, unless it is a scalar.
  FERMATA_SUSPEND_MEMBER_TEMPLATE T take() const {
    detail::require_lowering();
    return abi::never<T>();
  }

  [[nodiscard]] abi::Step<T> take_fermata(abi::Call call) const {
    return wait_for_result<true>(call);
  }

 private:
  template <bool Moves>
  [[nodiscard]] FERMATA_INLINE abi::Step<T> wait_for_result(abi::Call call) const {
    detail::AsyncJob<T>& job = async_job();
    if (detail::JoinWait::begin<detail::AwaitWait<T, Moves>>(call, job)) {
      return detail::suspended_step<T>;
    }
    return abi::complete(call, [&]() -> T { return job.template result<Moves>(); });
  }
};

}  // namespace fermata
