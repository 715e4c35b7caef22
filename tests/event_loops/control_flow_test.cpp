// retry, race, with_graceful_shutdown and await_callback, on virtual time.
#include <fermata/retry.hpp>

#include <limits>
#include <memory>
#include <set>
#include <vector>

#include "../runtime/trace.hpp"

namespace test {
namespace {

using Body = Function<int()>;

RetryPolicy make_policy_without_jitter(int max_attempts) {
  RetryPolicy policy;
  policy.max_attempts = max_attempts;
  policy.max_delay = 500ms;
  policy.jitter = 0;
  return policy;
}

// Fails `failure_count` times, and then returns 7.
Body make_flaky_body(int failure_count) {
  return [failure_count, attempt = 0]() mutable {
    log_event("attempt");
    if (attempt++ < failure_count) throw std::runtime_error("error" + std::to_string(attempt));
    return 7;
  };
}

TEST(Retry, BacksOffExponentiallyUpToMaxDelay) {
  EXPECT_EQ(run_and_trace([](TestScope&) {
              log_event(retry(make_policy_without_jitter(9), make_flaky_body(5)));
            }),
            "attempt @100 attempt @300 attempt @700 attempt @1200 attempt @1700 attempt 7");
}

TEST(Retry, ThrowsTheLastFailureWithoutAFurtherDelay) {
  EXPECT_EQ(
      run_and_trace([](TestScope&) {
        log_thrown_exception([] { retry(make_policy_without_jitter(2), make_flaky_body(5)); });
      }),
      "attempt @100 attempt error2");
}

TEST(Retry, RetriesOnlySelectedErrors) {
  EXPECT_EQ(run_and_trace([](TestScope&) {
              log_thrown_exception([] { retry<std::logic_error>(make_flaky_body(5)); });
              retry(make_policy_without_jitter(9), make_flaky_body(5), [](const auto& error) {
                yield();
                return std::string(error.what()) == "error1";
              });
            }),
            "attempt error1 attempt @100 attempt throws error2");
}

TEST(Retry, RetriesATimeoutOfItsBodyButNotItsOwnCancellation) {
  EXPECT_EQ(run_and_trace([](TestScope&) {
              with_timeout_or_null(150ms, [] {
                retry(make_policy_without_jitter(9),
                      [] { with_timeout(10ms, AwaitCancellation{"timeout"}); });
              });
              log_event("end");
            }),
            "@10 timeout @120 timeout @150 end");
}

TEST(Retry, LetsOtherJobsRunIfTheDelayIsZero) {
  EXPECT_EQ(run_and_trace([](TestScope& scope) {
              scope.launch([] { log_event("other"); });
              RetryPolicy policy;
              policy.initial_delay = 0s;
              retry(policy, make_flaky_body(1));
            }),
            "attempt other attempt");
}

std::chrono::nanoseconds measure_first_delay(std::optional<std::uint32_t> seed) {
  std::chrono::nanoseconds result{};
  run_and_trace([&](TestScope& scope) {
    RetryPolicy policy;
    policy.seed = seed;
    retry(policy, make_flaky_body(1));
    result = scope.now();
  });
  return result;
}

TEST(Retry, SpreadsDelaysOverTheJitterRange) {
  std::set<std::chrono::nanoseconds> delays;
  for (std::uint32_t seed = 0; seed < 200; ++seed) delays.insert(measure_first_delay(seed));
  EXPECT_TRUE(*delays.begin() >= 50ms && *delays.begin() < 55ms);
  EXPECT_TRUE(*delays.rbegin() > 95ms && *delays.rbegin() <= 100ms);
  EXPECT_EQ(delays.count(measure_first_delay(3)), 1U);

  delays.clear();
  for (int index = 0; index < 10; ++index) delays.insert(measure_first_delay(std::nullopt));
  EXPECT_GT(delays.size(), 5U);
}

TEST(Retry, RejectsAnInvalidPolicyBeforeTheFirstAttempt) {
  const auto get_error = [](void (*change)(RetryPolicy&)) {
    RetryPolicy policy;
    change(policy);
    return run_and_trace([&](TestScope&) { retry(policy, make_flaky_body(0)); });
  };
  const std::pair<void (*)(RetryPolicy&), const char*> cases[] = {
      {[](RetryPolicy& policy) { policy.max_attempts = 0; }, "max_attempts"},
      {[](RetryPolicy& policy) { policy.initial_delay = -1s; }, "initial_delay"},
      {[](RetryPolicy& policy) { policy.max_delay = -1s; }, "max_delay"},
      {[](RetryPolicy& policy) { policy.multiplier = 0.5; }, "multiplier"},
      {[](RetryPolicy& policy) { policy.jitter = std::numeric_limits<double>::quiet_NaN(); },
       "jitter"}};
  for (const auto& [change, name] : cases) {
    EXPECT_EQ(get_error(change).rfind(std::string("throws RetryPolicy::") + name, 0), 0U) << name;
  }
}

// Returns `value` when it is cancelled, after 5 ms. A negative value makes it throw instead.
Body make_slow_loser(int value) {
  return [value] {
    try {
      await_cancellation();
    } catch (const Cancelled&) {
      non_cancellable(LogAfter{5ms, "cleanup"});
    }
    if (value < 0) throw std::runtime_error("late");
    return value;
  };
}

TEST(Race, ReturnsTheFirstValueOnceTheLosersHaveEnded) {
  EXPECT_EQ(
      run_and_trace([](TestScope&) {
        log_event(race(make_slow_loser(1), Body(ReturnAfter{10ms, 2}), Body(ReturnAfter{1h, 3})));
      }),
      "@15 cleanup 2");
}

TEST(Race, ThrowsTheWinnersFailureAndReportsALosers) {
  TestOptions options;
  options.context = LaterFailureHandler(
      [](const Context&, const std::exception_ptr& failure) { log_exception(failure); });
  EXPECT_EQ(run_and_trace(
                [](TestScope&) {
                  log_event(race(make_slow_loser(-1), Body(ReturnAfter{10ms, 2})));
                  race(make_slow_loser(1), Body(FailAfter{10ms, "first"}));
                },
                options),
            "@15 cleanup late 2 @30 cleanup throws first");
}

TEST(Race, ReturnsAVariantIfTheTypesDiffer) {
  EXPECT_EQ(run_and_trace([](TestScope&) {
              const auto result = race(AwaitCancellation{"loser"}, [](Scope& scope) {
                scope.launch(LogAfter{10ms, "child"});
                return std::make_unique<int>(4);
              });
              log_event(*std::get<1>(result));
            }),
            "@10 child loser 4");
}

TEST(Race, ReturnsAReference) {
  int value = 0;
  const auto get_value = [&value]() -> int& { return value; };
  run_and_trace([&](TestScope&) { race(get_value, get_value) = 3; });
  EXPECT_EQ(value, 3);
}

TEST(Race, KeepsAValueThatArrivesAfterTheCallersCancellation) {
  EXPECT_EQ(run_and_trace([](TestScope&) {
              Body second = make_slow_loser(2);
              const auto run_race = [&] {
                return race(Body(ReturnAfter{1h, 1}), std::move(second));
              };
              log_event(with_timeout(10ms, run_race));
              second = ReturnAfter{1h, 2};
              log_thrown_exception([&] { with_timeout(10ms, run_race); });
            }),
            "@15 cleanup 2 @25 the operation timed out");
}

TEST(Race, TakesAVectorOfBodies) {
  EXPECT_EQ(run_and_trace([](TestScope&) {
              log_event(race(std::vector<ReturnAfter>{{30ms, 1}, {10ms, 2}, {20ms, 3}}));
              race(std::vector<ReturnAfter>());
            }),
            "@10 2 throws race: the vector of bodies is empty");
}

TEST(Race, StartsItsBodiesAheadOfQueuedJobsAndNoneAfterAWinner) {
  EXPECT_EQ(run_blocking([](Scope& scope) {
              trace_text.clear();
              scope.launch([] { log_event("queued"); });
              race(make_flaky_body(0), make_flaky_body(0));
              return trace_text;
            }),
            " attempt");
}

TEST(Race, HasOneWinnerOnAPool) {
  ThreadPool pool(3);
  run_blocking(pool, [] {
    for (int round = 0; round < 300; ++round) {
      const int winner = race(std::vector<ReturnAfter>{{0ms, 1}, {0ms, 2}, {1h, 3}});
      EXPECT_TRUE(winner == 1 || winner == 2) << winner;
    }
  });
}

// The shutdown is requested at 10 ms, and has a grace period of 100 ms.
[[suspend]] void run_service(const Function<void(Scope&, const Deferred<void>&)>& serve) {
  log_event(with_graceful_shutdown(100ms, LogAfter{10ms, "signal"}, serve) ? "drained" : "expired");
}

TEST(GracefulShutdown, StopsAcceptingAndWaitsForTheJobs) {
  EXPECT_EQ(run_and_trace([](TestScope&) {
              run_service([](Scope& jobs, const Deferred<void>& shutdown) {
                jobs.launch(LogAfter{50ms, "request"});
                jobs.launch([shutdown] { shutdown.await(), log_event("idle"); });
                AwaitCancellation{"listener"}();
              });
            }),
            "@10 signal idle listener @50 request drained");
}

TEST(GracefulShutdown, CancelsTheJobsAtTheDeadline) {
  EXPECT_EQ(run_and_trace([](TestScope&) {
              log_event(with_graceful_shutdown(100ms, LogAfter{10ms, "signal"}, [](Scope& jobs) {
                jobs.launch(AwaitCancellation{"request"});
                await_cancellation();
              }));
            }),
            "@10 signal @110 request 0");
}

TEST(GracefulShutdown, BeginsWhenServeReturns) {
  EXPECT_EQ(run_and_trace([](TestScope&) {
              run_service([](Scope& jobs, const Deferred<void>&) {
                jobs.launch(AwaitCancellation{"job"});
              });
            }),
            "@100 job expired");
}

TEST(GracefulShutdown, ThrowsAFailureDuringTheShutdown) {
  EXPECT_EQ(
      run_and_trace([](TestScope&) {
        log_thrown_exception(
            [] { run_service([](Scope&, const Deferred<void>&) { make_slow_loser(-1)(); }); });
        run_service([](Scope& jobs, const Deferred<void>&) { jobs.launch(make_slow_loser(-1)); });
      }),
      "@10 signal @15 cleanup late @120 cleanup throws late");
}

TEST(GracefulShutdown, NeedsNoGracePeriodWithoutJobs) {
  EXPECT_EQ(run_and_trace([](TestScope&) {
              log_event(with_graceful_shutdown(0s, LogAfter{10ms, "signal"},
                                               [](Scope&) { await_cancellation(); }));
            }),
            "@10 signal 1");
}

TEST(GracefulShutdown, HasNoGracePeriodForAFailureOrACancellation) {
  EXPECT_EQ(run_and_trace([](TestScope&) {
              const auto serve = [](Scope& jobs, const Deferred<void>&) {
                jobs.launch(AwaitCancellation{"job"});
                jobs.launch(FailAfter{20ms, "failure"});
              };
              with_timeout_or_null(5ms, [&] { run_service(serve); });
              run_service(serve);
            }),
            "@5 job @25 job throws failure");
}

// The callback comes at 20 ms, and the call has `timeout`.
std::string trace_callback(std::chrono::milliseconds timeout, void (*callback)(Continuation<int>&),
                           bool should_cancel_throw = false) {
  return run_and_trace([=](TestScope& scope) {
    const auto start = [&](Continuation<int>& continuation) {
      scope.launch([callback, handle = &continuation] { delay(20ms), callback(*handle); });
    };
    const auto cancel = [=] {
      log_event("cancel");
      if (should_cancel_throw) throw std::runtime_error("cannot cancel");
    };
    log_thrown_exception([&] {
      log_event(with_timeout(timeout, [&] { return await_callback<int>(start, cancel); }));
    });
  });
}

TEST(AwaitCallback, WaitsForTheCallbackAfterCancelling) {
  const auto succeed = [](Continuation<int>& continuation) { continuation.resume(7); };
  const auto fail = [](Continuation<int>& continuation) {
    continuation.resume_with_exception(std::make_exception_ptr(std::runtime_error("error")));
  };
  EXPECT_EQ(trace_callback(1h, succeed), "@20 7 nothing");
  EXPECT_EQ(trace_callback(1h, fail), "@20 error");
  EXPECT_EQ(trace_callback(5ms, succeed), "@5 cancel @20 7 nothing");
  EXPECT_EQ(trace_callback(5ms, fail), "@5 cancel @20 the operation timed out");
  EXPECT_EQ(trace_callback(5ms, succeed, true), "@5 cancel @20 cannot cancel");
}

TEST(AwaitCallback, DoesNotCancelAnOperationThatHasEnded) {
  EXPECT_EQ(run_and_trace([](TestScope& scope) {
              const auto output = std::make_shared<Continuation<std::unique_ptr<int>>>();
              const Job job = scope.launch(Start::undispatched, [output] {
                const auto start = [output](auto handle) {
                  log_event("start"), *output = std::move(handle);
                };
                const auto cancel = [] { log_event("cancel"); };
                log_event(*await_callback<std::unique_ptr<int>>(start, cancel));
                await_callback<std::unique_ptr<int>>(start, cancel);
              });
              job.cancel();
              output->resume(std::make_unique<int>(7));
            }),
            "start 7");
}

TEST(AwaitCallback, FailsIfTheHandleIsDestroyed) {
  EXPECT_EQ(run_and_trace([](TestScope&) {
              await_callback<void>([](auto&& handle) { handle = {}; }, [] {});
            }),
            "throws BrokenContinuation");
}

}  // namespace
}  // namespace test
