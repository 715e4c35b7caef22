// A call of suspend_cancellable_coroutine, from its block to its end.
//
// Resumers compete on the Handshake, as for any Continuation, and a canceller joins them there.
// A cancelling thread that loses the race still holds a pointer to this object. The coroutine
// resumes only after that thread has returned from `takes_over()`.
#pragma once

#include <fermata/structured/job_state.hpp>

#include <memory>

namespace fermata::detail {

// One plain callable, in place if it is small.
class CancelHandler {
 public:
  CancelHandler() noexcept {}  // NOLINT(modernize-use-equals-default): must not zero the bytes
  CancelHandler(const CancelHandler&) = delete;
  CancelHandler& operator=(const CancelHandler&) = delete;
  ~CancelHandler() { use(false); }

  // Gives something that `set` can take without allocating or throwing.
  template <class F>
  static auto compact(F function) {
    if constexpr (sizeof(F) <= capacity && alignof(F) <= abi::word_size &&
                  std::is_nothrow_move_constructible_v<F>) {
      return function;
    } else {
      return [boxed = std::make_unique<F>(std::move(function))] { (*boxed)(); };
    }
  }

  template <class F>
  void set(F& function) noexcept {
    if (use_ != nullptr) abi::fatal("on_cancel was called twice for one continuation");
    ::new (static_cast<void*>(bytes_)) F(std::move(function));
    use_ = [](void* bytes, bool calls) noexcept {
      F& stored = *std::launder(static_cast<F*>(bytes));
      if (calls) stored();
      stored.~F();
    };
  }

  void call() noexcept { use(true); }

 private:
  static constexpr std::size_t capacity = 4 * abi::word_size;

  void use(bool calls) noexcept {
    if (use_ != nullptr) std::exchange(use_, nullptr)(bytes_, calls);
  }

  void (*use_)(void*, bool calls) noexcept = nullptr;
  alignas(abi::word_size) unsigned char bytes_[capacity];
};

class CancellableCall final : public Wait {
 public:
  Handshake::Generation issue(Coroutine& coroutine) noexcept {
    return generation_ = coroutine.handshake().issue_first();
  }

  // `call` is gone unless the generation is still current.
  template <class F>
  static void set_handler(CancellableCall* call, Coroutine& coroutine,
                          Handshake::Generation generation, F handler) {
    SpinLock* const lock = find_handler_lock(coroutine);
    if (lock == nullptr) return;
    {
      const SpinLockGuard locked(*lock);
      if (coroutine.handshake().is_current(generation)) return call->handler_.set(handler);
      const JobState* const job = JobState::of(coroutine);
      const bool was_cancelled = job != nullptr && job->has_cancelled_continuation();
      if (!was_cancelled && !coroutine.handshake().may_be_withdrawn(generation)) return;
    }
    handler();
  }

  // Cancellation takes effect from here on, so a handler never runs while the block does.
  void block_returned(Coroutine& coroutine) noexcept {
    if (coroutine.wait_state().begin(*this)) return;
    {
      const SpinLockGuard locked(static_cast<JobState&>(coroutine).lock());
      if (!takes_over(coroutine)) return;
    }
    cancel(coroutine);
  }

  bool takes_over(Coroutine& coroutine) noexcept override {
    if (coroutine.handshake().claim_from_copies(generation_)) {
      static_cast<JobState&>(coroutine).note_cancelled_continuation();
      return true;
    }
    coroutine.wait_state().forget_cancelled_wait();
    return one_has_arrived_.exchange(true);
  }

  void cancel(Coroutine& coroutine) noexcept override {
    handler_.call();
    one_has_arrived_.store(true);
    Wait::cancel(coroutine);
  }

  // Competes as a resumer does.
  bool try_interrupt(Coroutine& coroutine) noexcept override {
    {
      const SpinLockGuard locked(*find_handler_lock(coroutine));
      if (!coroutine.handshake().withdraw_parked()) return false;
    }
    handler_.call();
    coroutine.error = cancellation();
    coroutine.go_on(Route::dispatcher);
    return true;
  }

  bool resumed(Coroutine& coroutine, abi::Call /*caller*/) noexcept {
    WaitState& wait_state = coroutine.wait_state();
    if (!wait_state.claim(*this) && !one_has_arrived_.exchange(true)) return false;
    // A resume that was ignored, and then dropped the last copy, is no broken promise.
    if (wait_state.is_cancelled() && coroutine.handshake().is_current(generation_)) {
      handler_.call();
      coroutine.error = cancellation();
    }
    destroy(coroutine);
    return true;
  }

  void destroy(Coroutine& coroutine) noexcept {
    if (SpinLock* const lock = find_handler_lock(coroutine)) {
      const SpinLockGuard wait_for_set_handler(*lock);
    }
    this->~CancellableCall();
  }

  [[nodiscard]] const char* description() const noexcept override {
    return "suspend_cancellable_coroutine";
  }

 private:
  // Null if the coroutine can be neither cancelled nor interrupted.
  static SpinLock* find_handler_lock(Coroutine& coroutine) noexcept {
    if (JobState* const job = JobState::of(coroutine)) return &job->lock();
    constexpr abi::SharedVariable<SpinLock, abi::ProcessSlot::cancel_handler_lock> shared{};
    return coroutine.wait_state().peek_flags() != 0 ? &*shared : nullptr;
  }

  Handshake::Generation generation_ = Handshake::no_generation;
  CancelHandler handler_;
  Atomic<bool> one_has_arrived_{false};  // of the coroutine and its canceller
};

}  // namespace fermata::detail
