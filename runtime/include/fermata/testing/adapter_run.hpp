// The environment of one check of test_adapter: a dispatcher, a scope and a watchdog.
#pragma once

#include <fermata/platform/owned_scope.hpp>
#include <fermata/structured/completable_deferred.hpp>

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>

namespace fermata {

// An event loop of the calling thread, and the adapter under test.
class LoopFixture {
 public:
  virtual ~LoopFixture() = default;

  virtual std::shared_ptr<Dispatcher> create_dispatcher() = 0;

  // Blocks until the loop has events, and handles them once.
  virtual void run_iteration() = 0;

  // Has the loop call `callback` later, without the adapter. Any thread may call it.
  virtual void post_callback(std::function<void()> callback) = 0;
};

namespace detail {

class AdapterRun {
 public:
  AdapterRun(LoopFixture& loop_fixture, const char* check_name, std::chrono::milliseconds timeout)
      : fixture(loop_fixture),
        dispatcher(fixture.create_dispatcher()),
        scope(std::in_place, *dispatcher, supervised),
        watchdog_([this, check_name, timeout] { watch_for_timeout(check_name, timeout); }) {}

  ~AdapterRun() {
    scope.reset();
    dispatcher.reset();
    finished_.notify();
    watchdog_.join();
  }

  static void expect(bool condition, const std::string& failure) {
    if (!condition) throw std::runtime_error(failure);
  }

  [[nodiscard]] bool is_on_loop_thread() const { return std::this_thread::get_id() == thread_; }
  [[nodiscard]] bool has_timed_out() const { return has_timed_out_; }

  // Returns the number of iterations. `event` completes "timed out waiting for".
  int run_until(const char* event, const std::function<bool()>& is_done) {
    int iteration_count = 0;
    for (; !has_timed_out() && !is_done(); ++iteration_count) fixture.run_iteration();
    expect(!has_timed_out(), std::string("timed out waiting for ") + event);
    return iteration_count;
  }

  // Runs the loop until `body` has ended in a job, and throws that job's failure.
  template <class Body>
  int run_job(const char* event, Body body) {
    const Deferred<void> job = scope->async(std::move(body));
    try {
      const int iteration_count = run_until(event, [&job] { return job.is_completed(); });
      job.completed_result();
      return iteration_count;
    } catch (...) {
      scope.reset();  // while the check's locals are alive
      throw;
    }
  }

  // Runs the loop until it has called `callback`, which is plain code outside of any coroutine.
  void run_callback(std::function<void()> callback) {
    const auto is_called = std::make_shared<bool>(false);
    const auto pending = std::make_shared<std::function<void()>>(std::move(callback));
    fixture.post_callback([is_called, weak = std::weak_ptr(pending)] {
      if (const auto function = weak.lock()) (*function)();
      *is_called = true;
    });
    run_until("a callback of the loop", [&is_called] { return *is_called; });
  }

  LoopFixture& fixture;
  std::shared_ptr<Dispatcher> dispatcher;
  std::optional<OwnedScope> scope;

  // Completes at the timeout, to release a wait that cancellation cannot end.
  const CompletableDeferred<void> timeout_event;

 private:
  void watch_for_timeout(const char* check_name, std::chrono::milliseconds timeout) {
    if (finished_.wait_for(timeout)) return;
    has_timed_out_ = true;
    timeout_event.complete();
    // Each nested loop needs an event to see the flag.
    constexpr int max_attempt_count = 300;
    for (int attempt = 0; attempt < max_attempt_count; ++attempt) {
      fixture.post_callback([] {});
      if (finished_.wait_for(std::chrono::milliseconds(100))) return;
    }
    abi::fatal((std::string("test_adapter: ") + check_name + " is deadlocked").c_str());
  }

  const std::thread::id thread_ = std::this_thread::get_id();
  std::atomic<bool> has_timed_out_{false};
  WakeSignal finished_;
  std::thread watchdog_;
};

}  // namespace detail

}  // namespace fermata
