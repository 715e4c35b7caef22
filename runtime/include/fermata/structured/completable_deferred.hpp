// A Deferred with no body, which other code completes.
#pragma once

#include <fermata/structured/cancellable_continuation.hpp>
#include <fermata/structured/scope.hpp>

namespace fermata {

// Copyable, and usable from any thread. It has no parent. If every CompletableDeferred is dropped
// first, the Deferreds that remain fail with BrokenContinuation.
template <class T>
class CompletableDeferred : public Deferred<T> {
 public:
  CompletableDeferred() {
    detail::JobState& job = detail::JobAllocation<detail::AsyncJob<T>, Body>::make(
        Body{&completer_}, detail::Environment(), detail::ordinary_job);
    static_cast<Deferred<T>&>(*this) = Deferred<T>(detail::first_handle(job));
    job.mark_failure_handled();
    job.run();
    if (job.is_completed()) abi::rethrow_exception(job.exception());
  }

  // These are false, and leave the value alone, if it was completed or cancelled before.
  template <class... Value>
  bool complete(Value&&... value) const {
    return completer_.try_resume(std::forward<Value>(value)...);
  }
  bool complete_with_exception(std::exception_ptr exception) const noexcept {
    return completer_.try_resume_with_exception(std::move(exception));
  }

 private:
  struct Body {
    CancellableContinuation<T>* completer;

    T operator()() const;
    abi::Step<T> operator()(abi::Call call) const {
      return fermata::suspend_cancellable_coroutine_fermata<T>(
          call, [this](CancellableContinuation<T> handle) { *completer = std::move(handle); });
    }
  };

  CancellableContinuation<T> completer_;
};

}  // namespace fermata
