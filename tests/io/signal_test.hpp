// wait_for_signal and SignalSet.
#pragma once

#include "support.hpp"

namespace test {

inline void raise_signal(int number) { EXPECT_EQ(std::raise(number), 0); }

TEST(Signal, ReachesEveryWaiterAndThenRestoresTheDisposition) {
  ASSERT_NE(std::signal(SIGUSR1, SIG_IGN), SIG_ERR);
  run([](Scope& scope) {
    const auto wait = [] { EXPECT_EQ(io::wait_for_signal({SIGUSR2, SIGUSR1}), SIGUSR1); };
    const std::array waiters{start(scope, wait), start(scope, wait)};
    EXPECT_TRUE(cancel_at_first_wait(scope, wait));
    raise_signal(SIGUSR1);
    for (const fermata::Job& waiter : waiters) waiter.join();
  });
  EXPECT_TRUE(std::signal(SIGUSR1, SIG_DFL) == SIG_IGN);
  EXPECT_TRUE(std::signal(SIGUSR2, SIG_DFL) == SIG_DFL);
}

TEST(Signal, ACaughtSignalWinsOverCancellation) {
  run([](Scope& scope) {
    int number = 0;
    const fermata::Job waiter = start(scope, [&] { number = io::wait_for_signal({SIGUSR1}); });
    raise_signal(SIGUSR1);
    waiter.cancel_and_join();
    EXPECT_EQ(number, SIGUSR1);
  });
}

TEST(Signal, ASetKeepsSignalsBetweenWaits) {
  io::SignalSet set{SIGUSR1, SIGUSR2};
  for (const int number : {SIGUSR2, SIGUSR1, SIGUSR2}) raise_signal(number);
  run([&](Scope& /*scope*/) {
    EXPECT_EQ(set.wait(), SIGUSR2);
    EXPECT_EQ(set.wait(), SIGUSR1);
    EXPECT_TRUE(times_out([&] { set.wait(); }));
    raise_signal(SIGUSR2);
    EXPECT_EQ(set.wait(), SIGUSR2);
  });
}

TEST(Signal, RejectsSignalsThatCannotBeCaught) {
  ASSERT_NE(std::signal(SIGHUP, SIG_DFL), SIG_ERR);
  run([](Scope& /*scope*/) {
    const auto invalid = std::errc::invalid_argument;
    expect_failure(invalid, "signal 9", [] { io::wait_for_signal({SIGHUP, SIGKILL}); });
    expect_failure(invalid, "signal 999", [] { io::wait_for_signal({999}); });
    expect_failure(invalid, "empty set", [] { io::wait_for_signal({}); });
  });
  EXPECT_TRUE(std::signal(SIGHUP, SIG_DFL) == SIG_DFL);
}

}  // namespace test
