// Starting, composing and supervising jobs. A state is [A]ctive, cancelled [X] or [C]ompleted.
#include <map>
#include <memory>
#include <vector>

#include "trace.hpp"

namespace test {
namespace {

TEST(RunBlocking, ReturnsAnyKindOfResult) {
  int number = 1;
  EXPECT_EQ(&run_blocking([&]() -> int& { return number; }), &number);
  struct alignas(128) Wide {
    std::unique_ptr<int> owned;
    bool aligned;
  };
  const Wide wide = run_blocking([captured = Wide{}](Scope& /*scope*/) {
    yield();
    return Wide{std::make_unique<int>(2), reinterpret_cast<std::uintptr_t>(&captured) % 128 == 0};
  });
  EXPECT_EQ(*wide.owned, 2);
  EXPECT_TRUE(wide.aligned);
  EXPECT_THROW(run_blocking([] { return ThrowOnMove(1); }), std::runtime_error);
}

TEST(Launch, QueuesFirstInFirstOutAndTheScopeWaits) {
  const auto body = [](Scope& scope) {
    scope.launch(LogAfter{20ms, "slow"});
    scope.launch(LogAfter{0ms, "a"});
    scope.launch(LogAfter{0ms, "b"});
    log_event("parent");
    yield();
    log_event("again");
  };
  EXPECT_EQ(run_and_trace(body), "parent a b again @20 slow");
}

TEST(Launch, FiftyThousandJobsWaitAtOnce) {
  const auto body = [](Scope& outer) {
    for (int job = 0; job < 50'000; ++job) outer.async(ReturnAfter{5s, job});
    outer.async(ReturnAfter{5s, 0}).join();
    log_event("all woke");
  };
  EXPECT_EQ(run_and_trace(body), "@5000 all woke");
}

TEST(Launch, UndispatchedRunsAtOnceUpToItsFirstSuspension) {
  const auto body = [](Scope& scope) {
    scope.launch(Start::undispatched, LogAfter{0ms, "first"});
    scope.launch(Start::undispatched, LogAfter{1ms, "later"});
    log_event("parent");
  };
  EXPECT_EQ(run_and_trace(body), "first parent @1 later");
}

TEST(Job, IsActiveAndOwnsItsBodyUntilItsChildrenHaveEnded) {
  std::atomic<int> alive{0};
  const auto body = [&](Scope& scope) {
    const Job job = scope.launch(
        [token = Token(alive)](Scope& inner) { inner.launch(LogAfter{10ms, "grandchild"}); });
    delay(5ms);
    log_state(job);
    log_event(alive);
    job.join();
    log_state(job);
    log_event(alive);
    log_state(Job());
  };
  EXPECT_EQ(run_and_trace(body), "@5 [A] 1 @10 grandchild [C] 0 [C]");
}

TEST(Job, WakesItsJoinersInOrderEvenIfTheirHandleIsReplaced) {
  Job joined;
  const auto body = [&](Scope& scope) {
    joined = scope.launch(LogAfter{5ms, "job"});
    for (const char* name : {"a", "b", "c"}) {
      scope.launch([&joined, name] {
        joined.join();
        log_event(name);
      });
    }
    yield();
    joined = {};
  };
  EXPECT_EQ(run_and_trace(body), "@5 job a b c");
}

TEST(Job, CallsBackWithHowItEnded) {
  const auto body = [](Scope& /*scope*/) {
    supervisor_scope([](Scope& scope) {
      const auto callback = [](const std::exception_ptr& outcome) { log_exception(outcome); };
      const Job succeeds = scope.async(ReturnAfter{1ms, 0});
      const Deferred<int> fails = scope.async(FailAfter{2ms, "boom"});
      const Job cancelled = scope.async(ReturnAfter{9ms, 0});
      for (const Job& job : {succeeds, Job(fails), cancelled}) job.on_completion(callback);
      log_thrown_exception([&] { fails.await(); });
      cancelled.cancel_and_join();
      succeeds.on_completion(callback);
    });
  };
  EXPECT_EQ(run_and_trace(body), "@1 no exception @2 boom boom Cancelled no exception");
}

TEST(CoroutineScope, RunsItsChildrenTogetherAndReturnsAfterThem) {
  const auto body = [](Scope& /*scope*/) {
    log_event(coroutine_scope([](auto& scope) -> int {
      scope.launch(LogAfter{20ms, "two"});
      scope.launch(LogAfter{10ms, "one"});
      return ReturnAfter{1ms, 7}();
    }));
  };
  EXPECT_EQ(run_and_trace(body), "@10 one @20 two 7");
}

TEST(CoroutineScope, SeesTheExceptionThatItsCallerIsHandling) {
  const auto body = [](Scope& /*scope*/) {
    try {
      throw std::runtime_error("outer");
    } catch (...) {
      coroutine_scope([] {
        log_exception();
        yield();
        throw;
      });
    }
  };
  EXPECT_EQ(run_and_trace(body), "outer throws outer");
}

TEST(CoroutineScope, WorksWithNoDispatcher) {
  Continuation<int> parked;
  Outcome<int> outcome;
  outcome.start([&] {
    return coroutine_scope(
        [&](Scope& scope) { return scope.async([&] { return park(parked); }).await(); });
  });
  parked.resume(3);
  EXPECT_EQ(outcome.value(), 3);
}

TEST(Async, CallsAreSequentialUnlessAsked) {
  const auto body = [](Scope& scope) {
    log_event(ReturnAfter{10ms, 1}() + ReturnAfter{10ms, 2}());
    const Deferred<int> left = scope.async(ReturnAfter{10ms, 3});
    const Deferred<int> right = scope.async(ReturnAfter{10ms, 4});
    log_event(left.await() + right.await());
  };
  EXPECT_EQ(run_and_trace(body), "@20 3 @30 7");
}

TEST(Async, LazyJobsWaitForStartOrAwaitOrAreCancelled) {
  const auto body = [](Scope& scope) {
    const Deferred<int> started = scope.async(Start::lazy, ReturnAfter{10ms, 1});
    const Deferred<int> awaited = scope.async(Start::lazy, ReturnAfter{10ms, 2});
    const Job never = scope.launch(Start::lazy, LogAfter{0ms, "never"});
    delay(100ms);
    log_state(started);
    log_event(started.start() + started.start());
    log_state(started);
    log_event(started.await());
    log_event(awaited.await());
    never.cancel_and_join();
    log_state(never);
  };
  EXPECT_EQ(run_and_trace(body), "@100 [] 1 [A] @110 1 @120 2 [XC]");
}

TEST(Async, AwaitCopiesWhatItCanAndTakesTheRest) {
  const auto body = [](Scope& scope) {
    const auto text = scope.async([] { return std::string("kept"); });
    log_event(text.await() + text.await() + text.take());
    log_thrown_exception([&] { text.await(); });
    const auto boxes = scope.async([] {
      std::map<int, std::unique_ptr<int>> made;
      made[1] = std::make_unique<int>(5);
      return made;
    });
    log_event(*boxes.await()[1]);
    log_thrown_exception([&] { boxes.await(); });
  };
  const std::string taken = AlreadyTaken().what();
  EXPECT_EQ(run_and_trace(body), "keptkeptkept " + taken + " 5 " + taken);
}

TEST(Async, AValueThatNobodyAwaitsIsDestroyedBeforeTheScopeEnds) {
  std::atomic<int> alive{0};
  const auto body = [&](Scope& /*scope*/) {
    coroutine_scope([&](Scope& scope) { scope.async([&] { return Token(alive); }); });
    log_event(alive);
  };
  EXPECT_EQ(run_and_trace(body), "0");
}

TEST(AwaitAll, GivesEveryValueOrTheFirstFailureAtOnce) {
  const auto body = [](Scope& /*scope*/) {
    supervisor_scope([](Scope& scope) {
      std::vector<Deferred<int>> parts;
      log_event(static_cast<int>(await_all(parts).size()));
      parts = {scope.async(ReturnAfter{20ms, 1}), scope.async(Start::lazy, ReturnAfter{10ms, 2})};
      for (const int value : await_all(parts)) log_event(value);
      log_event(std::get<0>(await_all(parts[1], scope.async(LogAfter{1ms, "void"}))));
      parts = {scope.async(ReturnAfter{90ms, 1}), scope.async(FailAfter{9ms, "boom"})};
      log_thrown_exception([&] { await_all(parts); });
    });
  };
  EXPECT_EQ(run_and_trace(body), "0 @20 1 2 @21 void 2 @30 boom");
}

TEST(CompletableDeferred, EndsOnceInAnyWay) {
  const auto body = [](Scope& scope) {
    const CompletableDeferred<std::unique_ptr<int>> box;
    scope.launch([box] { log_event(*box.await()); });
    delay(1ms);
    log_event(box.complete(std::make_unique<int>(7)) + box.complete(nullptr));
    yield();
    CompletableDeferred<void> signal;
    signal.complete_with_exception(error("boom"));
    Deferred<void> awaited = signal;
    const Function<void()> await = [&] { awaited.await(); };
    log_thrown_exception(await);
    awaited = signal = {};
    signal.cancel();
    log_event(signal.complete());
    log_thrown_exception(await);
    awaited = CompletableDeferred<void>();
    log_thrown_exception(await);
  };
  EXPECT_EQ(run_and_trace(body), "@1 1 7 boom 0 Cancelled BrokenContinuation");
}

TEST(Parallel, GivesATupleOrCancelsTheRest) {
  const auto body = [](Scope& /*scope*/) {
    const auto [number, nothing, box] =
        parallel(ReturnAfter{20ms, 1}, LogAfter{10ms, "void"},
                 [](Scope& /*inner*/) { return std::make_unique<int>(2); });
    log_event(number + *box);
    parallel(AwaitCancellation{"cancelled"}, FailAfter{5ms, "boom"});
  };
  EXPECT_EQ(run_and_trace(body), "@10 void @20 3 @25 cancelled throws boom");
}

TEST(Parallel, GivesReferencesAndKeepsWhatWasCompleteBeforeACancel) {
  const auto body = [](Scope& scope) {
    int number = 1;
    const auto [same] = parallel([&number]() -> int& { return number; });
    log_event(&same == &number);
    const auto finish = [](Scope& inner) {
      const auto resumed_at_once = [] {
        return suspend_coroutine_unintercepted_or_return<int>([](RawContinuation<int> self) {
          self.resume(2);
          return Step<int>(suspended);
        });
      };
      const auto [two, three] = parallel(resumed_at_once, [&inner] { return inner.cancel(), 3; });
      log_event(two + three);
    };
    scope.launch(finish);
  };
  EXPECT_EQ(run_and_trace(body), "1 5");
}

TEST(ParallelFor, OverlapsItsCallsAndStopsAtAFailure) {
  const auto body = [](Scope& /*scope*/) {
    std::vector<int> waits{3, 1, 2};
    parallel_for(waits.begin(), waits.end(), [](int& wait) { wait *= 10; });
    const auto visit = [&](const std::size_t& index) {
      delay(waits.at(index) * 1ms);
      log_event(waits[index]);
      return index;
    };
    parallel_for(2, std::size_t{1}, visit);
    parallel_for(0, waits.size(), visit);
    for (const int first : {-1, 1}) {
      log_thrown_exception([first] {
        parallel_for(first, 99, [](int index) {
          log_event(index);
          if (index == 0) throw Cancelled();
          if (index == 1) throw std::runtime_error("boom");
        });
      });
    }
  };
  EXPECT_EQ(run_and_trace(body), "@10 10 @20 20 @30 30 -1 0 Cancelled 1 boom");
}

struct Depth : ContextElement {
  int value;
};

TEST(JobContext, IsInheritedAddedToAndHoldsTheJob) {
  const auto body = [](Scope& scope) {
    const auto describe_context = [] {
      const Context context = current_context();
      log_event(context.get<JobName>()->text + std::to_string(context.get<Depth>()->value));
      log_event(context.job() == current_job());
    };
    scope.launch(JobName("outer") + Depth{{}, 1}, [=](Scope& inner) {
      inner.launch(Depth{{}, 2}, describe_context).join();
      with_context(JobName("inner"), describe_context);
      describe_context();
      log_event(inner.job() == current_job());
    });
    log_event(scope.context().get<Depth>() == nullptr);
  };
  EXPECT_EQ(run_and_trace(body), "1 outer2 1 inner1 1 outer1 1 1");
}

TEST(Failure, CancelsSiblingsAndComesOutOfAwaitAndOfTheScope) {
  const auto body = [](Scope& scope) {
    scope.launch(AwaitCancellation{"sibling"});
    const Deferred<int> failing = scope.async(FailAfter{5ms, "boom"});
    log_thrown_exception([&] { failing.await(); });
    log_state(failing);
    log_state(scope.job());
  };
  EXPECT_EQ(run_and_trace(body), "@5 sibling boom [XC] [X] throws boom");
}

TEST(Failure, OfAGrandchildReplacesTheBodysValue) {
  std::atomic<int> alive{0};
  const auto body = [&](Scope& /*scope*/) {
    log_thrown_exception([&] {
      coroutine_scope([&](Scope& scope) {
        scope.launch([](Scope& inner) { inner.async(FailAfter{1ms, "grandchild"}); });
        return Token(alive);
      });
    });
    log_event(alive);
    log_event(is_active());
  };
  EXPECT_EQ(run_and_trace(body), "@1 grandchild 0 1");
}

[[suspend]] void fail_twice(Scope& scope) {
  scope.launch([] {
    try {
      await_cancellation();
    } catch (const Cancelled&) {
      throw std::runtime_error("second");
    }
  });
  FailAfter{1ms, "first"}();
}

TEST(Failure, ThatComesLaterIsPrintedOrHandled) {
  const auto body = [](Scope& scope) { fail_twice(scope); };
  testing::internal::CaptureStderr();
  EXPECT_EQ(run_and_trace(body, {5s, JobName("worker")}), "throws first");
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "fermata: another failure in a failed job named worker: second\n");
  const LaterFailureHandler handler(
      [](const Context& /*context*/, const std::exception_ptr& later) { log_exception(later); });
  EXPECT_EQ(run_and_trace(body, {5s, handler}), "@1 second throws first");
}

TEST(Failure, ReachesTheHandlerOfTheTopmostJobAfterItsChildrenHaveEnded) {
  const auto body = [](Scope& scope) {
    OwnedScope owned(scope.context() + make_logging_handler());
    owned.launch(AwaitCancellation{"other"});
    const Job job = owned.launch([](Scope& inner) {
      inner.launch([] {
        log_thrown_exception(AwaitCancellation{"cancelled"});
        non_cancellable(LogAfter{10ms, "cleaned"});
      });
      inner.async(FailAfter{1ms, "boom"});
    });
    job.join();
    log_state(owned.job());
  };
  EXPECT_EQ(run_and_trace(body), "@1 cancelled Cancelled other @11 cleaned handled boom [XC]");
}

TEST(Supervisor, KeepsFailuresApartButPassesCancellationDown) {
  const auto body = [](Scope& scope) {
    OwnedScope owned(scope.context() + make_logging_handler(), supervised);
    const Job survivor = owned.launch(AwaitCancellation{"survivor"});
    owned.launch(FailAfter{1ms, "launched"}).join();
    const Deferred<int> awaited = owned.async(FailAfter{1ms, "awaited"});
    log_thrown_exception([&] { awaited.await(); });
    owned.async(FailAfter{1ms, "dropped"}).join();
    log_state(survivor);
    owned.cancel_and_join();
  };
  EXPECT_EQ(run_and_trace(body), "@1 handled launched @2 awaited @3 handled dropped [A] survivor");
}

TEST(Supervisor, ScopeFailsOnlyWithItsOwnBody) {
  const auto body = [](Scope& /*scope*/) {
    supervisor_scope([](Scope& scope) {
      scope.launch(make_logging_handler(), FailAfter{1ms, "child"});
      scope.launch(AwaitCancellation{"sibling"});
      FailAfter{2ms, "body"}();
    });
  };
  EXPECT_EQ(run_and_trace(body), "@1 handled child @2 sibling throws body");
}

TEST(FailureDeathTest, ThatNothingHandlesTerminates) {
  const auto fail_with = [](bool keeps_result) {
    run_and_trace([keeps_result](Scope& scope) {
      OwnedScope owned(scope.context());
      const FailAfter fail{1ms, "boom"};
      (keeps_result ? owned.async(fail) : owned.launch(fail)).join();
    });
  };
  EXPECT_DEATH(fail_with(false), "nothing handles the failure of a job: boom");
  EXPECT_DEATH(fail_with(true), "nothing handles the failure of a job: boom");
}

TEST(Failure, OfAnAsyncWhoseHandleWasUnwoundIsALaterFailureInEitherOrder) {
  for (const auto latency : {1ms, 3ms}) {
    const auto body = [latency](Scope& scope) {
      const LaterFailureHandler handler([](auto&, auto& failure) { log_exception(failure); });
      OwnedScope owned(scope.context() + handler, supervised);
      log_thrown_exception([&] {
        const Job unawaited = owned.async(FailAfter{latency, "second"});
        FailAfter{2ms, "first"}();
      });
      delay(5ms);
    };
    EXPECT_EQ(run_and_trace(body), latency == 1ms ? "@2 second first" : "@2 first @3 second");
  }
}

TEST(Failure, OfAnAsyncWhoseAwaitWasInterruptedIsALaterFailure) {
  const auto body = [](Scope& scope) {
    const LaterFailureHandler handler([](auto&, auto& failure) { log_exception(failure); });
    OwnedScope owned(scope.context() + handler, supervised);
    const auto first = owned.async(FailAfter{1ms, "first"});
    auto second = owned.async(FailAfter{5ms, "second"});
    auto slow = owned.async(FailAfter{6ms, "slow"});
    log_thrown_exception([&] { await_all(second, first); });
    with_timeout_or_null(1ms, [&] { slow.await(); });
    second = slow = {};
    delay(10ms);
  };
  EXPECT_EQ(run_and_trace(body), "@1 first @5 second @6 slow");
}

TEST(LazyJob, IsCancelledWhenItsLastHandleIsDropped) {
  const auto body = [](Scope& scope) {
    Job job = scope.launch(Start::lazy, LogAfter{1ms, "unreached"});
    job.on_completion([](const std::exception_ptr& outcome) { log_exception(outcome); });
    log_state(Job(job));
    job = scope.launch(Start::lazy, LogAfter{1ms, "started"});
    job.start();
  };
  EXPECT_EQ(run_and_trace(body), "[] Cancelled @1 started");
}

TEST(OwnedScope, IsNoChildAndItsDestructorWaitsForItsJobs) {
  std::optional<OwnedScope> owned;
  const auto body = [&owned](Scope& scope) {
    const Job request = scope.launch([&owned](Scope& inner) {
      owned.emplace(inner.context()).launch([] {
        log_thrown_exception(AwaitCancellation{"owned"});
        non_cancellable(LogAfter{5ms, "cleaned"});
      });
      inner.launch(AwaitCancellation{"child"});
    });
    delay(1ms);
    request.cancel_and_join();
    delay(1ms);
    owned.reset();
    log_event("destroyed");
  };
  EXPECT_EQ(run_and_trace(body), "@1 child @2 owned Cancelled @7 cleaned destroyed");
}

TEST(OwnedScope, StartsNothingOnceItIsCancelled) {
  const auto body = [](Scope& scope) {
    OwnedScope owned(scope.context());
    owned.launch(AwaitCancellation{"first"});
    yield();
    owned.cancel_children();
    log_event(owned.async(ReturnAfter{1ms, 2}).await());
    owned.cancel_and_join();
    log_state(owned.launch(AwaitCancellation{"never"}));
  };
  EXPECT_EQ(run_and_trace(body), "first @1 2 [XC]");
}

TEST(OwnedScopeDeathTest, RefusesToWaitForTheJobThatDestroysIt) {
  const auto body = [](Scope& scope) {
    const auto owned = std::make_shared<OwnedScope>(scope.context());
    owned->launch([owned] {});
    scope.launch(LogAfter{1ms, "unreached"});
  };
  EXPECT_DEATH((print_fatal_errors(), run_and_trace(body)), "destroyed by one of its own jobs");
}

}  // namespace
}  // namespace test
