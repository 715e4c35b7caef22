// A first-in first-out queue, linked through its runnables.
#pragma once

#include <fermata/base/dispatcher.hpp>

#include <cstddef>

namespace fermata::detail {

class RunQueue {
 public:
  RunQueue() = default;
  RunQueue(const RunQueue&) = delete;
  RunQueue& operator=(const RunQueue&) = delete;

  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  void push(Runnable& runnable) noexcept { link(runnable, runnable, 1); }

  void append(RunQueue& other) noexcept {
    if (other.empty()) return;
    link(*other.first_, *other.last_, other.size_);
    other.size_ = 0;
  }

  // Null if the queue is empty.
  Runnable* pop() noexcept {
    if (empty()) return nullptr;
    Runnable* const first = first_;
    if (--size_ != 0) first_ = first->next_queued;
    return first;
  }

 private:
  void link(Runnable& first, Runnable& last, std::size_t count) noexcept {
    (empty() ? first_ : last_->next_queued) = &first;
    last_ = &last;
    size_ += count;
  }

  Runnable* first_ = nullptr;
  std::size_t size_ = 0;
  Runnable* last_ = nullptr;
};

// False if there is nothing to run.
inline bool run_if_any(Runnable* runnable) noexcept {
  if (runnable == nullptr) return false;
  runnable->run();
  return true;
}

// The same for the first of a queue that `lock` guards.
template <class Lock>
bool run_first(RunQueue& queue, Lock& lock) noexcept {
  lock.lock();
  Runnable* const first = queue.pop();
  lock.unlock();
  return run_if_any(first);
}

}  // namespace fermata::detail
