#include <memory>
#include <vector>

#include "trace.hpp"

namespace test {
namespace {

// Emits 1, 2 and so on, each after the pause.
Flow<int> ticks(int count, std::chrono::milliseconds pause = 10ms, int scale = 1) {
  return flow<int>([=](Emit<int>& emit) {
    for (int number = 1; number <= count; ++number) {
      delay(pause);
      emit(number * scale);
    }
  });
}

Flow<int> failing_after_two() {
  return flow<int>([](Emit<int>& emit) {
    emit(1);
    emit(2);
    throw std::runtime_error("boom");
  });
}

// Tells the story of one collection, by a collector that takes that long for each element.
std::string collected(const Flow<int>& numbers, std::chrono::milliseconds work = 0ms) {
  return run_and_trace([&numbers, work](Scope& /*scope*/) {
    numbers.collect([work](int number) {
      delay(work);
      log_event(number);
    });
  });
}

void say_number(int number) { log_event(number); }

struct SlowTotal {
  [[suspend]] long operator()(const long& number) {
    delay(1ms);
    return total += number;
  }

  long total = 0;
};

TEST(Flow, CollectsIntoAFunctionOrAnObjectThatKeepsItsState) {
  const auto body = [](Scope& /*scope*/) {
    const auto fused = fermata::flow_of(1, 2);
    const Flow<int> erased = fused;
    fused.collect(say_number);
    erased.collect(say_number);
    SlowTotal slow;
    fused.collect(slow);
    erased.collect(slow);
    log_event(static_cast<int>(slow.total));
  };
  EXPECT_EQ(run_and_trace(body), "1 2 1 2 @4 6");
}

TEST(Flow, IsColdSequentialAndFused) {
  const auto numbers = flow<int>([](auto& emit) {
                         log_event("start");
                         for (int number = 1; number <= 4; ++number) emit(number);
                       })
                           .on_each([](int number) { log_event(-number); })
                           .filter([](int number) { return number % 2 == 0; })
                           .map([](int number) { return ReturnAfter{5ms, number * 10}(); });
  EXPECT_EQ(collected(numbers), "start -1 -2 @5 20 -3 -4 @10 40");
  EXPECT_EQ(collected(numbers.drop(1)), "start -1 -2 @5 -3 -4 @10 40");
}

TEST(Flow, TransformsScansChunksAndSkipsRepeats) {
  const auto twice = [](int number, auto& emit) { emit(number), emit(number); };
  EXPECT_EQ(collected(flow_of(1, 2).transform(twice)), "1 1 2 2");
  EXPECT_EQ(collected(ticks(3, 0ms).scan(0, std::plus<>())), "0 1 3 6");
  EXPECT_EQ(collected(as_flow(std::vector{1, 1, 2, 1}).distinct_until_changed()), "1 2 1");
  const auto last = [](const std::vector<int>& chunk) { return chunk.back(); };
  EXPECT_EQ(collected(ticks(5, 0ms).chunked(2).map(last)), "2 4 5");
}

TEST(Flow, TakeUnwindsTheSourceAndNothingElse) {
  const Flow<int> guarded = flow<int>([](Emit<int>& emit) {
    const LogOnDestroy log_on_destroy{"closed"};
    for (int number = 1;; ++number) emit(number);
  });
  EXPECT_EQ(collected(guarded.take(2)), "1 2 closed");
  EXPECT_EQ(collected(guarded.take(0)), "");
  EXPECT_EQ(collected(Flow<int>(guarded.buffer(1)).take(1)), "1 closed");
  EXPECT_EQ(collected(guarded.take_while([](int number) { return number < 2; }).take(9)),
            "1 closed");
}

TEST(Flow, EndsInAValueEvenOfAMoveOnlyType) {
  const auto body = [](Scope& /*scope*/) {
    const auto boxes = ticks(3).map([add = std::make_unique<int>(10)](int number) {
      return std::make_unique<int>(number + *add);
    });
    log_event(*boxes.first());
    log_event(*boxes.to_vector().back());
    log_event(ticks(3).fold(0, std::plus<>()));
    ticks(0).first();
  };
  EXPECT_EQ(run_and_trace(body), "@10 11 @40 13 @70 6 throws the flow has no first element");
}

TEST(Flow, IsCancelledAtItsNextEmit) {
  const auto body = [](Scope& scope) {
    with_timeout_or_null(25ms, [] { ticks(9).collect([](int number) { log_event(number); }); });
    ticks(2).on_each([](int number) { log_event(-number); }).launch_in(scope).join();
    flow_of(1, 2, 3).collect([&scope](int number) { log_event(number), scope.cancel(); });
  };
  EXPECT_EQ(run_and_trace(body), "@10 1 @20 2 @35 -1 @45 -2 1 throws Cancelled");
}

TEST(Flow, EmitsOnlyInItsCollectorsContextUnlessItFlowsOnAnother) {
  const auto emitting_with = [](const Context& context) -> Flow<int> {
    return flow<int>([context](Emit<int>& emit) { with_context(context, [&emit] { emit(1); }); });
  };
  EXPECT_EQ(collected(emitting_with({})), "1");
  EXPECT_EQ(collected(emitting_with(JobName("other"))),
            "throws a flow emits in the job and context of its collector; use flow_on or "
            "channel_flow");
  const auto is_named = [](int before) {
    return (before * 10) + static_cast<int>(current_context().get<JobName>() != nullptr);
  };
  EXPECT_EQ(collected(ticks(1).map(is_named).flow_on(JobName("up")).map(is_named)), "@10 110");
}

TEST(Flow, BuffersConflatesOrCancelsForASlowCollector) {
  EXPECT_EQ(collected(ticks(3), 25ms), "@35 1 @70 2 @105 3");
  EXPECT_EQ(collected(ticks(3).buffer(), 25ms), "@35 1 @60 2 @85 3");
  EXPECT_EQ(collected(ticks(3).conflate(), 25ms), "@35 1 @60 3");
  EXPECT_EQ(collected(failing_after_two().buffer(), 25ms), "@25 1 @50 2 throws boom");
  const auto latest = [](Scope& /*scope*/) {
    ticks(3).collect_latest([](int number) { log_event(ReturnAfter{25ms, number}()); });
  };
  EXPECT_EQ(run_and_trace(latest), "@55 3");
}

TEST(Flow, DebouncesAndSamples) {
  const Flow<int> bursts =
      flow_of(1, 2, 30, 3, 40, 4).on_each([](int pause) { delay(pause * 1ms); });
  EXPECT_EQ(collected(bursts.debounce(10ms)), "@13 2 @46 3 @80 4");
  EXPECT_EQ(collected(bursts.sample(25ms)), "@25 2 @50 3");
}

TEST(Flow, ZipsCombinesAndMerges) {
  const auto zipped = [](const Flow<int>& left, const Flow<int>& right) {
    return collected(left.zip(right, std::plus<>()));
  };
  EXPECT_EQ(zipped(ticks(9), ticks(2, 25ms, 100)), "@25 101 @50 202");
  EXPECT_EQ(zipped(ticks(1, 1h), ticks(0)), "");
  EXPECT_EQ(zipped(ticks(9), failing_after_two()), "@10 2 @20 4 throws boom");
  EXPECT_EQ(collected(ticks(3).combine(ticks(2, 14ms, 100), std::plus<>())),
            "@14 101 @20 102 @28 202 @30 203");
  EXPECT_EQ(collected(ticks(2).merge(ticks(1, 14ms, 100))), "@10 1 @14 100 @20 2");
}

TEST(Flow, FlattensInOrderTogetherOrOnlyTheLatest) {
  const auto inner = [](int number) { return ticks(2, 7ms, number * 100); };
  EXPECT_EQ(collected(ticks(2).flat_map_concat(inner)), "@17 100 @24 200 @41 200 @48 400");
  EXPECT_EQ(collected(ticks(2).flat_map_merge(inner)), "@17 100 @24 200 @27 200 @34 400");
  EXPECT_EQ(collected(ticks(2).flat_map_merge(inner, 1)), "@17 100 @24 200 @31 200 @38 400");
  EXPECT_EQ(collected(ticks(2).flat_map_latest(inner)), "@17 100 @27 200 @34 400");
}

TEST(Flow, CatchesAndRetriesOnlyWhatComesFromUpstream) {
  const Flow<int> caught = failing_after_two().catch_error(
      [](const std::exception_ptr& failure, Emit<int>& emit) { log_exception(failure), emit(0); });
  EXPECT_EQ(collected(caught), "1 2 boom 0");
  const auto fail = [](int /*number*/) { throw std::runtime_error("downstream"); };
  EXPECT_EQ(collected(caught.on_each(fail)), "throws downstream");
  EXPECT_EQ(collected(failing_after_two().retry(1)), "1 2 1 2 throws boom");

  const Flow<int> swallowing = flow<int>([](Emit<int>& emit) {
    log_thrown_exception([&emit] { emit(1); });
    emit(2);
  });
  EXPECT_EQ(
      collected(swallowing.on_each(fail)),
      "downstream throws a flow must not emit once its collector has thrown; use catch_error");
}

TEST(Flow, SeesHowItCompletes) {
  const auto watched = [](const Flow<int>& numbers) -> Flow<int> {
    return numbers.on_completion([](const std::exception_ptr& cause) { log_exception(cause); });
  };
  EXPECT_EQ(collected(watched(ticks(1))), "@10 1 no exception");
  EXPECT_EQ(collected(watched(failing_after_two())), "1 2 boom throws boom");
  EXPECT_EQ(collected(watched(ticks(9)).take(1)), "@10 1 Cancelled");
}

TEST(Flow, ComesFromJobsOrFromCallbacks) {
  EXPECT_EQ(collected(channel_flow<int>([](Scope& scope, Channel<int>& out) {
              scope.launch([&out] { out.send(ReturnAfter{5ms, 2}()); });
              out.send(1);
            })),
            "1 @5 2");
  const Flow<int> events = callback_flow<int>([](const Channel<int>& out) {
    out.try_send(1);
    out.try_send(2);
    out.close();
    return [] { log_event("unsubscribed"); };
  });
  EXPECT_EQ(collected(events), "1 2 unsubscribed");
  EXPECT_EQ(collected(events.take(1)), "1 unsubscribed");
}

TEST(Flow, KeepsEveryElementThatCallbacksSendByDefault) {
  const Flow<int> burst = callback_flow<int>([](const Channel<int>& out) {
    for (int number = 1; number <= 1000; ++number) out.try_send(number);
    out.close();
    return [] {};
  });
  EXPECT_EQ(collected(burst.drop(999)), "1000");
}

TEST(Flow, StartsMutableCallablesFreshInEachCollection) {
  const Flow<int> numbers = flow<int>([pending = std::vector{2, 1}](auto& send) mutable {
                              for (; !pending.empty(); pending.pop_back()) send(pending.back());
                            }).map([total = 0](int number) mutable { return total += number; });
  EXPECT_EQ(collected(numbers), "1 3");
  EXPECT_EQ(collected(numbers.zip(numbers, std::plus<>())), "2 6");
}

TEST(Flow, RejectsASecondCollectionOfAMutableCallableThatCannotBeCopied) {
  const Flow<int> once = as_flow(Sequence<int>(sequence<int>([](Yield<int>& yield) { yield(1); })));
  EXPECT_EQ(collected(once), "1");
  EXPECT_EQ(
      collected(once),
      "throws a flow with a mutable callable that cannot be copied can be collected only once");
}

}  // namespace
}  // namespace test
