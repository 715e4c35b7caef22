// Qt orders a posted event or a slot's call after the code that set it up, but ThreadSanitizer does
// not see that in a prebuilt Qt. This repeats the ordering, so that users get no false reports.
#pragma once

#include <atomic>

namespace fermata::detail {

class SynchronizationPoint {
 public:
  SynchronizationPoint() noexcept { synchronize(); }
  SynchronizationPoint(const SynchronizationPoint& /*other*/) noexcept { synchronize(); }
  SynchronizationPoint& operator=(const SynchronizationPoint&) = delete;
  ~SynchronizationPoint() { synchronize(); }

  // ThreadSanitizer checks a read-modify-write against the constructor before it acquires.
  void synchronize() const noexcept {
    static_cast<void>(count_.load(std::memory_order_acquire));
    count_.fetch_add(1, std::memory_order_release);
  }

 private:
  mutable std::atomic<unsigned> count_{0};
};

}  // namespace fermata::detail
