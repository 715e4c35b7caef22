// Timers by deadline, and in order of arrival where deadlines are equal.
//
// A pairing heap, linked through the timers: it never allocates, inserts in constant time, and
// removes any timer in amortised logarithmic time.
#pragma once

#include <fermata/structured/wait.hpp>

#include <chrono>
#include <cstdint>

namespace fermata::detail {

class Timer {
 public:
  // These are called under the timers' lock, once the timer is off the heap.
  virtual void expire(DeferredWakeList& wake_list) noexcept = 0;
  virtual void abandon(DeferredWakeList& wake_list) noexcept {
    expire(wake_list);
  }  // time has stopped

  // Valid once the timer has been added.
  [[nodiscard]] std::chrono::nanoseconds get_deadline() const noexcept { return deadline_; }

 protected:
  ~Timer() = default;

 private:
  friend class TimerHeap;

  std::chrono::nanoseconds deadline_{};
  std::uint64_t arrival_ = 0;
  Timer* child_ = nullptr;
  Timer* next_ = nullptr;
  Timer* previous_ = nullptr;  // the parent, for a first child; null for the root or off the heap
};

class TimerHeap {
 public:
  // Null if there is none.
  [[nodiscard]] Timer* earliest() const noexcept { return root_; }
  [[nodiscard]] std::chrono::nanoseconds next_deadline() const noexcept { return root_->deadline_; }

  void push(Timer& timer, std::chrono::nanoseconds deadline) noexcept {
    timer.deadline_ = deadline;
    timer.arrival_ = arrivals_++;
    timer.child_ = nullptr;
    set_root(root_ != nullptr ? meld(root_, &timer) : &timer);
  }

  // Does nothing if the timer is not on the heap.
  void remove(Timer& timer) noexcept {
    if (&timer == root_) return set_root(meld_siblings(timer.child_));
    Timer* const previous = std::exchange(timer.previous_, nullptr);
    if (previous == nullptr) return;
    (previous->child_ == &timer ? previous->child_ : previous->next_) = timer.next_;
    if (timer.next_ != nullptr) timer.next_->previous_ = previous;
    if (Timer* const orphans = meld_siblings(timer.child_)) set_root(meld(root_, orphans));
  }

 private:
  static bool is_before(const Timer& left, const Timer& right) noexcept {
    if (left.deadline_ != right.deadline_) return left.deadline_ < right.deadline_;
    return left.arrival_ < right.arrival_;
  }

  // Makes the later one the first child of the earlier one, and gives that.
  static Timer* meld(Timer* parent, Timer* child) noexcept {
    if (is_before(*child, *parent)) std::swap(parent, child);
    child->previous_ = parent;
    child->next_ = std::exchange(parent->child_, child);
    if (child->next_ != nullptr) child->next_->previous_ = child;
    return parent;
  }

  // In pairs from the left, then all from the right.
  static Timer* meld_siblings(Timer* first) noexcept {
    Timer* pairs = nullptr;
    while (first != nullptr) {
      Timer* pair = std::exchange(first, first->next_);
      if (first != nullptr) pair = meld(pair, std::exchange(first, first->next_));
      pair->next_ = std::exchange(pairs, pair);
    }
    if (pairs == nullptr) return nullptr;
    Timer* root = std::exchange(pairs, pairs->next_);
    while (pairs != nullptr) root = meld(root, std::exchange(pairs, pairs->next_));
    return root;
  }

  void set_root(Timer* root) noexcept {
    root_ = root;
    if (root != nullptr) root->previous_ = nullptr;
  }

  Timer* root_ = nullptr;
  std::uint64_t arrivals_ = 0;
};

}  // namespace fermata::detail
