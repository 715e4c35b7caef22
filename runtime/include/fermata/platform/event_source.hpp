// What an EventLoop sleeps in, instead of its condition variable, once its jobs wait for I/O.
#pragma once

#include <chrono>

namespace fermata::detail {

// Only the thread that runs the loop calls it, except for `interrupt`.
class EventSource {
 public:
  EventSource() = default;
  EventSource(const EventSource&) = delete;
  EventSource& operator=(const EventSource&) = delete;
  virtual ~EventSource() = default;

  // Resumes the coroutines whose events have occurred. False if there was no event.
  virtual bool poll() noexcept = 0;

  // Blocks until an event, `interrupt()`, or `deadline` on the steady clock. It may return earlier.
  virtual void wait_until(std::chrono::nanoseconds deadline) noexcept = 0;

  // Makes the current or the next `wait_until` return.
  virtual void interrupt() noexcept = 0;

  // Fails each pending wait with BrokenContinuation.
  virtual void abandon_waits() noexcept = 0;
};

}  // namespace fermata::detail
