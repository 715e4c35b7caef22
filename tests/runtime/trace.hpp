// Tests of jobs log events on virtual time, and compare the trace.
#pragma once

#include <gtest/gtest.h>
#include <fermata/test.hpp>

#include <chrono>
#include <string>

#include "support.hpp"

namespace test {

using namespace std::chrono_literals;
using namespace fermata;  // NOLINT(google-build-using-namespace)

inline std::string trace_text;
inline const TestScope* current_test_scope = nullptr;
inline std::chrono::nanoseconds last_event_time;

// The time is logged, as `@milliseconds`, whenever it has moved.
inline void log_event(const char* text) {
  if (current_test_scope != nullptr && current_test_scope->now() != last_event_time) {
    last_event_time = current_test_scope->now();
    trace_text += " @" + std::to_string(last_event_time / 1ms);
  }
  trace_text.append(" ").append(text);
}
inline void log_event(const std::string& text) { log_event(text.c_str()); }
inline void log_event(int number) { log_event(std::to_string(number)); }

inline void log_exception(const std::exception_ptr& exception = std::current_exception()) {
  try {
    log_event(describe(exception));
  } catch (const Cancelled&) {
    log_event("Cancelled");
  }
}

inline void log_state(const Job& job) {
  log_event(std::string("[") + (job.is_active() ? "A" : "") + (job.is_cancelled() ? "X" : "") +
            (job.is_completed() ? "C" : "") + "]");
}

// Logs its text when it is destroyed.
struct LogOnDestroy {
  const char* text;
  ~LogOnDestroy() { log_event(text); }
};

// What the body logs, and then what the test throws. One type of body keeps the tests quick to
// compile.
inline std::string run_and_trace(const Function<void(TestScope&)>& body,
                                 const TestOptions& options = {}) {
  trace_text.clear();
  last_event_time = {};
  try {
    run_test(options, [&body](TestScope& scope) {
      current_test_scope = &scope;
      scope.job().on_completion(
          [](const std::exception_ptr& /*outcome*/) { current_test_scope = nullptr; });
      return body(scope);
    });
  } catch (...) {
    log_event("throws");
    log_exception();
  }
  return trace_text.empty() ? "" : trace_text.substr(1);
}

// Logs what the action throws.
[[suspend]] inline void log_thrown_exception(const Function<void()>& action) {
  try {
    action();
    log_event("nothing");
  } catch (...) {
    log_exception();
  }
}

// Bodies that many tests share.

struct LogAfter {
  std::chrono::milliseconds wait;
  const char* text;

  [[suspend]] void operator()() const {
    delay(wait);
    log_event(text);
  }
};

struct ReturnAfter {
  std::chrono::milliseconds wait;
  int value;

  [[suspend]] int operator()() const {
    delay(wait);
    return value;
  }
};

struct FailAfter {
  std::chrono::milliseconds wait;
  const char* message;

  [[suspend]] int operator()() const {
    delay(wait);
    throw std::runtime_error(message);
  }
};

// Waits to be cancelled, and logs its text as it unwinds.
struct AwaitCancellation {
  const char* text;

  [[suspend]] void operator()() const {
    const LogOnDestroy log_on_destroy{text};
    await_cancellation();
  }
};

inline ExceptionHandler make_logging_handler() {
  return ExceptionHandler([](const Context& /*context*/, const std::exception_ptr& failure) {
    log_event("handled");
    log_exception(failure);
  });
}

}  // namespace test
