// The calls that block a thread: ~OwnedScope and run_blocking.
#include <deque>
#include <functional>
#include <future>
#include <thread>

#include "trace.hpp"

namespace test {
namespace {

// A foreign loop that implements only `dispatch`.
class QueueDispatcher final : public Dispatcher {
 public:
  ~QueueDispatcher() { run_all(); }

  void dispatch(Runnable& runnable) noexcept override {
    const std::lock_guard lock(mutex_);
    queue_.push_back(&runnable);
  }

  void run_all() {
    std::unique_lock lock(mutex_);
    while (!queue_.empty()) {
      Runnable* const runnable = queue_.front();
      queue_.pop_front();
      lock.unlock();
      runnable->run();
      lock.lock();
    }
  }

 private:
  std::mutex mutex_;
  std::deque<Runnable*> queue_;
};

// Launches jobs that, after one turn each, are parked; the second suspends again in its clean-up.
void launch_jobs_in_each_state(Scope& scope, std::atomic<int>& alive_count) {
  scope.launch([token = Token(alive_count)] { await_cancellation(); });
  scope.launch([token = Token(alive_count)] {
    try {
      while (true) delay(1h);
    } catch (const Cancelled&) {
      non_cancellable([] { yield(), delay(10us); });
    }
  });
}

TEST(OwnedScopeDestructor, RunsNoOtherJob) {
  std::atomic<bool> has_other_run{false};
  const auto body = [&has_other_run](Scope& scope) {
    std::atomic<int> alive_count{0};
    has_other_run = false;
    std::optional<OwnedScope> owned(scope.context());
    launch_jobs_in_each_state(*owned, alive_count);
    yield();
    launch_jobs_in_each_state(*owned, alive_count);
    const Job other = scope.launch([flag = &has_other_run] { *flag = true; });
    owned.reset();
    EXPECT_EQ(alive_count, 0);
    EXPECT_FALSE(has_other_run);
    other.join();
  };
  ThreadPool one_thread(1);
  LimitedDispatcher limited(dispatchers::cpu(), 1);
  for (const Context& context :
       {Context(), Context(one_thread), Context(limited), Context(dispatchers::unconfined())}) {
    run_blocking(context, body);
  }
  run_test(body);
}

TEST(OwnedScopeDestructor, DoesNotNestWithItsSiblings) {
  std::atomic<int> alive_count{0};
  std::atomic<int> nested_count{0};
  const auto run_session = [&] {
    static thread_local int depth = 0;
    std::optional<OwnedScope> owned(current_context());
    launch_jobs_in_each_state(*owned, alive_count);
    yield();
    if (++depth > 1) ++nested_count;
    owned.reset();
    --depth;
  };
  ThreadPool pool(2);
  for (const Context& context : {Context(), Context(pool)}) {
    run_blocking(context, [&](Scope& scope) {
      for (int index = 0; index < 600; ++index) scope.launch(run_session);
    });
  }
  EXPECT_EQ(alive_count, 0);
  EXPECT_EQ(nested_count, 0);
}

TEST(OwnedScopeDestructor, FinishesItsJobsOnAForeignLoop) {
  QueueDispatcher queue;
  LimitedDispatcher limited(queue, 1);
  ManualLoop manual([] { return static_cast<Ticks>(std::clock()); });
  for (const Context& context : {Context(queue), Context(limited), Context(manual)}) {
    std::atomic<int> alive_count{0};
    Outcome<void> other;
    {
      OwnedScope owned(context);
      launch_jobs_in_each_state(owned, alive_count);
      if (context.dispatcher() == &manual) owned.launch([&] { manual.delay(1h); });
      queue.run_all(), manual.poll();
      launch_jobs_in_each_state(owned, alive_count);
      other.start([] {}, context);
    }
    EXPECT_EQ(alive_count, 0);
    EXPECT_FALSE(other.has_ended());
    queue.run_all(), manual.poll();
    EXPECT_TRUE(other.has_ended());
  }
}

TEST(OwnedScopeDestructor, RunsTheHopsOfABackgroundJobToItsThread) {
  QueueDispatcher user_interface;
  std::thread::id clean_up_thread;
  {
    std::atomic<bool> has_hopped{false};
    OwnedScope owned;
    owned.launch([&user_interface, &clean_up_thread, flag = &has_hopped] {
      try {
        with_context(user_interface, [flag] { *flag = true, await_cancellation(); });
      } catch (const Cancelled&) {
        non_cancellable([&] {
          with_context(user_interface, [&] { clean_up_thread = std::this_thread::get_id(); });
        });
      }
    });
    while (!has_hopped) user_interface.run_all();
  }
  EXPECT_EQ(clean_up_thread, std::this_thread::get_id());
}

TEST(OwnedScopeDestructor, LeavesJobsToTheThreadOfTheirLoop) {
  QueueDispatcher queue;
  std::atomic<bool> is_stopping{false};
  std::thread loop_thread([&] {
    for (; !is_stopping; std::this_thread::sleep_for(5ms)) queue.run_all();
  });
  std::thread::id unwinding_thread;
  {
    std::promise<void> started;
    OwnedScope owned(queue);
    owned.launch([promise = &started] { promise->set_value(), await_cancellation(); })
        .on_completion([&](const auto&) { unwinding_thread = std::this_thread::get_id(); });
    started.get_future().wait();
  }
  EXPECT_EQ(unwinding_thread, loop_thread.get_id());
  is_stopping = true;
  loop_thread.join();
}

TEST(OwnedScopeDestructor, FinishesItsJobsAfterTheThreadOfTheirLoopHasEnded) {
  QueueDispatcher queue;
  std::atomic<int> alive_count{0};
  {
    OwnedScope owned(queue);
    launch_jobs_in_each_state(owned, alive_count);
    std::thread([&] { queue.run_all(); }).join();
  }
  EXPECT_EQ(alive_count, 0);
}

TEST(OwnedScopeDestructor, ServesTheLoopIfItsCleanUpNeedsAnotherJob) {
  const Channel<int> channel;
  const int received = run_blocking([&](Scope& scope) {
    const auto receiver = scope.async([&] { return *channel.receive(); });
    OwnedScope(scope.context()).launch(Start::undispatched, [&] {
      non_cancellable([&] { channel.send(7); });
    });
    return receiver.await();
  });
  EXPECT_EQ(received, 7);
}

// Destroys a scope whose job runs `clean_up`, and returns how many such calls were nested.
[[suspend]] int destroy_scope_with_clean_up(const Function<void()>& clean_up) {
  static thread_local int depth = 0;
  std::optional<OwnedScope> owned(current_context());
  owned->launch(Start::undispatched, [&clean_up] {
    try {
      await_cancellation();
    } catch (const Cancelled&) {
      non_cancellable(clean_up);
    }
  });
  yield();
  ++depth;
  owned.reset();
  return depth--;
}

TEST(OwnedScopeDestructor, DoesNotNestWithSiblingsWhileItWaitsForAnotherJob) {
  constexpr int session_count = 100;
  const Channel<int> channel;
  const Function<void()> send_goodbye = [&channel] { channel.send(1); };
  ThreadPool one_thread(1);
  for (const Context& context : {Context(), Context(one_thread)}) {
    int max_depth = 0;
    run_blocking(context, [&](Scope& scope) {
      for (int index = 0; index < session_count; ++index) {
        scope.launch([&] {
          const int depth = destroy_scope_with_clean_up(send_goodbye);
          max_depth = std::max(max_depth, depth);
        });
      }
      for (int index = 0; index < session_count; ++index) channel.receive();
    });
    EXPECT_EQ(max_depth, 1);
  }
}

TEST(OwnedScopeDestructor, RunsASiblingThatHoldsTheLockThatItNeeds) {
  Mutex mutex;
  int locked_count = 0;
  const Function<void()> count_under_lock = [&] {
    const auto guard = mutex.lock();
    ++locked_count;
  };
  run_blocking([&](Scope& scope) {
    for (int index = 0; index < 20; ++index) {
      scope.launch([&, index] {
        if (index == 10) {
          const auto guard = mutex.lock();
          yield();
        }
        destroy_scope_with_clean_up(count_under_lock);
      });
    }
  });
  EXPECT_EQ(locked_count, 20);
}

TEST(OwnedScopeDestructor, RunsNoOtherJobHoweverLongACallbackTakes) {
  std::thread resumer;
  bool is_destroying = false;
  const Function<void()> wait_for_callback = [&] {
    is_destroying = true;
    suspend_coroutine<void>([&resumer](const Continuation<void>& continuation) {
      resumer = std::thread([continuation] {
        std::this_thread::sleep_for(700ms);
        continuation.resume();
      });
    });
    is_destroying = false;
  };
  run_blocking([&](Scope& scope) {
    const Job session = scope.launch([&] { destroy_scope_with_clean_up(wait_for_callback); });
    for (; !session.is_completed(); yield()) EXPECT_FALSE(is_destroying);
  });
  resumer.join();
}

TEST(OwnedScopeDestructor, ContinuesAnUndispatchedJobOfALoopThatHasNeverRun) {
  QueueDispatcher queue;
  ManualLoop manual([] { return static_cast<Ticks>(std::clock()); });
  const Function<void()> clean_up = [] { parallel([] { delay(10us); }, [] { yield(); }); };
  for (const Context& context : {Context(queue), Context(manual)}) {
    const Job job =
        OwnedScope(context).launch(Start::undispatched, [&clean_up] { non_cancellable(clean_up); });
    EXPECT_TRUE(job.is_completed());
  }
}

TEST(ExecutorDispatcher, ServesRunBlockingInThePlainHandlerThatFirstUsesIt) {
  std::deque<std::function<void()>> tasks;
  ExecutorDispatcher dispatcher([&](const auto& task) { tasks.emplace_back(task); });
  int value = 0;
  tasks.emplace_back([&] { value = run_blocking(dispatcher, [] { return yield(), 7; }); });
  for (; !tasks.empty(); tasks.pop_front()) tasks.front()();
  EXPECT_EQ(value, 7);
}

TEST(ExecutorDispatcher, AsksItsPredicateWhetherABlockedThreadMayRunJobs) {
  std::deque<std::function<void()>> tasks;
  ExecutorDispatcher dispatcher([&](const auto& task) { tasks.emplace_back(task); },
                                [] { return true; });
  EXPECT_EQ(run_blocking(dispatcher, [] { return yield(), 7; }), 7);
}

// The least that drives an ExternalLoop.
class DrivenLoop : public ExternalLoop {
 public:
  DrivenLoop() : ExternalLoop([this] { signal_.notify(); }) {}

