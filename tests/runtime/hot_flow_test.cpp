// StateFlow and SharedFlow.
#include <memory>
#include <vector>

#include "trace.hpp"

namespace test {
namespace {

// Collects in the background, slowly.
Job watch(TestScope& scope, const Flow<int>& numbers, const char* name,
          std::chrono::milliseconds work = 10ms) {
  const auto handle = [name, work](int number) {
    log_event(name + std::to_string(number));
    delay(work);
  };
  return numbers.on_each(handle).launch_in(scope.background());
}

TEST(HotFlow, SharedServesWaitingEmittersInOrderAndSkipsCancelledOnes) {
  EXPECT_EQ(run_and_trace([](TestScope& scope) {
              const SharedFlow<int> numbers;
              scope.background().launch(Start::undispatched, [numbers] {
                numbers.collect([](int number) { log_event(number), delay(1ms); });
              });
              std::vector<Job> emitters;
              emitters.reserve(5);
              for (int number = 0; number < 5; ++number) {
                emitters.push_back(scope.launch([numbers, number] { numbers.send(number); }));
              }
              scope.run_current();
              emitters[1].cancel();  // its element is pending
              emitters[3].cancel();  // it waits to become the writer
              delay(1h);
            }),
            "0 @1 2 @2 4");
}

TEST(HotFlow, StateGivesEachCollectorTheLatestChange) {
  const auto body = [](TestScope& scope) {
    const StateFlow<int> state(1);
    watch(scope, state, "a");
    delay(1ms);
    state.set(2);
    state.update([](int old) { return old + 1; });
    watch(scope, state, "b");
    delay(20ms);
    state.set(state.value());
    delay(20ms);
  };
  EXPECT_EQ(run_and_trace(body), "a1 @1 b3 @10 a3");
}

TEST(HotFlow, SharedReplaysAndWaitsForItsSlowestCollector) {
  const auto body = [](TestScope& scope) {
    const SharedFlow<int> shared(1);
    shared.emit(1);
    shared.emit(2);
    const Job collector = watch(scope, shared, "a");
    yield();
    for (int number = 3; number <= 5; ++number) shared.emit(number);
    log_event(static_cast<int>(shared.collectors()));
    collector.cancel();
    shared.emit(6);
    log_event(static_cast<int>(shared.collectors()));
    log_event(shared.first());
  };
  EXPECT_EQ(run_and_trace(body), "a2 @10 a3 @20 a4 1 0 6");
}

TEST(HotFlow, SharedKeepsAnUnlimitedReplayWithABuffer) {
  const auto body = [](Scope& /*scope*/) {
    for (const std::size_t replay : {unlimited, unlimited - 1, std::size_t{1000}}) {
      const SharedFlow<int> shared(replay, 64);
      for (int number = 1; number <= 100; ++number) shared.send(number);
      log_event(Flow<int>(shared).take(100).fold(0, std::plus<>()));
    }
  };
  EXPECT_EQ(run_and_trace(body), "5050 5050 5050");
}

TEST(HotFlow, SharedServesEachCollectorAsSoonAsItIsIdle) {
  const auto body = [](TestScope& scope) {
    const SharedFlow<int> shared;
    watch(scope, shared, "a", 30ms);
    watch(scope, shared, "b", 20ms);
    watch(scope, shared, "c", 0ms);
    yield();
    shared.send(1);
    shared.send(2);
    log_event("sent");
  };
  EXPECT_EQ(run_and_trace(body), "a1 b1 c1 c2 @20 b2 @30 a2 sent");
}

TEST(HotFlow, SharedGivesACancelledElementToAllCollectorsOrToNone) {
  const auto body = [](TestScope& scope) {
    const SharedFlow<int> shared;
    const auto send_within = [&](std::chrono::milliseconds timeout, int number) {
      log_event(with_timeout_or_null(timeout, [&] { shared.send(number); }) ? "sent" : "retracted");
    };
    watch(scope, shared, "a", 30ms);
    watch(scope, shared, "b", 10ms);
    yield();
    shared.send(1);
    send_within(5ms, 2);
    send_within(10ms, 3);
    send_within(10ms, 4);  // `a` still lags by the previous element
    delay(1h);
  };
  EXPECT_EQ(run_and_trace(body), "a1 b1 @5 retracted @10 b3 @15 sent @25 retracted @30 a3");
}

TEST(HotFlow, SharedKeepsOnlyTheElementsToReplay) {
  const auto body = [](TestScope& scope) {
    const auto token = std::make_shared<int>();
    const SharedFlow<std::shared_ptr<int>> shared(2, 10);
    const Job collector = scope.launch([shared] {
      shared.collect([](const std::shared_ptr<int>& /*element*/) { await_cancellation(); });
    });
    yield();
    for (int count = 0; count < 8; ++count) shared.send(token);
    collector.cancel_and_join();
    log_event(static_cast<int>(token.use_count()) - 1);
  };
  EXPECT_EQ(run_and_trace(body), "2");
}

TEST(HotFlow, ACollectionOutlivesTheLastHandle) {
  SharedFlow<int> shared;
  StateFlow<int> state(1);
  const auto body = [&](Scope& scope) {
    const auto ignore = [](int /*number*/) {};
    scope.launch(Start::undispatched, [&shared, ignore] { shared.collect(ignore); });
    scope.launch(Start::undispatched, [&state, ignore] { state.collect(ignore); });
    shared = SharedFlow<int>();
    state = StateFlow<int>(2);
    log_event(static_cast<int>(shared.collectors()));
    scope.cancel_children();
  };
  EXPECT_EQ(run_and_trace(body), "0");
}

// Collectors come and go on other threads, while some sends time out.
TEST(HotFlow, SharedDeliversExactlyTheCompletedSendsAcrossThreads) {
  constexpr int last = 2000;
  const SharedFlow<int> shared(0, 1);
  const Flow<int> numbers = shared;
  const StateFlow<int> progress(0);
  std::vector<int> sent;
  std::vector<int> received[2];
  ThreadPool pool(3);
  run_blocking(pool, [&](Scope& scope) {
    for (std::vector<int>& output : received) {
      scope.launch(Start::undispatched, [&numbers, destination = &output] {
        *destination = numbers.take_while([](int number) { return number != last; }).to_vector();
      });
    }
    const Job visitor = scope.launch([&numbers] {
      while (true) numbers.first();
    });
    scope.launch([&progress] {
      Flow<int>(progress).take_while([](int number) { return number != last; }).to_vector();
    });
    for (int number = 0; number < last; ++number) {
      if (with_timeout_or_null(20us, [&] { shared.send(number); })) sent.push_back(number);
      progress.set(number + 1);
    }
    shared.send(last);
    visitor.cancel();
  });
  EXPECT_EQ(received[0], sent);
  EXPECT_EQ(received[1], sent);
}

}  // namespace
}  // namespace test
