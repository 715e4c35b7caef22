// A wait of the structured layer, as far as whoever cancels it knows it.
#pragma once

#include <fermata/base/cancelled.hpp>

namespace fermata::detail {

class Wait {
 public:
  // Called once, under the job's lock, if cancellation has won. False if the coroutine goes on by
  // other means. It may then be in a queue, and so must be kept out of a DeferredWakeList.
  virtual bool takes_over(Coroutine& /*coroutine*/) noexcept { return true; }

  // Called next, with no lock held, unless the wait has been forgotten. It must see that the
  // coroutine goes on.
  virtual void cancel(Coroutine& coroutine) noexcept {
    coroutine.error = cancellation();
    coroutine.wake(Route::dispatcher);
  }

  // For a ManualLoop, on its thread: ends the wait with Cancelled, though no job is cancelled.
  // False if the wait is ending in another way.
  virtual bool try_interrupt(Coroutine& coroutine) noexcept {
    if (!coroutine.handshake().is_parked_without_continuation() ||
        !coroutine.wait_state().claim(*this)) {
      return false;
    }
    cancel(coroutine);
    return true;
  }

  // What the coroutine waits for, in a report.
  [[nodiscard]] virtual const char* description() const noexcept = 0;

 protected:
  ~Wait() = default;
};

}  // namespace fermata::detail
