// Cancellation and timeouts. A state is [A]ctive, cancelled [X] or [C]ompleted.
#include <array>
#include <memory>

#include "trace.hpp"

namespace test {
namespace {

// Launches the action, cancels it after a millisecond, and says what it throws.
[[suspend]] void cancel_soon(const Function<void()>& action) {
  coroutine_scope([&action](Scope& scope) {
    const Job job = scope.launch([&action] { log_thrown_exception(action); });
    delay(1ms);
    job.cancel();
  });
}

TEST(Cancel, UnwindsTheJobAndLeavesItsParentAlone) {
  const auto body = [](Scope& scope) {
    const Job job = scope.launch([] {
      const LogOnDestroy log_on_destroy{"closed"};
      while (true) LogAfter{10ms, "tick"}();
    });
    delay(25ms);
    job.cancel();
    log_state(job);
    job.join();
    log_state(job);
    log_state(scope.job());
  };
  EXPECT_EQ(run_and_trace(body), "@10 tick @20 tick @25 [X] closed [XC] [A]");
}

TEST(Cancel, BeforeItsFirstTurnSkipsTheBodyButDestroysIt) {
  std::atomic<int> alive{0};
  const auto body = [&](Scope& scope) {
    scope.launch([token = Token(alive)] { log_event("never"); }).cancel_and_join();
    log_event(alive);
    scope.cancel();
    log_state(scope.launch(AwaitCancellation{"never"}));
    scope.launch(Start::lazy, AwaitCancellation{"never"});
    scope.launch(Start::undispatched, AwaitCancellation{"undispatched"});
  };
  EXPECT_EQ(run_and_trace(body), "0 [X] undispatched throws Cancelled");
}

TEST(Cancel, ReachesChildrenFirstInLaunchOrder) {
  const auto body = [](Scope& scope) {
    scope.launch([](Scope& inner) {
      inner.launch(AwaitCancellation{"a1"});
      inner.launch(AwaitCancellation{"a2"});
      AwaitCancellation{"a"}();
    });
    scope.launch(AwaitCancellation{"b"});
    delay(1ms);
    scope.cancel_children();
    log_event(scope.async(ReturnAfter{1ms, 5}).await());
  };
  EXPECT_EQ(run_and_trace(body), "@1 a1 a2 a b @2 5");
}

TEST(Cancel, IsCooperativeAndCannotBeSwallowed) {
  const auto body = [](Scope& scope) {
    const Channel<int> ready(1);
    ready.send(1);
    Mutex free_mutex;
    log_event(is_active());
    scope.cancel();
    log_event(is_active());
    try {
      log_thrown_exception([] { ensure_active(); });
      log_thrown_exception([] { yield(); });
      log_thrown_exception([] { Job().join(); });
      log_thrown_exception([&] { ready.receive(); });
      log_thrown_exception([&] { const auto guard = free_mutex.lock(); });
      log_thrown_exception([] { coroutine_scope(LogAfter{0ms, "never"}); });
      delay(0s);
    } catch (const std::exception&) {
      log_event("never");
    } catch (const Cancelled&) {
      log_event(*ready.try_receive());
    }
  };
  EXPECT_EQ(run_and_trace(body),
            "1 0 Cancelled Cancelled Cancelled Cancelled Cancelled Cancelled 1");
}

TEST(Cancel, EndsAYieldThatIsQueued) {
  const auto body = [](Scope& scope) {
    const Job job = scope.launch([] {
      for (int turn = 1;; ++turn) {
        log_event(turn);
        yield();
      }
    });
    yield();
    yield();
    job.cancel();
  };
  EXPECT_EQ(run_and_trace(body), "1 2");
}

TEST(Cancel, OfAWaiterLeavesTheAwaitedJobAlone) {
  const auto body = [](Scope& scope) {
    const Deferred<int> awaited = scope.async(ReturnAfter{10ms, 7});
    cancel_soon([&] { awaited.join(); });
    cancel_soon([&] { awaited.await(); });
    cancel_soon([&] { await_all(awaited); });
    log_event(awaited.await());
  };
  EXPECT_EQ(run_and_trace(body), "@1 Cancelled @2 Cancelled @3 Cancelled @10 7");
}

TEST(Cancel, OfADeferredThrowsFromAwaitUnlessItsBodyReturned) {
  const auto body = [](Scope& scope) {
    const Channel<int> channel;
    const Deferred<int> served = scope.async([channel] { return *channel.receive(); });
    const Deferred<int> cut = scope.async(ReturnAfter{1h, 0});
    yield();
    channel.send(4);
    scope.cancel_children();
    log_event(served.await());
    log_thrown_exception([&] { cut.await(); });
    log_event(is_active());
  };
  EXPECT_EQ(run_and_trace(body), "4 Cancelled 1");
}

TEST(Cancel, ByThrowingCancelledReachesTheJobsChildren) {
  const auto body = [](Scope& scope) {
    const Job job = scope.launch([](Scope& inner) {
      inner.launch(Start::undispatched, AwaitCancellation{"child"});
      throw Cancelled();
    });
    job.join();
    log_state(job);
  };
  EXPECT_EQ(run_and_trace(body), "child [XC]");
}

TEST(NonCancellable, LetsCleanUpWaitAndTimeOut) {
  const auto body = [](Scope& /*scope*/) {
    cancel_soon([] {
      non_cancellable(LogAfter{5ms, "undisturbed"});
      non_cancellable(
          [] { log_event(with_timeout_or_null(5ms, AwaitCancellation{"limited"}).has_value()); });
      yield();
    });
  };
  EXPECT_EQ(run_and_trace(body), "@5 undisturbed @10 limited 0 Cancelled");
}

TEST(Timeout, CancelsTheBodyAndFailsOnlyTheCall) {
  const auto body = [](Scope& /*scope*/) {
    log_event(with_timeout(10ms, ReturnAfter{5ms, 1}));
    log_thrown_exception([] { with_timeout(10ms, AwaitCancellation{"body"}); });
    log_thrown_exception([] { with_timeout(0ms, AwaitCancellation{"never"}); });
    log_thrown_exception([] { with_timeout(10ms, FailAfter{1ms, "boom"}); });
    log_event(is_active());
  };
  const std::string timed_out = TimedOut().what();
  EXPECT_EQ(run_and_trace(body), "@5 1 @15 body " + timed_out + " " + timed_out + " @16 boom 1");
}

TEST(Timeout, OrNullGivesAnOptionalOfAnyResult) {
  int number = 3;
  const auto body = [&](Scope& /*scope*/) {
    log_event(with_timeout_or_null(10ms, ReturnAfter{5ms, 1}).value_or(-1));
    log_event(with_timeout_or_null(10ms, ReturnAfter{50ms, 1}).value_or(-1));
    log_event(with_timeout_or_null(-1ms, ReturnAfter{0ms, 1}).value_or(-1));
    log_event(with_timeout_or_null(10ms, LogAfter{0ms, "void"}).has_value());
    log_event(&with_timeout_or_null(1h, [&]() -> int& { return number; })->get() == &number);
    log_event(**with_timeout_or_null(1h, [] { return std::make_unique<int>(4); }));
  };
  EXPECT_EQ(run_and_trace(body), "@5 1 @15 -1 -1 void 1 1 4");
}

TEST(Timeout, KeepsAResultThatWasReadyButNotOneWhoseChildrenWereCut) {
  std::atomic<int> alive{0};
  const auto body = [&](Scope& /*scope*/) {
    const auto slow_token = [&] {
      non_cancellable(LogAfter{20ms, "acquired"});
      return Token(alive, 9);
    };
    log_event(with_timeout(10ms, slow_token).number());
    log_event(with_timeout_or_null(10ms, [&](Scope& limited) {
                limited.launch(AwaitCancellation{"child"});
                return Token(alive);
              }).has_value());
    log_event(alive);
  };
  EXPECT_EQ(run_and_trace(body), "@20 acquired 9 @30 child 0 0");
}

TEST(Timeout, OfAnOuterCallPassesThroughAnInnerOne) {
  const auto body = [](Scope& /*scope*/) {
    const auto inner = [] {
      log_thrown_exception(AwaitCancellation{"body"});
      non_cancellable(LogAfter{50ms, "cleaned"});
      ensure_active();
    };
    log_event(with_timeout_or_null(10ms, [&] {
                log_thrown_exception([&] { with_timeout(20ms, inner); });
                ensure_active();
              }).has_value());
  };
  EXPECT_EQ(run_and_trace(body), "@10 body Cancelled @60 cleaned Cancelled 0");
}

class CancellableCall : public testing::Test {
 public:
  using Handle = CancellableContinuation<std::unique_ptr<int>>;

