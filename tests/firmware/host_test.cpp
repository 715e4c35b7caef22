// A ManualLoop on a host: threads and signals as its interrupts, and the layers above the base.
#include <gtest/gtest.h>
#include <fermata/fermata.hpp>

#include <pthread.h>
#include <array>
#include <atomic>
#include <csignal>
#include <string>
#include <thread>

#include "../runtime/support.hpp"

namespace test {
namespace {

using namespace std::chrono_literals;
using fermata::ManualLoop;

fermata::Ticks clock_time = 0;

class OnHost : public testing::Test {
 protected:
  OnHost() { clock_time = 0xFFFFFFF0; }

  // Gives the time that has passed.
  fermata::Ticks run_until_idle() {
    const fermata::Ticks begin = clock_time;
    for (loop.poll(); loop.idle_time() != ManualLoop::forever; loop.poll()) {
      clock_time += loop.idle_time();
    }
    return clock_time - begin;
  }

  ManualLoop loop{[] { return clock_time; }};
  fermata::StaticStack<1024> stack;
};

struct Item {
  int sender;
  int number;
};
constexpr int rounds = 2000;
fermata::LoopQueue<Item, 5> items;

TEST_F(OnHost, ThreadsAndASignalHandlerSendAtOnce) {
  static std::atomic<int> sent_by_handler;
  sent_by_handler = 0;
  static_cast<void>(std::signal(SIGUSR1, [](int /*number*/) {
    if (sent_by_handler < rounds && items.try_send({2, sent_by_handler})) ++sent_by_handler;
  }));
  const auto send = [](int sender) {
    for (int number = 0; number < rounds || sent_by_handler < rounds; std::this_thread::yield()) {
      if (number < rounds && items.try_send({sender, number})) ++number;
    }
  };
  std::thread interrupted(send, 0);
  std::thread other(send, 1);
  std::array<int, 3> next{};
  loop.start(stack, [&] {
    for (int count = 0; count < 3 * rounds; ++count) {
      const Item item = items.receive();
      EXPECT_EQ(item.number, next.at(item.sender)++);
    }
  });
  for (; stack.is_active(); std::this_thread::yield()) {
    if (sent_by_handler < rounds) pthread_kill(interrupted.native_handle(), SIGUSR1);
    loop.poll();
  }
  interrupted.join();
  other.join();
  EXPECT_EQ(next, (std::array{rounds, rounds, rounds}));
}

// The value arrives whole or stays with the sender, and the coroutine stays on the loop's thread.
TEST_F(OnHost, AResumeFromAThreadRacesATimeout) {
  using Value = std::unique_ptr<int>;
  fermata::LoopQueue<fermata::Continuation<Value>, rounds> requests;
  int taken = 0;
  std::thread interrupt([&] {
    for (int count = 0; count < rounds; std::this_thread::yield()) {
      const std::optional request = requests.try_receive();
      if (!request) continue;
      Value value = std::make_unique<int>(count++);
      request->resume(std::move(value));
      taken += static_cast<int>(value == nullptr);  // NOLINT(bugprone-use-after-move)
    }
  });
  int received = 0;
  loop.start(stack, [&, thread = std::this_thread::get_id()] {
    for (int count = 0; count < rounds; ++count) {
      const std::optional value = loop.with_timeout(1 + (count % 3), [&] {
        return fermata::suspend_coroutine<Value>([&](fermata::Continuation<Value> caller) {
          EXPECT_TRUE(requests.try_send(std::move(caller)));
        });
      });
      received += static_cast<int>(value && **value == count);
      EXPECT_EQ(std::this_thread::get_id(), thread);
    }
  });
  for (; stack.is_active(); ++clock_time) {
    loop.poll();
    if (clock_time % 2 == 0) std::this_thread::yield();
  }
  interrupt.join();
  EXPECT_EQ(received, taken);
}

TEST_F(OnHost, DelayAndWithTimeoutFollowTheLoopsClock) {
  fermata::LoopEvent never;
  Outcome<bool> outcome;
  outcome.start(
      [&] {
        fermata::delay(30 * 24h);  // longer than one wait of the loop's own
        return fermata::with_timeout_or_null(2s, [&] { never.wait(); }).has_value();
      },
      loop);
  EXPECT_EQ(run_until_idle(), std::chrono::milliseconds(30 * 24h + 2s).count());
  EXPECT_FALSE(outcome.value());
}

TEST_F(OnHost, AWaitOfTheLayersAboveIsEndedWithCancelled) {
  const fermata::Channel<int> channel;
  Log log;
  fermata::start_coroutine(
      stack, loop,
      [&] {
        if (!loop.with_timeout(5ms, [] { fermata::delay(1s); })) log.emplace_back("late");
        try {
          channel.receive();
        } catch (const fermata::Cancelled&) {
          log.emplace_back("cancelled");
          throw;
        }
      },
      [&](const fermata::Result<void>& /*result*/) { log.emplace_back("completion"); });
  EXPECT_EQ(run_until_idle(), 5);
  EXPECT_TRUE(stack.cancel());
  EXPECT_EQ(log, (Log{"late", "cancelled"}));
}

// Each body waits or computes forever, unless the loop ends it.
class EndlessBodies : public OnHost {
 protected:
  void start(const fermata::Function<void()>& body, fermata::Ticks timeout) {
    loop.start(erased_stack, [this, &body, timeout] {
      has_timed_out = !loop.with_timeout(timeout, body).has_value();
    });
  }

