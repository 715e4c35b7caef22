// The queue of one thread of a pool, from which the others steal.
//
// It is first in first out, except that it runs a fork and its join depth first, so that a tree of
// jobs never exists all at once. What a turn has dispatched goes, in order,
//
//   if the turn ended in a join   to a new level, which is served before the older ones
//   if it completed a job         to the back of the newest level
//   otherwise                     to the back of the oldest
#pragma once

#include <fermata/structured/run_queue.hpp>
#include <fermata/structured/spin_lock.hpp>
#include <fermata/structured/yield_reason.hpp>

#include <algorithm>
#include <utility>

namespace fermata::detail {

class WorkQueue {
 public:
  [[nodiscard]] bool seems_empty() const noexcept { return size_.load() == 0; }
  [[nodiscard]] bool is_empty() noexcept {
    const SpinLockGuard locked(lock_);
    return seems_empty();
  }

  FERMATA_INLINE void push(Runnable& runnable) noexcept {
    const SpinLockGuard locked(lock_);
    this_turn_.push(runnable);
    size_.store(size_.load() + 1);
  }

  // Takes up to half of the oldest level, which holds the largest pieces of a tree.
  void steal(RunQueue& loot) noexcept {
    if (seems_empty()) return;
    const SpinLockGuard locked(lock_);
    RunQueue* oldest = &this_turn_;
    for (unsigned level = newest_ + 1; level-- != 0;) {
      if (!levels_[level].empty()) oldest = &levels_[level];
    }
    constexpr std::size_t most = 32;
    const std::size_t count = std::min((oldest->size() + 1) / 2, most);
    while (loot.size() < count) loot.push(*oldest->pop());
    size_.store(size_.load() - count);
  }

  // The rest is for the queue's own thread, between its turns.

  [[nodiscard]] bool is_in_fork() const noexcept { return newest_ != 0; }

  // Null if there is nothing.
  FERMATA_INLINE Runnable* pop() noexcept {
    const SpinLockGuard locked(lock_);
    file_turn();
    while (levels_[newest_].empty()) {
      if (newest_ == 0) return nullptr;
      --newest_;
    }
    size_.store(size_.load() - 1);
    return levels_[newest_].pop();
  }

  // For a turn that does not begin with `pop`. The loot goes to the back.
  void add(RunQueue& loot) noexcept {
    const SpinLockGuard locked(lock_);
    file_turn();
    size_.store(size_.load() + loot.size());
    levels_[0].append(loot);
  }

  // Lets the older levels go first, so that forks without end starve nothing.
  void flatten() noexcept {
    const SpinLockGuard locked(lock_);
    file_turn();
    for (unsigned level = 1; level <= newest_; ++level) levels_[0].append(levels_[level]);
    newest_ = 0;
  }

 private:
  static constexpr unsigned most_levels = 32;

  FERMATA_INLINE void file_turn() noexcept {
    const YieldReason end = std::exchange(*yield_reason, YieldReason::other);
    if (this_turn_.empty()) return;
    if (end == YieldReason::joins && !levels_[newest_].empty() && newest_ + 1 < most_levels)
      ++newest_;
    levels_[end == YieldReason::other ? 0 : newest_].append(this_turn_);
  }

  SpinLock lock_;
  unsigned newest_ = 0;
  Atomic<std::size_t> size_{0};
  RunQueue this_turn_;
  RunQueue levels_[most_levels];
};

}  // namespace fermata::detail
