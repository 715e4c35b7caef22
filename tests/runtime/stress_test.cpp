// Seeded races between jobs on several threads, built with AddressSanitizer and ThreadSanitizer.
#include <gtest/gtest.h>
#include <fermata/fermata.hpp>

#include <atomic>
#include <chrono>
#include <memory>
#include <random>
#include <vector>

#include "support.hpp"

namespace test {
namespace {

using namespace std::chrono_literals;
using namespace fermata;  // NOLINT(google-build-using-namespace)

#ifdef FERMATA_FULL_TESTS
constexpr int rounds = 30'000;
#else
constexpr int rounds = 600;
#endif

// Relaxed, so that it hides no race from the sanitizer.
class Tally {
 public:
  void add(int amount = 1) { count_.fetch_add(amount, std::memory_order_relaxed); }
  operator int() const { return count_.load(std::memory_order_relaxed); }

 private:
  std::atomic<int> count_{0};
};

class Stress : public testing::TestWithParam<unsigned> {
 public:
  // The sequence is fixed by the seed; which job gets which number is up to the threads.
  unsigned random(unsigned bound) {
    const unsigned draw = draws_.fetch_add(1, std::memory_order_relaxed);
    std::minstd_rand generator((GetParam() << 24U) + draw);
    generator.discard(2);
    return static_cast<unsigned>(generator() % bound);
  }

  [[suspend]] void dawdle() {
    for (unsigned turns = random(3); turns > 0; --turns) yield();
    for (volatile unsigned turns = random(400); turns > 0;) turns = turns - 1;
  }

  // Runs the operation under a timeout or a cancel that comes at about the moment of its end.
  // False if it was cut off.
  [[suspend]] bool disturbed(const Function<void()>& operation) {
    const auto call = [&operation] { operation(); };
    if (random(2) == 0) return with_timeout_or_null((random(80) + 1) * 1us, call).has_value();
    return coroutine_scope([this, &call](Scope& scope) {
      const Deferred<void> job = scope.async(call);
      dawdle();
      job.cancel();
      try {
        job.await();
        return true;
      } catch (const Cancelled&) {
        ensure_active();
        return false;
      }
    });
  }

  // Runs `lanes` jobs on the pool.
  void run(int lanes, const Function<void(int)>& lane) {
    run_blocking(pool, [&] { parallel_for(0, lanes, lane); });
  }

  ThreadPool pool{3};
  std::atomic<int> alive{0};

 protected:
  void TearDown() override { EXPECT_EQ(alive, 0); }

 private:
  std::atomic<unsigned> draws_{1};
};

INSTANTIATE_TEST_SUITE_P(Seeds, Stress, testing::Values(1U, 2U, 3U));

TEST_P(Stress, OneOfAResumeAndACancelWins) {
  Tally mismatches;
  Tally by_resume;
  Tally by_cancel;
  run(3, [&](int /*lane*/) {
    for (int round = 0; round < rounds; ++round) {
      Tally accepted;
      Tally received;
      Tally handled;
      Tally entered;
      coroutine_scope([&](Scope& scope) {
        const auto block = [&](const CancellableContinuation<Token>& caller) {
          entered.add();
          scope.launch([this, caller, &accepted, &handled] {
            caller.on_cancel([&handled] { handled.add(); });
            dawdle();
            accepted.add(caller.try_resume(Token(alive, 1)));
          });
        };
        const Job waiter = scope.launch(Start::undispatched, [&received, block] {
          received.add(suspend_cancellable_coroutine<Token>(block).number());
        });
        dawdle();
        waiter.cancel();
      });
      mismatches.add(entered != 1 || accepted != received || received + handled != 1);
      by_resume.add(received);
      by_cancel.add(handled);
    }
  });
  EXPECT_EQ(mismatches, 0);
  EXPECT_EQ(by_resume + by_cancel, 3 * rounds);
}

class Exchange : public Stress {
 public:
  using Box = std::unique_ptr<Token>;
  using Pipe = Channel<Box>;
  static constexpr int senders = 3;

  // Each send is tried until it succeeds, with the same element.
  [[suspend]] void send_all(int sender, const Function<void(Box&)>& send) {
    for (int number = sender * rounds; number < (sender + 1) * rounds; ++number) {
      Box box = std::make_unique<Token>(alive, number);
      while (!disturbed([&] { send(box); })) lost_by_sender.add(box == nullptr);
    }
  }

  [[suspend]] void receive_all(const Function<std::optional<Box>()>& receive) {
    for (bool open = true; open;) {
      std::optional<Box> box;
      if (!disturbed([&] { box = receive(); })) continue;
      open = box.has_value();
      if (open) times_received[static_cast<std::size_t>((*box)->number())].add();
    }
  }

  void expect_each_once(const Pipe& closed_last, const Function<void(Box&)>& send,
                        const Function<std::optional<Box>()>& receive) {
    std::atomic<int> sending{senders};
    run(senders * 2, [&](int lane) {
      if (lane >= senders) return receive_all(receive);
      send_all(lane, send);
      if (--sending == 0) closed_last.close();
    });
    EXPECT_EQ(lost_by_sender, 0);
    EXPECT_EQ(std::count(times_received.begin(), times_received.end(), 1), senders * rounds);
  }