  fermata::StaticStack<2048, fermata::StackCheck::at_run_time> erased_stack;
  bool has_timed_out = false;
  int on_cancel_count = 0;
  fermata::CancellableContinuation<void> continuation;

  [[suspend]] void wait_for_callback() {
    fermata::suspend_cancellable_coroutine<void>([this](auto caller) {
      caller.on_cancel([this] { ++on_cancel_count; });
      continuation = caller;
    });
  }
};

TEST_F(EndlessBodies, ATimeoutOrACancelEndsScopesAndCancellableCalls) {
  const fermata::Function<void()> bodies[] = {
      [] { fermata::coroutine_scope([] { fermata::await_cancellation(); }); },
      [] {
        fermata::with_timeout(1h, [](auto& scope) { scope.launch([] { fermata::delay(1h); }); });
      },
      [this] { wait_for_callback(); },
  };
  for (const auto& body : bodies) {
    start(body, 5);
    EXPECT_EQ(run_until_idle(), 5);
    EXPECT_TRUE(std::exchange(has_timed_out, false));

    start(body, 5);
    loop.poll(), loop.poll();
    erased_stack.cancel();
    EXPECT_EQ(run_until_idle(), 0);
    EXPECT_FALSE(erased_stack.is_active());
    EXPECT_FALSE(has_timed_out);
  }
  EXPECT_EQ(on_cancel_count, 2);
  EXPECT_NO_THROW(std::exchange(continuation, {}).resume());
}

TEST_F(EndlessBodies, ATimeoutEndsABodyThatNeverWaits) {
  fermata::LoopEvent event;
  const auto spin = [] {
    for (;; ++clock_time) fermata::ensure_active();
  };
  const fermata::Function<void()> bodies[] = {
      spin,
      [&] { fermata::coroutine_scope(spin); },
      [] {
        for (;; ++clock_time) fermata::yield();
      },
      [&] {
        for (;; ++clock_time) event.signal(), event.wait();
      },
  };
  for (const auto& body : bodies) {
    start(body, 5);
    EXPECT_LE(run_until_idle(), 6);
    EXPECT_TRUE(std::exchange(has_timed_out, false));
  }
}

TEST_F(OnHost, AnExceptionPassesThroughATimeout) {
  std::string failure;
  for (const bool waits : {false, true}) {
    fermata::start_coroutine(
        stack, loop,
        [this, waits] {
          loop.with_timeout(9, [&] {
            if (waits) loop.delay(2);
            throw std::runtime_error("boom ");
          });
        },
        [&](const auto& result) { failure += describe(result.exception()); });
    EXPECT_EQ(run_until_idle(), waits ? 2 : 0);
  }
  EXPECT_EQ(failure, "boom boom ");
}

TEST_F(OnHost, ABodyThatCannotBeTakenLeavesTheStackIdle) {
  EXPECT_THROW(loop.start(stack, [fragile = ThrowOnMove(1)] {}), std::runtime_error);
  EXPECT_FALSE(stack.is_active());
}

TEST_F(OnHost, ALoopThatEndsFailsTheWaitsOfOtherCoroutines) {
  Outcome<void> own_wait;
  Outcome<void> timer;
  {
    ManualLoop short_lived([] { return clock_time; });
    own_wait.start([&] { short_lived.delay(1s); }, short_lived);
    timer.start([] { fermata::delay(1s); }, short_lived);
  }
  EXPECT_EQ(own_wait.failure(), "BrokenContinuation");
  EXPECT_EQ(timer.failure(), "BrokenContinuation");
}

}  // namespace
}  // namespace test
