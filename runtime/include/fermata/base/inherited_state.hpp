// What a job inherits from the timeouts and the OwnedScope that enclose it.
#pragma once

#include <fermata/base/dispatcher.hpp>

namespace fermata::detail {

// A timeout, as a cancellation check polls it. Its timer cannot fire while the thread that serves
// the timer runs the timeout's body.
class Deadline {
 public:
  // Any thread may call these.
  [[nodiscard]] virtual bool has_passed() const noexcept = 0;
  virtual void cancel_body() noexcept = 0;

  Coroutine* owner = nullptr;  // a reference to it keeps this object alive
  const void* clock = nullptr;
  Deadline* next = nullptr;  // an enclosing deadline that may pass before this one

 protected:
  ~Deadline() = default;
};

class DispatchInterceptor;

// Belongs to an ancestor of the job, or to the job itself.
struct InheritedState {
  Deadline* deadline = nullptr;
  DispatchInterceptor* interceptor = nullptr;

  // Null if none has passed.
  [[nodiscard]] Deadline* find_passed_deadline() const noexcept {
    Deadline* candidate = deadline;
    while (candidate != nullptr && !candidate->has_passed()) candidate = candidate->next;
    return candidate;
  }
};

// Is called in place of `dispatcher.dispatch(runnable)`.
class DispatchInterceptor {
 public:
  virtual void dispatch(Dispatcher& dispatcher, Runnable& runnable) noexcept = 0;

  const InheritedState state_without_deadline{nullptr, this};

 protected:
  ~DispatchInterceptor() = default;
};

}  // namespace fermata::detail