  [[suspend]] void wait() {
    const LogOnDestroy log_on_destroy{"unwound"};
    log_event(*suspend_cancellable_coroutine<std::unique_ptr<int>>([this](const Handle& caller) {
      stored = caller;
      if (block) block(caller);
    }));
  }

  // Tells the story of one call, while `meanwhile` acts on it.
  std::string call(const std::function<void(const Job&)>& meanwhile) {
    return run_and_trace([&](Scope& scope) {
      job = scope.launch([this] { log_thrown_exception([this] { wait(); }); });
      yield();
      meanwhile(job);
    });
  }

  static void say_on_cancel(const Handle& caller) {
    caller.on_cancel([] { log_event("on_cancel"); });
  }

  std::function<void(const Handle&)> block = say_on_cancel;
  Handle stored;
  Job job;
};

TEST_F(CancellableCall, CallsItsHandlerAtOnceAndIgnoresALaterResume) {
  auto late = std::make_unique<int>(1);
  const auto meanwhile = [&](const Job& waiter) {
    log_event(stored.is_active());
    waiter.cancel();
    log_event(stored.is_active() || stored.try_resume(std::move(late)));
    stored.resume(std::move(late));  // NOLINT(bugprone-use-after-move)
  };
  EXPECT_EQ(call(meanwhile), "1 on_cancel 0 unwound Cancelled");
  EXPECT_NE(late, nullptr);
}

TEST_F(CancellableCall, ThatWasResumedKeepsItsValue) {
  const auto meanwhile = [&](const Job& waiter) {
    log_event(stored.try_resume(std::make_unique<int>(7)) + stored.try_resume(nullptr));
    EXPECT_THROW(stored.resume(nullptr), AlreadyResumed);
    waiter.cancel();
  };
  EXPECT_EQ(call(meanwhile), "1 7 unwound nothing");
}

TEST_F(CancellableCall, ThatWasResumedKeepsItsPlaceInTheQueueWhenItsScopeIsCancelled) {
  const auto body = [this](Scope& scope) {
    scope.launch([this] { wait(); });
    scope.launch(AwaitCancellation{"second"});
    yield();
    stored.resume(std::make_unique<int>(7));
    scope.launch(Start::undispatched, [] { non_cancellable([] { yield(), log_event("third"); }); });
    scope.cancel_children();
  };
  EXPECT_EQ(run_and_trace(body), "7 unwound third second");
}

TEST_F(CancellableCall, TakesALargeHandlerAfterItsBlockOrAfterTheCancel) {
  block = nullptr;
  const auto large = [text = std::array<char, 99>{"large"}] { log_event(text.data()); };
  const auto before = [&](const Job& waiter) { stored.on_cancel(large), waiter.cancel(); };
  const auto after = [&](const Job& waiter) { waiter.cancel(), stored.on_cancel(large); };
  EXPECT_EQ(call(before), "large unwound Cancelled");
  EXPECT_EQ(call(after), "large unwound Cancelled");
}

TEST_F(CancellableCall, MayEndInsideItsBlock) {
  const auto nothing = [](const Job& /*waiter*/) { log_event("parent"); };
  block = [](const Handle& caller) { caller.resume(std::make_unique<int>(2)); };
  EXPECT_EQ(call(nothing), "2 unwound nothing parent");
  block = [](const Handle& caller) {
    say_on_cancel(caller);
    throw std::runtime_error("boom");
  };
  EXPECT_EQ(call(nothing), "unwound boom parent");
  block = [this](const Handle& caller) {
    say_on_cancel(caller);
    job.cancel();
    std::exchange(stored, {}).resume(nullptr);
  };
  EXPECT_EQ(call(nothing), "parent on_cancel unwound Cancelled");
}

TEST_F(CancellableCall, BreaksWhenItsLastHandleIsDropped) {
  EXPECT_EQ(call([&](const Job& /*waiter*/) { stored = {}; }), "unwound BrokenContinuation");
}

TEST(SuspendCoroutine, IsNotCancellable) {
  Continuation<int> parked;
  const auto body = [&](Scope& scope) {
    scope.launch(Start::undispatched, [&] { log_event(park(parked)); }).cancel();
    delay(1ms);
    parked.resume(3);
  };
  EXPECT_EQ(run_and_trace(body), "@1 3");
}

}  // namespace
}  // namespace test
