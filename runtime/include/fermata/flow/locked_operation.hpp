// An operation on the state of a hot flow, for which one coroutine may have to wait.
#pragma once

#include <fermata/structured/wait.hpp>

namespace fermata::detail {

class LockedOperation {
 public:
  // Completes the operation, now or in a later resume_if_waiting. Cancellable.
  FERMATA_SUSPEND_DECLARATION void perform();
  abi::Step<void> perform_fermata(abi::Call call) {
    active_coroutine(call);
    DeferredWakeList wake_list;
    const SpinLockGuard locked(lock_);
    if (!is_ready()) {
      QueuedWait<Waiter>::begin(call, waiter_);
      return suspended_step<void>;
    }
    complete(wake_list);
    return {};
  }

  // Needs the lock.
  void resume_if_waiting(DeferredWakeList& wake_list) noexcept {
    if (!waiter_.empty() && is_ready() && waiter_.claim_first(wake_list) != nullptr)
      complete(wake_list);
  }

 protected:
  LockedOperation(SpinLock& lock, const char* description) noexcept
      : lock_(lock), waiter_(lock, description) {}
  ~LockedOperation() = default;

 private:
  // These are called under the lock, on any thread.
  [[nodiscard]] virtual bool is_ready() const noexcept = 0;
  virtual void complete(DeferredWakeList& wake_list) noexcept = 0;

  SpinLock& lock_;
  WaitQueue waiter_;
};

// The collectors of a hot flow, in order of subscription. It needs the flow's lock.
template <class Subscriber>
class SubscriberList {
 public:
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  void add(Subscriber& subscriber) noexcept {
    subscribers_.push(subscriber);
    ++size_;
  }
  void remove(Subscriber& subscriber) noexcept {
    subscribers_.remove(subscriber);
    --size_;
  }

  void resume_waiting(DeferredWakeList& wake_list) noexcept {
    for (Subscriber* each = subscribers_.first(); each != nullptr;
         each = subscribers_.after(*each)) {
      each->resume_if_waiting(wake_list);
    }
  }

 private:
  List<Subscriber> subscribers_;
  std::size_t size_ = 0;
};

}  // namespace fermata::detail
