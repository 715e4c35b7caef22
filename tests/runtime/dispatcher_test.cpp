// Dispatchers, real and virtual time, and blocking calls on their threads.
#include <deque>
#include <functional>
#include <future>
#include <limits>
#include <map>
#include <random>
#include <set>
#include <thread>

#include "trace.hpp"

namespace test {
namespace {

std::thread::id this_thread() { return std::this_thread::get_id(); }

TEST(EventLoop, RunsUntilStoppedAndCanRunAgain) {
  EventLoop loop;
  int turns = 0;
  Outcome<void> outcome;
  outcome.start(
      [&] {
        while (++turns < 3) {
          loop.stop();
          yield();
        }
        loop.stop();
      },
      loop);
  for (int run = 1; run <= 3; ++run) {
    loop.run();
    EXPECT_EQ(turns, run);
  }
  EXPECT_TRUE(outcome.has_ended());
}

TEST(EventLoop, KeepsTheOrderOfResumesFromDifferentThreads) {
  Log log;
  Continuation<void> remote;
  Continuation<void> local;
  run_blocking([&](Scope& scope) {
    scope.launch([&] {
      park(local);
      log.emplace_back("local");
    });
    scope.launch([&] {
      park(remote);
      log.emplace_back("remote");
    });
    yield();
    // NOLINTNEXTLINE(fermata-blocking-call): the test needs a blocked thread
    std::thread([&] { remote.resume(); }).join();
    local.resume();
  });
  EXPECT_EQ(log, (Log{"remote", "local"}));
}

TEST(EventLoop, FinishesItsCoroutinesWhenDestroyed) {
  Outcome<void> outcome;
  {
    EventLoop loop;
    outcome.start([] { delay(std::chrono::hours::max()); }, loop);
  }
  EXPECT_EQ(outcome.failure(), "BrokenContinuation");
}

TEST(EventLoopDeathTest, RefusesToRunTwiceAtOnce) {
  EventLoop loop;
  const auto run_inside = [&] {
    Outcome<void> outcome;
    outcome.start([&] { loop.run(); }, loop);
    loop.run();
  };
  EXPECT_DEATH((print_fatal_errors(), run_inside()), "already running");
}

TEST(Delay, NeverEndsEarlyAndIsNotStarvedByABusyJob) {
  bool woke = false;
  const auto start = std::chrono::steady_clock::now();
  run_blocking([&](Scope& scope) {
    scope.launch([&] {
      delay(2ms);
      woke = true;
    });
    while (!woke) yield();
  });
  EXPECT_GE(std::chrono::steady_clock::now() - start, 2ms);
}

TEST(Delay, WakesByDeadlineThenByArrival) {
  Log log;
  Outcome<void> sleeper;
  EventLoop loop;
  sleeper.start([] { delay(24h); }, loop);
  for (const char* name : {"a", "b", "c"}) {
    start_coroutine(
        loop, [] { delay(1ms); },
        [&, name](const Result<void>& /*result*/) {
          log.emplace_back(name);
          if (log.size() == 3) loop.stop();
        });
  }
  loop.run();
  EXPECT_EQ(log, (Log{"a", "b", "c"}));
  EXPECT_FALSE(sleeper.has_ended());
}

TEST(Delay, UsesABackgroundThreadWithNoDispatcher) {
  std::promise<std::thread::id> woke_on;
  std::future<std::thread::id> future = woke_on.get_future();
  start_coroutine(
      [] {
        // A timer that fires before the coroutine has parked leaves it on this thread.
        const std::thread::id home = std::this_thread::get_id();
        while (std::this_thread::get_id() == home) delay(1ms);
        return std::this_thread::get_id();
      },
      [promise = std::move(woke_on)](Result<std::thread::id> result) mutable {
        promise.set_value(result.value());
      });
  EXPECT_NE(future.get(), std::this_thread::get_id());
}

TEST(Delay, RoundsUpSaturatesAndSkipsWhatIsNotPositive) {
  using Seconds = std::chrono::duration<double>;
  run_test([](TestScope& scope) {
    delay(std::chrono::hours::min());
    delay(Seconds(std::numeric_limits<double>::quiet_NaN()));
    delay(1.25ns);
    EXPECT_EQ(scope.now(), 2ns);
    delay(Seconds(std::numeric_limits<double>::infinity()));
    delay(std::chrono::hours::max());
    EXPECT_EQ(scope.now(), std::chrono::nanoseconds::max() - 1ns);
  });
}

TEST(Delay, ManyTimersFireInOrderWhileOthersAreCancelled) {
  std::minstd_rand random(7);  // NOLINT(bugprone-random-generator-seed)
  std::set<std::pair<std::chrono::nanoseconds, int>> pending;
  int fired = 0;
  run_test([&](TestScope& scope) {
    std::vector<std::pair<Job, std::chrono::nanoseconds>> sleepers;
    for (int index = 0; index < 5000; ++index) {
      const std::chrono::nanoseconds wait = (random() % 500 + 1) * 1ms;
      const auto deadline = scope.now() + wait;
      pending.emplace(deadline, index);
      const auto sleep = [&pending, &fired, &scope, wait, index] {
        delay(wait);
        fired += *pending.begin() == std::pair(scope.now(), index) ? 1 : -1'000'000;
        pending.erase(pending.begin());
      };
      sleepers.emplace_back(scope.launch(Start::undispatched, sleep), deadline);
      const std::size_t victim = random() % sleepers.size();
      sleepers[victim].first.cancel();
      pending.erase({sleepers[victim].second, static_cast<int>(victim)});
      if (index % 10 == 0) scope.advance_time_by(1ms);
    }
  });
  EXPECT_GT(fired, 1000);
  EXPECT_TRUE(pending.empty());
}

TEST(WithContext, MovesToEachDispatcherAndComesBack) {
  ThreadPool first(1);
  ThreadPool second(1);
  std::vector<std::thread::id> seen;
  const auto note = [&] { seen.push_back(this_thread()); };
  run_blocking(first, [&] {
    note();
    for (Dispatcher* other :
         {&dispatchers::cpu(), &dispatchers::io(), static_cast<Dispatcher*>(&second)}) {
      with_context(*other, note);
    }
    delay(1ms);
    note();
  });
  note();
  EXPECT_EQ(seen[0], seen[4]);
  EXPECT_EQ(std::set(seen.begin(), seen.end()).size(), 5U);
}

TEST(Unconfined, StartsAtOnceAndGoesOnWhereItIsResumed) {
  Continuation<void> parked;
  std::thread::id resumer;
  std::thread::id went_on;
  run_blocking([&](Scope& scope) {
    scope.launch(dispatchers::unconfined(), [&] {
      park(parked);
      went_on = this_thread();
    });
    std::thread([&] { resumer = this_thread(), parked.resume(); }).join();
  });
  EXPECT_EQ(went_on, resumer);
}

// Each job blocks its thread until all are running.
void meet(Dispatcher& dispatcher, int jobs) {
  std::atomic<int> arrived{0};
  run_blocking(dispatcher, [&] {
    parallel_for(0, jobs, [&](int /*index*/) {
      ++arrived;
      while (arrived < jobs) std::this_thread::sleep_for(100us);
    });
  });
  EXPECT_EQ(arrived, jobs);
}

TEST(ThreadPool, IdleThreadsStealAndIoGrowsForCallsThatBlock) {
  ThreadPool pool(4);
  for (int round = 0; round < 20; ++round) meet(pool, 4);
  meet(dispatchers::io(), 64);
  EXPECT_THROW(ThreadPool(0), std::invalid_argument);
}

TEST(ThreadPool, StarvesNoJobBehindBusyOrBlockedThreads) {
  ThreadPool pool(2);
  std::atomic<int> served{0};
  const auto serve = [&served] { ++served; };
  run_blocking([&](Scope& scope) {
    scope.launch(pool, [&served] {
      while (served < 2) yield();
    });
    scope.launch(pool, [&served, serve](Scope& inner) {
      inner.launch(serve);
      while (served < 2) std::this_thread::yield();
    });
    delay(1ms);
    scope.launch(pool, serve);
  });
  EXPECT_EQ(served, 2);
}

TEST(ThreadPool, RunsAForkInOrderBeforeOlderJobsButStarvesNone) {
  ThreadPool pool(1);
  std::string order;
  run_blocking(pool, [&order](Scope& scope) {
    const auto add = [&order](char letter) { return [&order, letter] { order += letter; }; };
    scope.launch([&order, add](Scope& inner) {
      const Job first = inner.launch(add('a'));
      inner.launch(add('b'));
      first.join();
      order += 'c';
      while (order.size() < 5) inner.launch([] {}).join();
    });
    scope.launch(add('d'));
    scope.launch(add('e'));
  });
  EXPECT_EQ(order, "abcde");
}

TEST(ThreadPool, OffersEachBodyOfParallelToAThreadThatComesFreeLater) {
  ThreadPool pool(2);
  std::atomic<int> step{0};
  const auto wait_for = [&step](int wanted) {
    while (step < wanted) std::this_thread::yield();
  };
  run_blocking(pool, [&](Scope& scope) {
    scope.launch([&step, &wait_for] { step = 1, wait_for(2); });
    wait_for(1);
    scope.launch([] {});
    parallel([&] { step = 2, wait_for(3); }, [&] { wait_for(2), step = 3; });
  });
  EXPECT_EQ(step, 3);
}

TEST(LimitedDispatcher, NeverRunsMoreThanItsLimitAndReachesIt) {
  ThreadPool pool(4);
  LimitedDispatcher limited(pool, 2);
  std::atomic<int> running{0};
  std::atomic<int> excess{0};
  run_blocking(limited, [&] {
    parallel_for(0, 200, [&](int /*index*/) {
      yield();
      if (++running > 2) ++excess;
      // NOLINTNEXTLINE(fermata-blocking-call): the test needs a blocked thread
      std::this_thread::sleep_for(20us);
      --running;
    });
  });
  EXPECT_EQ(excess, 0);
  meet(limited, 2);
}

TEST(ExecutorDispatcher, RunsOnTheUsersExecutorEvenIfThatBlocks) {
  std::deque<std::function<void()>> tasks;
  ExecutorDispatcher dispatcher([&tasks](auto task) { tasks.emplace_back(std::move(task)); });
  Outcome<int> outcome;
  outcome.start(
      [&] {
        yield();
        return run_blocking(dispatcher, ReturnAfter{0ms, 7});
      },
      dispatcher);
  int posted = 0;
  for (; !tasks.empty(); tasks.pop_front(), ++posted) tasks.front()();
  EXPECT_EQ(posted, 4);  // with the constructor's
  EXPECT_EQ(outcome.value(), 7);
}

TEST(RunBlocking, MakesProgressOnAThreadOfTheDispatcherThatItNeeds) {
  const auto block_inside = [] {
    const Context here = current_context();
    int sum = 0;
    parallel_for(0, 3, [&](int /*index*/) {
      yield();
      const int value = run_blocking([&] { return with_context(here, ReturnAfter{1ms, 1}); });
      sum += value;
    });
    return sum;
  };
  ThreadPool one(1);
  ThreadPool many(3);
  LimitedDispatcher limited(many, 1);
  for (const Context& context : {Context(), Context(one), Context(limited)}) {
    EXPECT_EQ(run_blocking(context, block_inside), 3);
  }
  EXPECT_EQ(run_test(block_inside), 3);
}

TEST(OwnedScope, EndsItsJobsFromPlainCodeOnAnyDispatcher) {
  EventLoop stopped;
  for (const Context& context : {Context(), Context(stopped)}) {
    std::atomic<int> alive{0};
    {
      OwnedScope scope(context);
      scope.launch(Start::undispatched, [&alive] {
        const Token token(alive);
        await_cancellation();
      });
      EXPECT_EQ(alive, 1);
    }
    EXPECT_EQ(alive, 0);
  }
}

TEST(RunTest, HasAClockToReadAndAdvance) {
  const auto body = [](TestScope& scope) {
    for (const auto wait : {0ms, 10ms, 20ms, 3'600'000ms}) scope.launch(LogAfter{wait, "job"});
    scope.run_current();
    log_event("current");
    scope.advance_time_by(10ms);
    scope.advance_time_by(5ms);
    log_event("advanced");
    scope.advance_until_idle();
    log_event("idle");
  };
  EXPECT_EQ(run_and_trace(body), "job current @10 job @15 advanced @20 job @3600000 job idle");
}

TEST(RunTest, CancelsItsBackgroundAtTheEndAndFailsWithIt) {
  const auto ticks = [](TestScope& scope) {
    scope.background().launch(AwaitCancellation{"stopped"});
    scope.background().launch([] {
      while (true) LogAfter{10ms, "tick"}();
    });
    delay(25ms);
    scope.advance_until_idle();
  };
  EXPECT_EQ(run_and_trace(ticks), "@10 tick @20 tick stopped");
  const auto fails = [](TestScope& scope) {
    scope.background().launch(FailAfter{1ms, "boom"});
    AwaitCancellation{"body"}();
  };
  EXPECT_EQ(run_and_trace(fails), "@1 body throws boom");
}

TEST(RunTest, WaitsForJobsOnOtherDispatchersBeyondItsPatience) {
  const auto body = [](Scope& /*scope*/) {
    log_event(with_context(dispatchers::io(), [] {
      // NOLINTNEXTLINE(fermata-blocking-call): the test needs a blocked thread
      std::this_thread::sleep_for(30ms);
      return ReturnAfter{30ms, 1}();
    }));
  };
  EXPECT_EQ(run_and_trace(body, {20ms, {}}), "1");
}

TEST(RunTest, HoldsItsClockForWorkOnOtherDispatchers) {
  // NOLINTNEXTLINE(fermata-blocking-call): the test needs a blocked thread
  const auto sleep = [] { std::this_thread::sleep_for(2ms), delay(1ms); };
  const auto spin = [] {
    while (true) ensure_active();
  };
  run_test({1h, {}}, [&](TestScope& scope) {
    with_timeout(1h, [&] { with_context(dispatchers::io(), sleep); });
    EXPECT_EQ(scope.now(), 0ms);
    EXPECT_FALSE(with_timeout_or_null(5ms, [&] { with_context(dispatchers::io(), spin); }));
    EXPECT_EQ(scope.now(), 5ms);
  });
}

[[suspend]] int read_reply(const Channel<int>& replies) { return *replies.receive() + 1; }

TEST(RunTest, ReportsADeadlockWithTheJobTreeAndUnwindsIt) {
  const auto body = [](TestScope& scope) {
    scope.background().launch([] {
      while (true) delay(1s);
    });
    scope.launch(JobName("client"), [] {
      const LogOnDestroy log_on_destroy{"unwound"};
      coroutine_scope([] { log_event(read_reply(Channel<int>())); });
    });
  };
  const std::string text = run_and_trace(body, {20ms, {}});
  EXPECT_TRUE(testing::internal::RE::PartialMatch(
      text,
      "unwound throws deadlock: no job of the test can go on\n"
      "job waits for its children\n"
      "  job \"client\" waits for a scope\n"
      "      in a lambda in test::RunTest_Reports[^\n]*, at line [0-9]+\n"
      "    scope \"client\" waits for Channel::receive\n"
      "        in test::read_reply\\(fermata::Channel<int> const&\\), at line [0-9]+\n"
      "        in a lambda in test::RunTest_Reports[^\n]*\n$"))
      << text;
}

TEST(RunTest, ReportsADeadlockThatCancellingDoesNotEnd) {
  static Continuation<void> forgotten;
  EXPECT_THROW(run_test({10ms, {}}, [] { park(forgotten); }), Deadlock);
}

}  // namespace
}  // namespace test
