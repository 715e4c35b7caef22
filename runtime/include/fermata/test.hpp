// Testing suspend functions on virtual time.
#pragma once

#include <fermata/abi/prologue.hpp>  // must be first

#include <fermata/fermata.hpp>
#include <fermata/platform/job_report.hpp>
#include <fermata/testing/deadlock.hpp>
#include <fermata/testing/scheduler.hpp>

#include <memory>
#include <optional>
#include <stdexcept>

namespace fermata {

// Thrown by run_test. Its text shows each job, what it waits for, and its backtrace.
class Deadlock : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

struct TestOptions {
  // How long, in real time, a test with nothing to do waits for other threads to resume it.
  std::chrono::nanoseconds patience = std::chrono::seconds(5);

  // Added to the context of the test's jobs, except for its dispatcher.
  Context context;
};

// The scope of a test's body. Only the test's thread may advance the clock.
class TestScope : public Scope {
 public:
  // For the runtime.
  TestScope(detail::JobState& job, detail::TestScheduler& scheduler, Scope& background) noexcept
      : Scope(job), scheduler_(scheduler), background_(background) {}

  // The virtual time since the test began.
  [[nodiscard]] std::chrono::nanoseconds now() const noexcept { return scheduler_.now(); }

  // For jobs that need not end: they are cancelled after the test. A failure there fails the test.
  [[nodiscard]] Scope& background() const noexcept { return background_; }

  // Runs the other jobs up to and at that time.
  template <class Rep, class Period>
  void advance_time_by(std::chrono::duration<Rep, Period> duration) const {
    scheduler_.run_until(scheduler_.foreground.deadline_after(detail::to_nanoseconds(duration)));
  }

  // Runs the jobs that are ready, and lets no time pass.
  void run_current() const { scheduler_.run_until(now()); }

  // Runs the other jobs until none outside the background is ready or has a timer.
  void advance_until_idle() const {
    while (scheduler_.has_foreground_work()) scheduler_.step(detail::Timers::never);
  }

 private:
  detail::TestScheduler& scheduler_;
  Scope& background_;
};

namespace detail {

class TestRun {
 public:
  explicit TestRun(const TestOptions& options)
      : context(options.context + scheduler.foreground),
        background(options.context + scheduler.background + ExceptionHandler(FailTest{this}),
                   supervised),
        patience_(options.patience) {}

  // Runs the root, and then the background, to their ends.
  static void finish(std::unique_ptr<TestRun>& run, const Job& root) {
    run->root_ = root;
    const DispatcherScope dispatcher_scope(run->scheduler.foreground);
    std::string report;
    const bool root_ended = run->end(root, report);
    run->background.cancel();
    if (!run->end(run->background.job(), report) || !root_ended) {
      // Jobs that cannot be cancelled may be resumed at any time, so their scheduler must stay.
      static Atomic<TestRun*> abandoned{nullptr};
      TestRun* const kept = run.release();
      kept->abandoned_before_ = abandoned.exchange(kept);
    } else {
      run->scheduler.run_until(run->scheduler.now());
    }
    if (!report.empty()) throw Deadlock("deadlock: no job of the test can go on\n" + report);
    if (run->failed_.load()) std::rethrow_exception(run->background_failure_);
  }

  TestScheduler scheduler;
  Context context;
  OwnedScope background;

 private:
  struct FailTest {
    TestRun* run;

    void operator()(const Context& where, const std::exception_ptr& failure) const {
      if (run->failed_.exchange(true)) return report_later_failure(where, failure);
      run->background_failure_ = failure;
      run->root_.cancel();
    }
  };

  // A job that is stuck is added to the report and cancelled. False if even that does not end it.
  bool end(const Job& job, std::string& report) {
    CompletionSignal signal(*job.state(), [this] { scheduler.wake(); });
    if (run_unless_stuck(scheduler, *job.state(), patience_)) return true;
    const auto is_ours = [this](const Dispatcher* dispatcher) {
      return scheduler.owns(dispatcher);
    };
    report += JobReport(is_ours).of(*job.state());
    job.cancel();
    return run_unless_stuck(scheduler, *job.state(), patience_);
  }

  nanoseconds patience_;
  Job root_;
  Atomic<bool> failed_{false};
  std::exception_ptr background_failure_;
  TestRun* abandoned_before_ = nullptr;
};

template <class Body>
struct TestBody {
  static constexpr bool takes_scope = std::is_invocable_v<Body&, TestScope&>;
  using Value = typename std::conditional_t<takes_scope, std::invoke_result<Body&, TestScope&>,
                                            std::invoke_result<Body&>>::type;

  Value operator()(Scope& plain);
  abi::Step<Value> operator()(abi::Call call, Scope& /*plain*/) {
    if constexpr (takes_scope) {
      scope.emplace(*JobState::of(Coroutine::of(call)), run.scheduler, run.background);
      return abi::invoke(call, body, *scope);
    } else {
      return abi::invoke(call, body);
    }
  }

  Body& body;
  TestRun& run;
  std::optional<TestScope> scope;
};

}  // namespace detail

// As run_blocking, but `delay` and timeouts take no real time: when no job is ready, the clock
// jumps to the next timer. The body takes a TestScope&, a Scope& or nothing. If the test cannot go
// on, its jobs are cancelled and this throws Deadlock.
template <class Body>
decltype(auto) run_test(const TestOptions& options, Body&& body) {
  auto run = std::make_unique<detail::TestRun>(options);
  detail::TestBody<Body> test{body, *run, {}};
  const auto root = detail::make_root<detail::TestBody<Body>&>(Context(run->context), test);
  root.state()->set_inherited_state(&run->scheduler.state_without_deadline);
  root.state()->go_on(detail::Route::dispatcher);
  detail::TestRun::finish(run, root);
  return root.async_job().template result<true>();
}

template <class Body>
decltype(auto) run_test(Body&& body) {
  return fermata::run_test(TestOptions(), body);
}

}  // namespace fermata

#include <fermata/abi/epilogue.hpp>  // must be last