  Tally lost_by_sender;
  std::vector<Tally> times_received{std::size_t{senders} * rounds};
};

INSTANTIATE_TEST_SUITE_P(Seeds, Exchange, testing::Values(0U, 1U, 4U));

TEST_P(Exchange, EachElementOfAChannelIsReceivedOnce) {
  const Pipe pipe(GetParam());
  expect_each_once(
      pipe, [&](Box& box) { pipe.send(std::move(box)); }, [&] { return pipe.receive(); });
}

TEST_P(Exchange, EachElementIsReceivedOnceWhenBothSidesSelect) {
  const Pipe direct;
  const Pipe buffered(GetParam());
  const auto send = [&](Box& box) {
    const auto sent = [] { return true; };
    // NOLINTNEXTLINE(bugprone-use-after-move)
    while (!select(on_send(direct, std::move(box), sent), on_send(buffered, std::move(box), sent),
                   on_timeout(20us, [] { return false; }))) {
    }
  };
  const auto receive = [&] {
    const auto pass = [](std::optional<Box> box) { return box; };
    return select(on_receive(buffered, pass), on_receive(direct, pass));
  };
  expect_each_once(buffered, send, receive);
}

TEST_P(Stress, CancelledWaitersPassLocksAndPermitsOn) {
  Mutex mutex;
  Semaphore semaphore(2);
  int guarded = 0;
  Tally entries;
  std::atomic<int> inside{0};
  Tally excess;
  run(6, [&](int /*lane*/) {
    for (int round = 0; round < rounds; ++round) {
      disturbed([&] {
        const Semaphore::Permit permit = semaphore.acquire();
        const Token counted(inside);
        excess.add(inside.load(std::memory_order_relaxed) > 2);
        const Mutex::Guard guard = mutex.lock();
        ++guarded;
        entries.add();
        dawdle();
      });
    }
  });
  EXPECT_EQ(guarded, entries);
  EXPECT_EQ(excess, 0);
  EXPECT_FALSE(mutex.is_locked());
  EXPECT_EQ(semaphore.available(), 2U);
}

TEST_P(Stress, ConfinementToOneThreadAtATimeProtectsPlainData) {
  ThreadPool single(1);
  LimitedDispatcher serial(pool, 1);
  int on_single = 0;
  int on_serial = 0;
  run(4, [&](int /*lane*/) {
    for (int round = 0; round < rounds; ++round) with_context(single, [&] { ++on_single; });
    with_context(serial, [&] {
      for (int round = 0; round < rounds; ++round) ++on_serial, yield();
    });
  });
  EXPECT_EQ(on_single, 4 * rounds);
  EXPECT_EQ(on_serial, 4 * rounds);
}

// A random tree, whose jobs await, cancel and select on their children.
struct Branch {
  Stress& stress;
  int depth;
  Token token;

  [[suspend]] Token operator()(Scope& scope) const {
    std::vector<Deferred<Token>> children;
    for (unsigned count = depth > 0 ? stress.random(4) : 0; count > 0; --count) {
      const Start start = stress.random(2) == 0 ? Start::queued : Start::undispatched;
      children.push_back(scope.async(start, Branch{stress, depth - 1, Token(stress.alive)}));
    }
    stress.dawdle();
    switch (children.empty() ? 0 : stress.random(5)) {
      case 1:
        scope.cancel_children();
        break;
      case 2:
        return children.back().await();
      case 3:
        await_all(children);
        break;
      case 4:
        select(on_join(children.front(), [] {}), on_join(children.back(), [] {}));
        break;
      default:
        break;
    }
    return Token(stress.alive);
  }
};

TEST_P(Stress, TreesThatGrowWhileTheyAreCancelledLeaveNothingBehind) {
  Tally leftovers;
  run(1, [&](int /*lane*/) {
    for (int round = 0; round < rounds; ++round) {
      try {
        disturbed([this] { coroutine_scope(Branch{*this, 4, Token(alive)}); });
      } catch (const Cancelled&) {
        ensure_active();
      }
      leftovers.add(alive);
    }
  });
  EXPECT_EQ(leftovers, 0);
}

TEST_P(Stress, EachOfManyRacingFailuresIsSeenOnce) {
  // They are made and kept here, because ThreadSanitizer cannot see how exceptions are counted.
  const std::vector<std::exception_ptr> failures{error("a"), error("b"), error("c")};
  Tally thrown;
  Tally seen;
  const LaterFailureHandler later(
      [&seen](const Context& /*context*/, const std::exception_ptr& /*failure*/) { seen.add(); });
  run(2, [&](int /*lane*/) {
    for (int round = 0; round < rounds / 4; ++round) {
      try {
        with_context(later, [&] {
          parallel_for(failures.begin(), failures.end(), [&](const std::exception_ptr& failure) {
            non_cancellable([this] { dawdle(); });
            thrown.add();
            std::rethrow_exception(failure);
          });
        });
      } catch (const std::runtime_error&) {
        seen.add();
      }
    }
  });
  EXPECT_GE(thrown, rounds / 4 * 2);
  EXPECT_EQ(seen, thrown);
}

TEST_P(Stress, TheLastHolderOfAMutexMayDestroyIt) {
  run(3, [this](int /*lane*/) {
    for (int round = 0; round < rounds / 3; ++round) {
      auto mutex = std::make_unique<Mutex>();
      Mutex::Guard guard = mutex->lock();
      parallel([&] { dawdle(), guard.release(); },
               [&] {
                 disturbed([&mutex] { mutex->lock().release(); });
                 mutex->lock().release();
                 mutex.reset();
               });
      EXPECT_EQ(mutex, nullptr);
    }
  });
}

TEST_P(Stress, OwnersAndTheirDispatchersComeAndGo) {
  for (int round = 0; round < rounds / 10; ++round) {
    ThreadPool own(1, 2);
    LimitedDispatcher limited(own, 2);
    OwnedScope scope(limited);
    for (int job = 0; job < 4; ++job) {
      scope.launch([this, token = Token(alive)] {
        while (true) with_context(pool, [this] { delay(random(20) * 1us); });
      });
    }
    std::this_thread::sleep_for(random(200) * 1us);
  }
  EXPECT_EQ(alive, 0);
}

}  // namespace
}  // namespace test
