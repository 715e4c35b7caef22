// Timeouts whose body never suspends, and the conversion of durations.
#include <fermata/continuation.hpp>

#include <limits>
#include <thread>

#include "trace.hpp"

namespace test {
namespace {

// Every check that follows it is after the deadline of `with_timeout(short_timeout, ...)`.
constexpr auto short_timeout = 2ms;
void block_past_deadline() { std::this_thread::sleep_for(short_timeout + 1ms); }

[[suspend]] bool is_timed_out_by(const Function<void(Scope&)>& check) {
  const auto body = [&check](Scope& scope) {
    block_past_deadline();
    check(scope);
  };
  return !with_timeout_or_null(short_timeout, body).has_value();
}

void throw_unless(bool is_active) {
  if (!is_active) throw Cancelled();
}

TEST(Deadline, IsSeenByTheFirstCheckOnEveryDispatcher) {
  const Channel<int> channel(unlimited);
  Mutex mutex;
  const Function<void(Scope&)> checks[] = {
      [](Scope& /*scope*/) { ensure_active(); },
      [](Scope& /*scope*/) { throw_unless(is_active()); },
      [](Scope& scope) { throw_unless(scope.is_active()); },
      [](Scope& scope) { throw_unless(!scope.job().is_cancelled()); },
      [](Scope& /*scope*/) { delay(0ms); },
      [](Scope& /*scope*/) { yield(); },
      [&](Scope& /*scope*/) { channel.send(1); },
      [&](Scope& /*scope*/) { channel.try_send(1), channel.receive(); },
      [&](Scope& /*scope*/) { const auto guard = mutex.lock(); },
      [](Scope& /*scope*/) { select(on_timeout(0ms, [] {})); },
      [](Scope& /*scope*/) { Job().join(); },
      [](Scope& /*scope*/) { coroutine_scope([] {}); },
      [](Scope& /*scope*/) { flow_of(1).collect([](int /*value*/) {}); },
      [](Scope& scope) { scope.launch([] {}); },
  };
  ThreadPool pool(1);
  for (const Context& context : {Context(), Context(pool), Context(dispatchers::unconfined())}) {
    for (const auto& check : checks) {
      EXPECT_TRUE(run_blocking(context, [&] { return is_timed_out_by(check); }))
          << "check " << &check - checks;
    }
  }
}

TEST(Deadline, StopsAParallelForOfPlainCalls) {
  int call_count = 0;
  const auto body = [&] {
    parallel_for(0, 1000, [&](int /*index*/) { ++call_count, block_past_deadline(); });
  };
  EXPECT_THROW(run_blocking([&] { with_timeout(short_timeout, body); }), TimedOut);
  EXPECT_LE(call_count, 1);
}

TEST(Deadline, ReachesChildrenAndInnerTimeoutsButNotNonCancellable) {
  const auto spin = [] {
    while (true) ensure_active();
  };
  run_blocking([&] {
    EXPECT_FALSE(with_timeout_or_null(1ms, [&](Scope& scope) { scope.launch(spin); }));
    EXPECT_FALSE(with_timeout_or_null(1ms, [&] { with_timeout(1h, spin); }));
    EXPECT_FALSE(*with_timeout_or_null(1h, [&] { return with_timeout_or_null(1ms, spin); }));
    const auto shielded = [] {
      return non_cancellable([] { return block_past_deadline(), is_active(); });
    };
    EXPECT_TRUE(with_timeout(short_timeout, shielded));
    EXPECT_TRUE(is_active());
  });
}

TEST(Deadline, IsSeenOnAnotherDispatcherWhileItsLoopIsBlocked) {
  std::atomic<bool> has_ended{false};
  const auto body = [&has_ended](Scope& scope) {
    const auto spin = [] {
      with_timeout(1h, [] {
        while (true) ensure_active();
      });
    };
    scope.launch(dispatchers::cpu(), spin).on_completion([&](const auto&) { has_ended = true; });
    while (!has_ended) std::this_thread::yield();
  };
  EXPECT_THROW(run_blocking([&] { with_timeout(1ms, body); }), TimedOut);
}

TEST(Deadline, FollowsTheClockOfAManualLoop) {
  static Ticks ticks = 0;
  ManualLoop loop([] { return ticks; });
  Outcome<bool> outcome;
  const auto count = [] {
    for (ticks = 0; is_active();) ++ticks;
  };
  ticks = 0;
  outcome.start([&] { return with_timeout_or_null(7ms, count).has_value(); }, loop);
  loop.poll();
  EXPECT_TRUE(outcome.has_ended());
  EXPECT_EQ(ticks, 7U);
}

template <class Rep, std::intmax_t Numerator, std::intmax_t Denominator = 1>
std::int64_t count_nanoseconds(Rep count) {
  using Duration = std::chrono::duration<Rep, std::ratio<Numerator, Denominator>>;
  return detail::to_nanoseconds(Duration(count)).count();
}

TEST(Duration, ConvertsExactlyOrSaturates) {
  using std::int64_t;
  constexpr int64_t max = std::numeric_limits<int64_t>::max();
  EXPECT_EQ((count_nanoseconds<int64_t, 1, 3>(1)), 333'333'334);
  EXPECT_EQ((count_nanoseconds<int64_t, 1, 3>(27'000'000'001)), 9'000'000'000'333'333'334);
  EXPECT_EQ((count_nanoseconds<int64_t, 1, 44'100>(44'100LL * 9'000'000'000)), 9e18);
  EXPECT_EQ((count_nanoseconds<int64_t, 1, std::atto::den>(max)), 9'223'372'037);
  EXPECT_EQ((count_nanoseconds<int64_t, max - 1, max>(5)), 5'000'000'000);
  EXPECT_EQ((count_nanoseconds<int64_t, std::exa::num>(1)), max);
  EXPECT_EQ((count_nanoseconds<std::uint64_t, 1, std::nano::den>(~0ULL)), max);
  EXPECT_EQ((count_nanoseconds<std::int8_t, 3600>(127)), 457'200'000'000'000);
  EXPECT_EQ((count_nanoseconds<int, 1>(-1)), 0);
  EXPECT_EQ((count_nanoseconds<double, 1>(0.1)), 100'000'000);
  EXPECT_EQ((count_nanoseconds<double, 1, 1000>(static_cast<double>(max) / 1e6)), max);
  EXPECT_EQ((count_nanoseconds<float, 1>(9.223372e9F)), max);
  EXPECT_EQ((count_nanoseconds<float, 1, std::atto::den>(1e-40F)), 1);
}

TEST(Duration, ConvertsToTicksFromAnyUnit) {
  using std::chrono::duration;
  EXPECT_EQ(ManualLoop::ticks(duration<std::int64_t, std::atto>(std::atto::den + 1)), 1001U);
  EXPECT_EQ(ManualLoopAt<1>::ticks(duration<double, std::exa>(1e-18)), 1U);
  EXPECT_EQ(ManualLoopAt<32768>::ticks(duration<int, std::ratio<1, 3>>(1)), 10923U);
}

}  // namespace
}  // namespace test
