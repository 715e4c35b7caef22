// On some path, each of these locks owns its mutex at the suspension point.
#include <mutex>
#include "probe.hpp"
using namespace probe;
using Lock = std::unique_lock<std::mutex>;
std::mutex mutex;
bool choose();
void may_throw();
[[suspend]] void wait_with(Lock& lock);

[[suspend]] void unlocked_on_one_branch() {
  Lock lock(mutex);  // error
  if (choose()) lock.unlock();
  hop();
}
[[suspend]] void locked_in_earlier_iteration() {
  Lock lock(mutex, std::defer_lock);  // error
  while (truth(true)) lock.lock();
}
[[suspend]] void unlock_skipped_by_exception() {
  Lock lock(mutex);  // error
  try {
    may_throw();
    lock.unlock();
  } catch (...) {
  }
  hop();
}
[[suspend]] void locked_through_closure() {
  Lock lock(mutex);  // error
  const auto relock = [&] { lock.lock(); };
  lock.unlock();
  relock();
  hop();
}
[[suspend]] void released_without_unlocking() {
  Lock lock(mutex);  // error
  lock.release();
  hop();
}
[[suspend]] void passed_to_suspend_function() {
  Lock lock(mutex, std::defer_lock);  // error
  wait_with(lock);
}
[[suspend]] void after_successful_try_lock() {
  Lock lock(mutex, std::defer_lock);  // error
  if (lock.try_lock()) hop();
}
