// A lock that provably owns no mutex may be alive across a suspension point.
#include <condition_variable>
#include <mutex>
#include <shared_mutex>
#include "probe.hpp"
using namespace probe;
using Lock = std::unique_lock<std::mutex>;

std::mutex mutex;
std::shared_mutex shared;
std::condition_variable changed;
struct [[fermata::no_suspend]] Affine { int number = 1; };
void consume(Lock lock) { note("consumed ", lock.owns_lock()); }
int add(int number, const Affine& affine) { return number + affine.number; }

[[suspend]] void unlock_parameter(Lock lock) {
  lock.unlock();
  hop();
}

[[suspend]] void scenario() {
  Lock lock(mutex);
  changed.wait(lock, [] { return true; });
  lock.unlock();
  note(value(1));
  for (int round = 0; round < 2; ++round) {
    lock.lock();
    note(lock.owns_lock());
    if (lock) lock.unlock();
    hop();
  }
  while (!lock.try_lock()) hop();
  consume(std::move(lock));
  try {
    hop();
  } catch (...) {
    hop();
  }
  std::shared_lock reader(shared, std::defer_lock);
  unlock_parameter(Lock(mutex));
  { const std::lock_guard guard(mutex); }
  while (add(value(0), Affine()) == 0) {}
}
