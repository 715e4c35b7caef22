// Replaces the global operator new, so it is a program of its own.
#include <gtest/gtest.h>
#include <fermata/fermata.hpp>

#include <chrono>
#include <cstdlib>
#include <new>
#include <utility>
#include <vector>

#include "support.hpp"

namespace {

long allocations = 0;
long deallocations = 0;
long allocations_until_failure = 0;
std::size_t bytes_requested = 0;

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  void* const memory = --allocations_until_failure == 0 ? nullptr : std::malloc(size + 1);
  if (memory == nullptr) throw std::bad_alloc();
  ++allocations;
  bytes_requested += size;
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  if (memory != nullptr) ++deallocations;
  std::free(memory);
}
void operator delete(void* memory, std::size_t /*size*/) noexcept { ::operator delete(memory); }

namespace test {
namespace {

using namespace std::chrono_literals;
using fermata::Channel;
using fermata::Continuation;
using fermata::Scope;

class Meter {
 public:
  [[nodiscard]] long made() const { return allocations - allocations_; }
  [[nodiscard]] long held() const { return made() - (deallocations - deallocations_); }

 private:
  long allocations_ = allocations;
  long deallocations_ = deallocations;
};

[[suspend]] int ready(int value) {
  return fermata::suspend_coroutine<int>(
      [value](const Continuation<int>& caller) { caller.resume(value); });
}

[[suspend]] int fib(int n) {
  if (n < 2) return ready(n);
  return fib(n - 1) + fib(n - 2);
}

[[suspend]] int descend(int depth) {
  if (depth == 0) return 0;
  return descend(depth - 1) + 1;
}

TEST(Allocations, RecursionThatDoesNotWaitAddsNoneToTheCoroutinesOwn) {
  Outcome<int> outcome;
  const Meter meter;
  outcome.start([] { return fib(20); });
  EXPECT_EQ(meter.made(), 1);
  EXPECT_EQ(meter.held(), 0);
  EXPECT_EQ(outcome.value(), 6765);
}

TEST(Allocations, NoneToSuspendCopyOrResume) {
  Outcome<int> outcome;
  Continuation<int> parked;
  outcome.start([&] {
    int sum = 0;
    for (int round = 0; round < 1000; ++round) sum += park(parked);
    return sum;
  });
  const Meter meter;
  while (!outcome.has_ended()) Continuation<int>(parked).resume(1);
  EXPECT_EQ(meter.made(), 0);
  EXPECT_EQ(outcome.value(), 1000);
}

TEST(Allocations, SegmentsAreReusedAndOnlyTheFirstOutlivesTheCoroutine) {
  Outcome<int> outcome;
  Continuation<void> parked;
  const Meter meter;
  outcome.start([&] {
    descend(300);  // needs less than the 16 KiB that a suspended stack retains
    park(parked);
    for (int round = 0; round < 100; ++round) descend(300);
    return 1;
  });
  const long after_first_descent = meter.made();
  EXPECT_GT(after_first_descent, 1);
  parked.resume();
  EXPECT_EQ(meter.made(), after_first_descent);
  EXPECT_EQ(meter.held(), 1);
  parked = {};
  EXPECT_EQ(meter.held(), 0);
}

TEST(Allocations, DeepRecursionReusesSegmentsUntilItSuspends) {
  Outcome<int> outcome;
  Continuation<void> parked;
  const Meter meter;
  long after_first_descent = 0;
  long after_last_descent = 0;
  long held_before_suspension = 0;
  outcome.start([&] {
    descend(1000);
    after_first_descent = meter.made();
    for (int round = 0; round < 100; ++round) descend(1000);
    after_last_descent = meter.made();
    held_before_suspension = meter.held();
    park(parked);
    return 1;
  });
  EXPECT_LT(meter.held(), held_before_suspension);
  EXPECT_EQ(after_last_descent, after_first_descent);
  parked.resume();
}

// One round of each kind of wait.
[[suspend]] void use_every_primitive(Scope& scope, fermata::Mutex& mutex,
                                     const Channel<int>& channel) {
  const auto guard = mutex.lock();
  const fermata::Deferred<int> sum = scope.async([&mutex, &channel] {
    const int first = *channel.receive();
    const int second = fermata::select(
        fermata::on_receive(channel, [](std::optional<int> element) { return *element; }),
        fermata::on_timeout(1h, [] { return 0; }));
    return first + second + static_cast<int>(mutex.is_locked());
  });
  fermata::with_timeout(1h, [&] {
    channel.send(1);
    fermata::yield();
    channel.send(2);
  });
  const fermata::Job sleeper = scope.launch([] { fermata::delay(1h); });
  const int value = sum.await();
  sleeper.cancel_and_join();
  if (value != 4) throw std::logic_error("a value was lost");
}

TEST(Allocations, NoneOnceJobsReuseTheMemoryOfEarlierOnes) {
  const Meter whole;
  const long made = fermata::run_blocking([](Scope& scope) {
    fermata::Mutex mutex;
    const Channel<int> channel;
    for (int round = 0; round < 5; ++round) use_every_primitive(scope, mutex, channel);
    const Meter meter;
    for (int round = 0; round < 100; ++round) use_every_primitive(scope, mutex, channel);
    return meter.made();
  });
  EXPECT_EQ(made, 0);
  EXPECT_EQ(whole.held(), 0);
}

[[suspend]] int park_at_depth(int depth) {
  if (depth > 1) return park_at_depth(depth - 1) + 1;
  fermata::await_cancellation();
  return 1;
}

TEST(Allocations, AMillionParkedJobsTakeOneEachAndLeaveNothing) {
  constexpr long jobs = 1'000'000;
  const Meter whole;
  fermata::run_blocking([](Scope& scope) {
    const Meter meter;
    const std::size_t bytes_before = bytes_requested;
    for (long job = 0; job < jobs; ++job) scope.launch([] { return park_at_depth(5); });
    fermata::yield();
    EXPECT_EQ(meter.made(), long{jobs});
    EXPECT_LE((bytes_requested - bytes_before) / jobs, 312U);
    scope.cancel_children();
  });
  EXPECT_EQ(whole.held(), 0);
}

[[suspend]] long count_tree(Scope& scope, int depth) {
  if (depth == 0) return 1;
  fermata::Deferred<long> children[10];
  for (fermata::Deferred<long>& child : children) {
    child = scope.async([depth](Scope& inner) { return count_tree(inner, depth - 1); });
  }
  long count = 1;
  for (const fermata::Deferred<long>& child : children) count += child.await();
  return count;
}

TEST(Allocations, APoolHoldsLittleOfATreeAtOnce) {
  fermata::ThreadPool pool(1);
  const Meter meter;
  EXPECT_EQ(fermata::run_blocking(pool, [](Scope& scope) { return count_tree(scope, 5); }),
            111'111);
  EXPECT_LT(meter.made(), 2'000);
}

TEST(Allocations, OneForEachParallelCallWhoseBodiesDoNotWait) {
  fermata::run_blocking([] {
    const Meter meter;
    const auto [one, two, three] =
        fermata::parallel([] { return 1; }, [] { return ready(2); }, [] { return 3; });
    EXPECT_EQ(one + two + three, 6);
    fermata::parallel_for(0, 1000, [](int number) { ready(number); });
    EXPECT_EQ(meter.made(), 2);
  });
}

TEST(Allocations, AJobThatOutgrowsItsSegmentEnlargesThatOfTheNext) {
  fermata::run_blocking([](Scope& scope) {
    const auto allocations_of_a_job = [&scope] {
      const Meter meter;
      scope.launch(fermata::Start::undispatched, [] { return park_at_depth(12); });
      return meter.made();
    };
    EXPECT_EQ(allocations_of_a_job(), 2);
    for (int job = 0; job < 8; ++job) allocations_of_a_job();
    EXPECT_EQ(allocations_of_a_job(), 1);
    scope.cancel_children();
  });
}

#if __SIZEOF_POINTER__ == 8
TEST(Sizes, OfAJobAndOfFrames) {
  EXPECT_EQ(sizeof(fermata::detail::Coroutine), 128U);
  EXPECT_EQ(sizeof(fermata::detail::JobState), 184U);
  const auto bytes_on_stack = [](int depth) {
    return fermata::run_blocking([depth](Scope& scope) {
      const fermata::Job job =
          scope.launch(fermata::Start::undispatched, [depth] { return park_at_depth(depth); });
      const std::size_t bytes = fermata::abi::used_in_segment(job.state()->leaf());
      job.cancel();
      return bytes;
    });
  };
  EXPECT_EQ(bytes_on_stack(1), 32U);
  EXPECT_EQ(bytes_on_stack(5), 32U + (4 * 16));
}
#endif

TEST(Allocations, OneForAFunctionAndNoneToCallIt) {
  Outcome<long> outcome;
  const Meter meter;
  const fermata::Function<long(int)> function = [](const int& value) { return ready(value); };
  outcome.start([&] { return function(1) + function(2); });
  EXPECT_EQ(meter.made(), 2);
  EXPECT_EQ(outcome.value(), 3);
}

TEST(AllocationFailure, OfASegmentFailsTheCall) {
  Outcome<int> outcome;
  const Meter meter;
  outcome.start([] {
    allocations_until_failure = 1;
    return descend(1000);
  });
  EXPECT_EQ(meter.held(), 0);
  EXPECT_THROW(outcome.value(), std::bad_alloc);
}

[[suspend]] int use_all_that_allocates(Scope& scope) {
  const fermata::CompletableDeferred<int> seed;
  const Channel<int> numbers =
      fermata::produce<int>(scope, fermata::unlimited, [seed](Channel<int>& out) {
        for (int count = seed.await(); count > 0; --count) out.send(descend(20));
      });
  seed.complete(5);
  std::vector<fermata::Deferred<int>> parts;
  while (const std::optional<int> number = numbers.receive()) {
    parts.push_back(scope.async(fermata::JobName("a name too long to be stored in place"),
                                [value = *number] { return value; }));
  }
  const std::vector<int> values = fermata::await_all(parts);
  int sum = 0;
  fermata::parallel_for(values.begin(), values.end(), [&sum](int value) {
    fermata::with_timeout(1h, [] { fermata::yield(); });
    sum += value;
  });
  return sum;
}

TEST(AllocationFailure, AtAnyPointComesOutAsBadAllocAndLeaksNothing) {
  const auto attempt = [](long failing) {
    const Meter meter;
    allocations_until_failure = failing;
    int sum = -1;
    try {
      sum = fermata::run_blocking([](Scope& scope) { return use_all_that_allocates(scope); });
    } catch (const std::bad_alloc&) {
      sum = 0;
    }
    const bool failed = std::exchange(allocations_until_failure, 0) <= 0;
    EXPECT_EQ(sum, failed ? 0 : 100) << "allocation " << failing;
    EXPECT_EQ(meter.held(), 0) << "allocation " << failing;
    return failed;
  };
  long failing = 1;
  while (attempt(failing)) ++failing;
  EXPECT_GT(failing, 20);
}

}  // namespace
}  // namespace test
