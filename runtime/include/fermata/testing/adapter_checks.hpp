// The checks of test_adapter. Each throws if the adapter is faulty. None has an upper bound on
// time other than the watchdog's, so a loaded machine does not fail them.
#pragma once

#include <fermata/platform/await_callback.hpp>
#include <fermata/platform/timeout.hpp>
#include <fermata/testing/adapter_run.hpp>

#include <chrono>
#include <memory>
#include <string>
#include <thread>

namespace fermata::detail {

inline void check_job_order(AdapterRun& run) {
  const auto trace = std::make_shared<std::string>();
  for (const char name : {'a', 'b', 'c'}) {
    run.scope->launch([&run, trace, name] {
      for (int round = 0; round < 3; ++round) {
        *trace += run.is_on_loop_thread() ? name : '?';
        fermata::yield();
      }
    });
  }
  AdapterRun::expect(trace->empty(), "a job ran inside launch()");
  run.run_until("jobs that yield", [&trace] { return trace->size() == 9; });
  AdapterRun::expect(*trace == "abcabcabc",
                     "expected the order abcabcabc on the loop's thread, got " + *trace);
}

inline void check_wake_from_other_thread(AdapterRun& run) {
  ThreadPool pool(1);
  run.run_job("a resume from another thread", [&] {
    for (int round = 0; round < 200; ++round) {
      // Some resumes find the loop asleep, and the others race with its poll.
      const std::chrono::milliseconds duration(round % 50 == 0 ? 5 : 0);
      fermata::with_context(pool, [duration] { fermata::delay(duration); });
      AdapterRun::expect(run.is_on_loop_thread(), "a job resumed on another thread");
    }
  });
}

inline void check_timers(AdapterRun& run) {
  AdapterRun::expect(run.dispatcher->timers() != nullptr,
                     "a background thread keeps the timers; derive from ExternalLoop");
  run.run_job("a delay or a timeout", [] {
    for (const int microsecond_count : {100, 1500, 10'000}) {
      const std::chrono::microseconds duration(microsecond_count);
      const auto start = std::chrono::steady_clock::now();
      fermata::delay(duration);
      AdapterRun::expect(std::chrono::steady_clock::now() - start >= duration,
                         "a delay of " + std::to_string(microsecond_count) + " us ended early");
      fermata::with_timeout_or_null(duration, [] { fermata::await_cancellation(); });
    }
  });
}

inline void check_timer_restart(AdapterRun& run) {
  run.scope->launch([] { fermata::delay(std::chrono::hours::max()); });
  run.run_job("the start of a long delay", [] { fermata::yield(); });
  run.run_job("short delays that began after a long one", [](Scope& scope) {
    for (const int millisecond_count : {30, 10, 20}) {
      scope.launch([=] { fermata::delay(std::chrono::milliseconds(millisecond_count)); });
    }
  });
}

inline void check_idle_loop_sleeps(AdapterRun& run) {
  constexpr int max_iteration_count = 30;
  const auto expect_sleep = [&run](const char* state) {
    ThreadPool pool(1);
    const int iteration_count = run.run_job("a resume from another thread", [&pool] {
      fermata::delay(std::chrono::milliseconds(2));
      fermata::with_context(pool, [] { fermata::delay(std::chrono::milliseconds(100)); });
    });
    AdapterRun::expect(iteration_count <= max_iteration_count,
                       "the idle loop ran " + std::to_string(iteration_count) +
                           " iterations in 100 ms with " + state);
  };
  expect_sleep("no timer");
  run.scope->launch([] { fermata::delay(std::chrono::hours(1)); });
  expect_sleep("a timer of one hour");
}

inline void check_busy_job_starves_no_callback(AdapterRun& run) {
  run.run_job("a callback of the loop while a job is busy", [&run] {
    for (const bool uses_timer : {false, true}) {
      const auto is_called = std::make_shared<bool>(false);
      run.fixture.post_callback([is_called] { *is_called = true; });
      while (!*is_called && !run.has_timed_out()) {
        uses_timer ? fermata::delay(std::chrono::nanoseconds(1)) : fermata::yield();
      }
    }
  });
}

// As when a job opens a modal dialog.
inline void check_nested_loop(AdapterRun& run) {
  run.run_job("a job inside a nested loop", [&run](Scope& scope) {
    const Job queued = scope.launch([] { fermata::yield(); });
    run.run_until("a queued job", [&queued] { return queued.is_completed(); });
    const Job delayed = scope.launch([] { fermata::delay(std::chrono::milliseconds(30)); });
    fermata::delay(std::chrono::milliseconds(5));
    run.run_until("a delayed job", [&delayed] { return delayed.is_completed(); });
  });
}

// An operation that ends only when it is cancelled, and then from a callback of the loop.
inline Job start_cancellable_operation(AdapterRun& run, const std::shared_ptr<std::string>& trace) {
  const Job job = run.scope->launch([&run, trace] {
    const CompletableDeferred<void> callback;
    const auto complete = [callback] { callback.complete(); };
    fermata::await_callback<void>(
        [&](const Continuation<void>& continuation) {
          callback.on_completion([continuation](const auto&) { continuation.resume(); });
          run.timeout_event.on_completion([complete](const auto&) { complete(); });
          *trace += "start ";
        },
        [&] {
          *trace += run.is_on_loop_thread() ? "cancel " : "cancel-on-other-thread ";
          run.fixture.post_callback([trace, complete] {
            *trace += "callback ";
            complete();
          });
        });
    *trace += "end";
  });
  run.run_until("the start of a job", [&trace] { return !trace->empty(); });
  return job;
}

inline void expect_cancel_then_callback(const std::string& trace) {
  const std::string expected = "start cancel callback end";
  AdapterRun::expect(trace == expected, "expected \"" + expected + "\", got \"" + trace + "\"");
}

inline void check_cancel_waits_for_callback(AdapterRun& run) {
  const auto trace = std::make_shared<std::string>();
  const Job job = start_cancellable_operation(run, trace);
  std::thread([&job] { job.cancel(); }).join();
  run.run_until("a job that another thread cancelled", [&job] { return job.is_completed(); });
  expect_cancel_then_callback(*trace);
}

inline void check_scope_destruction_waits_for_callback(AdapterRun& run) {
  const auto trace = std::make_shared<std::string>();
  start_cancellable_operation(run, trace);
  run.scope.reset();
  AdapterRun::expect(!run.has_timed_out(),
                     "~OwnedScope did not run the loop; override process_events()");
  expect_cancel_then_callback(*trace);
}

inline void check_scope_destruction_in_callback(AdapterRun& run) {
  const Job waiting = run.scope->launch([] { fermata::delay(std::chrono::hours(1)); });
  run.run_job("the start of a job", [] { fermata::yield(); });
  run.run_callback([&run] { run.scope.reset(); });
  AdapterRun::expect(waiting.is_completed(), "a job outlived its scope");
  run.scope.emplace(*run.dispatcher, supervised);
  run.run_job("a job of the next scope", [] { fermata::delay(std::chrono::milliseconds(2)); });
}

// Destroys the dispatcher while a wake and a timeout are pending, and runs the loop past both.
inline void check_dispatcher_destruction(AdapterRun& run) {
  constexpr std::chrono::milliseconds duration(20);
  run.scope->launch([duration] { fermata::delay(duration); });
  run.run_job("the start of a job", [] { fermata::yield(); });
  run.scope->launch([] {});
  run.scope.reset();
  run.dispatcher.reset();
  std::this_thread::sleep_for(2 * duration);
  for (int round = 0; round < 2; ++round) run.run_callback([] {});
}

struct AdapterCheck {
  const char* name;
  void (*function)(AdapterRun&);
  bool needs_reentrant_loop = false;
};

inline constexpr AdapterCheck adapter_checks[] = {
    {"job_order", check_job_order},
    {"wake_from_other_thread", check_wake_from_other_thread},
    {"timers", check_timers},
    {"timer_restart", check_timer_restart},
    {"idle_loop_sleeps", check_idle_loop_sleeps},
    {"busy_job_starves_no_callback", check_busy_job_starves_no_callback},
    {"nested_loop", check_nested_loop, true},
    {"cancel_waits_for_callback", check_cancel_waits_for_callback},
    {"scope_destruction_waits_for_callback", check_scope_destruction_waits_for_callback},
    {"scope_destruction_in_callback", check_scope_destruction_in_callback},
    {"dispatcher_destruction", check_dispatcher_destruction},
};

}  // namespace fermata::detail