  void run_until_completed(const Job& job) {
    for (auto idle_time = poll(); !job.is_completed(); idle_time = poll()) {
      signal_.wait_for(idle_time.value_or(24h));
    }
  }

 private:
  detail::WakeSignal signal_;
};

TEST(ExternalLoop, RunsTimersAndResumesFromOtherThreadsOnItsThread) {
  DrivenLoop loop;
  OwnedScope scope(loop);
  const auto body = [] {
    for (int round = 0; round < 50; ++round) with_context(dispatchers::io(), [] {}), delay(10us);
    // An unconfined job continues on the thread that fires the timeout.
    std::thread::id thread;
    with_timeout_or_null(1ms, [&thread](Scope& inner) {
      inner.launch(dispatchers::unconfined(), Start::undispatched, [] { await_cancellation(); })
          .on_completion([&thread](const auto&) { thread = std::this_thread::get_id(); });
    });
    return thread;
  };
  const auto timeout_thread = scope.async(body);
  loop.run_until_completed(timeout_thread);
  EXPECT_EQ(timeout_thread.completed_result(), std::this_thread::get_id());
}

TEST(ExternalLoop, ServesBlockingCallsAndNestedLoops) {
  DrivenLoop loop;
  std::atomic<int> alive_count{0};
  {
    Job inner;
    OwnedScope scope(loop);
    launch_jobs_in_each_state(scope, alive_count);
    const Job outer = scope.launch([&loop, job = &inner] { loop.run_until_completed(*job); });
    inner = scope.launch([] { delay(1ms); });
    loop.run_until_completed(outer);
    EXPECT_EQ(run_blocking(loop, [] { return delay(1ms), 7; }), 7);
  }
  EXPECT_EQ(alive_count, 0);
}

TEST(ExternalLoop, FailsPendingDelaysWhenDestroyed) {
  Outcome<void> outcome;
  {
    DrivenLoop loop;
    outcome.start([] { delay(1h); }, loop);
    EXPECT_GT(loop.poll(), 30min);
  }
  EXPECT_EQ(outcome.failure(), "BrokenContinuation");
}

TEST(RunBlocking, ThrowsAtItsNestingLimitAndServesEveryOtherCall) {
  const CompletableDeferred<void> released;
  int rejected_count = 0;
  const auto wait_for_release = [&] {
    try {
      run_blocking([&] { with_timeout(1h, [&] { released.await(); }); });
    } catch (const NestingLimitExceeded& error) {
      EXPECT_NE(std::string(error.what()).find("nesting limit of 500"), std::string::npos);
      ++rejected_count;
    }
  };
  run_blocking([&](Scope& scope) {
    for (int index = 0; index < 600; ++index) scope.launch(wait_for_release);
    scope.launch([&] { released.complete(); });
  });
  EXPECT_EQ(rejected_count, 101);
}

TEST(RunBlocking, StaysWithinItsNestingLimitIfCallsOnlyDelay) {
  int finished_count = 0;
  run_blocking([&](Scope& scope) {
    for (int index = 0; index < 600; ++index) {
      scope.launch([&] { finished_count += run_blocking([] { return delay(1ms), 1; }); });
    }
  });
  EXPECT_EQ(finished_count, 600);
}

}  // namespace
}  // namespace test
