// The one way to wait, wake and cancel.
//
//   to wait    under the primitive's lock, begin a Wait and queue a Waiter; then suspend
//   to wake    under that lock, claim a Waiter and give its coroutine the result
//   to cancel  win the coroutine's WaitState; its Wait then takes the Waiter out of the queue
//
// A claim and a cancellation exclude each other, so a result is never given to a cancelled call.
// Either winner puts the coroutine into a DeferredWakeList, which continues it once no lock is
// held. Waits and Waiters lie on the coroutine's own stack.
#pragma once

#include <fermata/base/block.hpp>
#include <fermata/base/wait.hpp>
#include <fermata/structured/list.hpp>
#include <fermata/structured/spin_lock.hpp>

namespace fermata::detail {

// Declare it before the lock guard.
class DeferredWakeList {
 public:
  DeferredWakeList() = default;
  DeferredWakeList(const DeferredWakeList&) = delete;
  DeferredWakeList& operator=(const DeferredWakeList&) = delete;
  FERMATA_INLINE ~DeferredWakeList() {
    if (last_ == nullptr) return;
    if (FERMATA_UNLIKELY(last_->next_queued != last_ || last_->wait_state().wait() != nullptr)) {
      wake_all(*last_);
    } else {
      last_->wake(Route::dispatcher);
    }
  }

  FERMATA_INLINE void add(Coroutine& coroutine) noexcept {
    coroutine.next_queued =
        last_ != nullptr ? std::exchange(last_->next_queued, &coroutine) : &coroutine;
    last_ = &coroutine;
  }

 private:
  FERMATA_NOINLINE static void wake_all(Runnable& last) noexcept {
    for (Runnable* next = std::exchange(last.next_queued, nullptr); next != nullptr;) {
      auto& coroutine = static_cast<Coroutine&>(*std::exchange(next, next->next_queued));
      if (Wait* const cancelled = coroutine.wait_state().wait()) {
        coroutine.wait_state().forget_cancelled_wait();
        cancelled->cancel(coroutine);
      } else {
        coroutine.wake(Route::dispatcher);
      }
    }
  }

  Coroutine* last_ = nullptr;  // of a ring
};

// The right to try to end a wait. `select` hands out several for one wait.
class WakeToken {
 public:
  void issue(Coroutine& coroutine, Wait& wait) noexcept {
    coroutine_ = &coroutine;
    wait_ = &wait;
  }

  // Issues the only token of a wait at `call`, and begins that. False if the caller is cancelled.
  FERMATA_INLINE bool begin(abi::Call call, Wait& wait) noexcept {
    issue(Coroutine::suspending_at(call), wait);
    return coroutine_->wait_state().begin(wait);
  }

  // If true, the caller gives the coroutine its result before `wake_list` ends.
  FERMATA_INLINE bool claim(DeferredWakeList& wake_list) noexcept {
    if (!coroutine_->wait_state().claim(*wait_)) return false;
    wait_ = nullptr;
    wake_list.add(*coroutine_);
    return true;
  }

  [[nodiscard]] bool has_won() const noexcept { return wait_ == nullptr; }
  [[nodiscard]] Coroutine& coroutine() const noexcept { return *coroutine_; }

 private:
  Coroutine* coroutine_ = nullptr;
  Wait* wait_ = nullptr;
};

struct Waiter : WakeToken, ListNode<Waiter> {};

// First come, first served. The lock may guard more than this queue.
class WaitQueue {
 public:
  WaitQueue(SpinLock& lock, const char* description) noexcept
      : lock_(lock), description_(description) {}

  [[nodiscard]] const char* description() const noexcept { return description_; }

  // These three need the lock.
  [[nodiscard]] bool empty() const noexcept { return waiters_.first() == nullptr; }
  void push(Waiter& waiter) noexcept { waiters_.push(waiter); }
  FERMATA_INLINE Waiter* claim_first(DeferredWakeList& wake_list) noexcept {
    while (Waiter* const waiter = waiters_.pop()) {
      if (waiter->claim(wake_list)) return waiter;
    }
    return nullptr;
  }

  // Takes the lock. Afterwards no other thread touches the waiter.
  void withdraw(Waiter& waiter) noexcept {
    const SpinLockGuard locked(lock_);
    if (waiter.is_listed()) waiters_.remove(waiter);
  }

 private:
  List<Waiter> waiters_;
  SpinLock& lock_;
  const char* description_;
};

// Builds an object that lasts until the call at `call` ends: the stack beyond is unused till then.
template <class T, class... Arguments>
FERMATA_INLINE inline T& construct_above_leaf(abi::Call call, Arguments&&... arguments) {
  static_assert(std::is_trivially_destructible_v<T>);
  return *::new (room_beyond<T>(call)) T(std::forward<Arguments>(arguments)...);
}

// A wait in one queue. `Entry` derives from Waiter.
template <class Entry>
class QueuedWait final : public Wait {
 public:
  // Needs the queue's lock. Gives the entry to fill in; the caller then suspends.
  FERMATA_INLINE static Entry& begin(abi::Call call, WaitQueue& queue) {
    auto& wait = construct_above_leaf<QueuedWait>(call, queue);
    if (FERMATA_UNLIKELY(!wait.entry_.begin(call, wait))) throw_cancelled();
    queue.push(wait.entry_);
    return wait.entry_;
  }

  explicit QueuedWait(WaitQueue& queue) noexcept : queue_(queue) {}

  void cancel(Coroutine& coroutine) noexcept override {
    queue_.withdraw(entry_);
    Wait::cancel(coroutine);
  }
  [[nodiscard]] const char* description() const noexcept override { return queue_.description(); }

 private:
  WaitQueue& queue_;
  Entry entry_;
};

}  // namespace fermata::detail
