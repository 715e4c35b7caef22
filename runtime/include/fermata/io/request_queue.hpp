// The pending operations of one direction of a descriptor, in the order of their calls.
#pragma once

#include <fermata/structured/wait.hpp>

namespace fermata::detail {

// It is on the stack of every idle connection, so it is smaller than a Waiter.
class IoRequest : public Wait {
 public:
  [[nodiscard]] Coroutine& get_coroutine() const noexcept { return coroutine_; }
  [[nodiscard]] bool is_queued() const noexcept { return next_ != nullptr; }
  [[nodiscard]] const char* description() const noexcept final { return "I/O"; }

  // False if the coroutine is cancelled.
  bool begin_wait() noexcept { return coroutine_.wait_state().begin(*this); }

  // False if the request is not waiting, or is being cancelled. Otherwise the caller must resume
  // it.
  bool try_claim() noexcept { return coroutine_.wait_state().claim(*this); }

  bool try_wake(DeferredWakeList& wake_list) noexcept {
    if (!try_claim()) return false;
    wake_list.add(coroutine_);
    return true;
  }

 protected:
  explicit IoRequest(Coroutine& coroutine) noexcept : coroutine_(coroutine) {}
  ~IoRequest() = default;

 private:
  friend class RequestQueue;

  Coroutine& coroutine_;
  IoRequest* next_ = nullptr;
};

// A singly linked ring. Each request removes itself, also after a cancellation.
class RequestQueue {
 public:
  // Null if the queue is empty.
  [[nodiscard]] IoRequest* get_first() const noexcept {
    return last_ != nullptr ? last_->next_ : nullptr;
  }

  void push(IoRequest& request) noexcept {
    request.next_ = last_ != nullptr ? std::exchange(last_->next_, &request) : &request;
    last_ = &request;
  }

  void remove(const IoRequest& request) noexcept {
    IoRequest* previous = last_;
    while (previous->next_ != &request) previous = previous->next_;
    previous->next_ = request.next_;
    if (last_ == &request) last_ = previous != &request ? previous : nullptr;
  }

  void wake_all(DeferredWakeList& wake_list) const noexcept {
    for (IoRequest* each = get_first(); each != nullptr; each = each->next_) {
      each->try_wake(wake_list);
      if (each == last_) break;
    }
  }

 private:
  IoRequest* last_ = nullptr;
};

}  // namespace fermata::detail
