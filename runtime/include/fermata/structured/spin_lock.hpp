// A lock of one byte. Nobody suspends, sleeps or runs a coroutine while holding it.
#pragma once

#include <fermata/base/atomic.hpp>

#include <thread>

namespace fermata::detail {

// For a thread that is about to sleep: work often comes within the time that sleeping and waking
// would take. False if `found()` was never true.
template <class Found>
bool spin_until(Found found) noexcept {
  constexpr int attempts = 16;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    std::this_thread::yield();
    if (found()) return true;
  }
  return false;
}

class SpinLock {
 public:
  FERMATA_INLINE void lock() noexcept {
    if (FERMATA_UNLIKELY(held_.exchange(true))) lock_contended();
  }
  FERMATA_INLINE void unlock() noexcept { held_.store(false); }

 private:
  // The holder may have been preempted, so a long wait gives up the processor.
  FERMATA_COLD void lock_contended() noexcept {
    constexpr unsigned spins_before_yielding = 64;
    for (unsigned spins = 0; held_.load() || held_.exchange(true); ++spins) {
      if (spins < spins_before_yielding) {
        FERMATA_SPIN_HINT();
      } else {
        std::this_thread::yield();
      }
    }
  }

  Atomic<bool> held_{false};
};

// Lets an inline fast path hand its lock on to the slow path.
struct AlreadyHeld {};

// As std::lock_guard, which GCC does not always inline.
class SpinLockGuard {
 public:
  FERMATA_INLINE explicit SpinLockGuard(SpinLock& lock) noexcept : lock_(lock) { lock.lock(); }
  FERMATA_INLINE SpinLockGuard(SpinLock& lock, AlreadyHeld /*unused*/) noexcept : lock_(lock) {}
  SpinLockGuard(const SpinLockGuard&) = delete;
  SpinLockGuard& operator=(const SpinLockGuard&) = delete;
  FERMATA_INLINE ~SpinLockGuard() { lock_.unlock(); }

 private:
  SpinLock& lock_;
};

}  // namespace fermata::detail
