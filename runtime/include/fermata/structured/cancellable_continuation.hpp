// Wrapping a callback in a call that can be cancelled.
#pragma once

#include <fermata/base/declaration.hpp>
#include <fermata/structured/cancellable_call.hpp>
#include <fermata/structured/wait_frame.hpp>

namespace fermata {

// As Continuation<T>, but a resume is ignored once the job is cancelled, and leaves its value
// alone.
template <class T>
class CancellableContinuation
    : public detail::Resumable<T, CancellableContinuation<T>, detail::Route::dispatcher> {
  using Base = detail::Resumable<T, CancellableContinuation, detail::Route::dispatcher>;

 public:
  // An empty handle, like one that was moved from.
  CancellableContinuation() noexcept {}  // NOLINT(modernize-use-equals-default): as Continuation's

  // For the runtime.
  CancellableContinuation(detail::Coroutine& coroutine, detail::CancellableCall& call) noexcept
      : handle_(coroutine, call.issue(coroutine)), call_(&call) {}

  explicit operator bool() const noexcept { return static_cast<bool>(handle_); }
  [[nodiscard]] Context context() const noexcept { return handle_.context(); }

  // Whether a resume could still win.
  [[nodiscard]] bool is_active() const noexcept {
    if (!*this) return false;
    detail::JobState* const job = detail::JobState::of(*handle_.coroutine_);
    return (job == nullptr || !job->poll_cancelled()) &&
           handle_.coroutine_->handshake().is_current(handle_.generation_);
  }

  // True if the call ends with this. False if it was cancelled or resumed before.
  template <class U = T, std::enable_if_t<std::is_void_v<U>, int> = 0>
  bool try_resume() const noexcept {  // NOLINT(modernize-use-nodiscard)
    return Base::give(try_claim(), [] {});
  }
  bool try_resume(typename Base::Moved&& value) const noexcept {
    return Base::give(try_claim(),
                      [&]() -> decltype(value) { return static_cast<decltype(value)>(value); });
  }
  bool try_resume(const typename Base::Copied& value) const noexcept {
    return Base::give(try_claim(), [&]() -> decltype(value) { return value; });
  }
  bool try_resume_with_exception(std::exception_ptr exception) const noexcept {
    detail::require_exception(exception);
    return Base::fail(try_claim(), std::move(exception));
  }

  // Has the plain `handler()` called if cancellation ends the call: on the cancelling thread, and
  // before the coroutine unwinds. Calls it at once if that has happened. At most one handler may be
  // set, and it must not throw.
  template <class Handler>
  void on_cancel(Handler handler) const {
    if (!*this) return;
    detail::CancellableCall::set_handler(call_, *handle_.coroutine_, handle_.generation_,
                                         detail::CancelHandler::compact(std::move(handler)));
  }

 private:
  friend Base;

  [[nodiscard]] bool is_cancelled() const noexcept {
    return *this && handle_.coroutine_->wait_state().is_cancelled();
  }

  [[nodiscard]] detail::Coroutine* try_claim() const noexcept {
    detail::Coroutine* const coroutine = handle_.coroutine_;
    const bool won = *this && !is_cancelled() && coroutine->handshake().claim(handle_.generation_);
    return won ? coroutine : nullptr;
  }

  [[nodiscard]] detail::Coroutine* claim() const {
    detail::Coroutine* const coroutine = try_claim();
    if (coroutine != nullptr || is_cancelled()) return coroutine;
    if (!*this || !handle_.coroutine_->handshake().may_be_withdrawn(handle_.generation_)) {
      detail::raise<AlreadyResumed>();
    }
    return nullptr;
  }

  Continuation<T> handle_;
  detail::CancellableCall* call_ = nullptr;
};

// As suspend_coroutine, with a CancellableContinuation<T>. The call ends with a resume or with
// Cancelled, whichever is first. If the caller is cancelled already, the block is not called.
template <class T, class Block>
FERMATA_SUSPEND_TEMPLATE T suspend_cancellable_coroutine(Block&& /*block*/) {
  detail::declare_call<Block, CancellableContinuation<T>>();
  return abi::never<T>();
}

template <class T, class Block>
abi::Step<T> suspend_cancellable_coroutine_fermata(abi::Call call, Block&& block) {
  detail::active_coroutine(call);
  const detail::WaitFrame<detail::CancellableCall> frame(call);
  detail::Coroutine& coroutine = detail::Coroutine::suspending_at(frame.callee());
  try {
    detail::BlockGuard<T> guard(frame.callee());
    std::forward<Block>(block)(CancellableContinuation<T>(coroutine, frame.state()));
    guard.block_returned();
  } catch (...) {
    frame.state().destroy(coroutine);
    throw;
  }
  if (coroutine.handshake().is_resumed()) {
    frame.state().destroy(coroutine);
    return detail::take_early_result<T>(coroutine);
  }
  frame.state().block_returned(coroutine);
  return detail::suspended_step<T>;
}

}  // namespace fermata
