// Seeded races between threads, built with ThreadSanitizer.
#include <gtest/gtest.h>
#include <fermata/fermata.hpp>

#include <atomic>
#include <functional>
#include <future>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "support.hpp"

namespace test {
namespace {

using fermata::Continuation;
using fermata::RawContinuation;
using fermata::Scope;
using fermata::Step;

constexpr int rounds = 2000;

void spin(unsigned turns) {
  for (volatile unsigned turn = 0; turn < turns;) turn = turn + 1;
}

// A thread that runs one action at a time. It polls, so that an action starts close enough to the
// call of `post` to race with what follows that.
class RacingThread {
 public:
  RacingThread() : thread_([this] { serve(); }) {}
  ~RacingThread() {
    post(nullptr);
    thread_.join();
  }

  void post(std::function<void()> action) {
    while (posted_) std::this_thread::yield();
    action_ = std::move(action);
    ++unfinished_;
    posted_ = true;
  }

  void wait() const {
    while (unfinished_ > 0) std::this_thread::yield();
  }

 private:
  void serve() {
    for (bool serving = true; serving; --unfinished_) {
      while (!posted_) std::this_thread::yield();
      const std::function<void()> action = std::exchange(action_, nullptr);
      posted_ = false;
      serving = action != nullptr;
      if (serving) action();
    }
  }

  std::function<void()> action_;
  std::atomic<bool> posted_{false};
  std::atomic<int> unfinished_{0};
  std::thread thread_;
};

class LoopThread {
 public:
  LoopThread() : thread_([this] { loop.run(); }) {}
  ~LoopThread() {
    loop.stop();
    thread_.join();
  }

  fermata::EventLoop loop;

 private:
  std::thread thread_;
};

class Race : public testing::TestWithParam<unsigned> {
 protected:
  unsigned jitter() { return static_cast<unsigned>(random_() % 300); }

  // Has the rival resume with a token, and count whether that was accepted.
  void post_resume(const Continuation<Token>& caller, int number) {
    rival.post([this, caller, number, turns = jitter()] { try_resume(caller, number, turns); });
  }

  void try_resume(const Continuation<Token>& caller, int number, unsigned turns) {
    spin(turns);
    try {
      caller.resume(Token(alive, number));
      accepted.fetch_add(1, std::memory_order_relaxed);
    } catch (const fermata::AlreadyResumed&) {
      refused.fetch_add(1, std::memory_order_relaxed);
    }
  }

  void TearDown() override {
    rival.wait();
    EXPECT_EQ(alive, 0);
  }

  std::atomic<int> alive{0};
  std::atomic<int> accepted{0};
  std::atomic<int> refused{0};
  RacingThread rival;

 private:
  std::minstd_rand random_{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Seeds, Race, testing::Values(1U, 2U, 3U));

TEST_P(Race, AResumeMeetsTheSuspendingThreadOfALoop) {
  const std::thread::id home = std::this_thread::get_id();
  const int right = fermata::run_blocking([&] {
    int count = 0;
    for (int round = 0; round < rounds; ++round) {
      const Token token = fermata::suspend_coroutine<Token>([&](const Continuation<Token>& caller) {
        post_resume(caller, round);
        spin(jitter());
      });
      if (token.number() == round && std::this_thread::get_id() == home) ++count;
    }
    return count;
  });
  EXPECT_EQ(right, rounds);
}

TEST_P(Race, ARawResumeMeetsTheSuspendingThread) {
  for (int round = 0; round < rounds; ++round) {
    Outcome<std::string> outcome;
    outcome.start([&] {
      const std::string local = "a local that lives across the suspension: ";
      return local + fermata::suspend_coroutine_unintercepted_or_return<std::string>(
                         [&](RawContinuation<std::string> raw) {
                           rival.post([raw, turns = jitter()] {
                             spin(turns);
                             raw.resume("resumed");
                           });
                           spin(jitter());
                           return fermata::suspended;
                         });
    });
    rival.wait();
    ASSERT_EQ(outcome.value(), "a local that lives across the suspension: resumed");
  }
}

TEST_P(Race, OneOfTwoResumesWins) {
  for (int round = 0; round < rounds; ++round) {
    Outcome<Token> outcome;
    Continuation<Token> parked;
    outcome.start([&] { return park(parked); });
    post_resume(parked, 1);
    try_resume(std::exchange(parked, {}), 2, jitter());
    rival.wait();
    ASSERT_EQ(outcome.failure(), "no exception");
  }
  EXPECT_EQ(accepted, rounds);
  EXPECT_EQ(refused, rounds);
}

TEST_P(Race, AResumeMeetsAValueFromTheBlock) {
  int won_by_resume = 0;
  for (int round = 0; round < rounds; ++round) {
    Outcome<Token> outcome;
    outcome.start([&] {
      return fermata::suspend_coroutine_unintercepted_or_return<Token>(
          [&](RawContinuation<Token> raw) -> Step<Token> {
            post_resume(raw.intercepted(), 1);
            spin(jitter() * 4);
            return Token(alive, 0);
          });
    });
    rival.wait();
    won_by_resume += outcome.value().number();
  }
  EXPECT_EQ(accepted, won_by_resume);
  EXPECT_EQ(refused, rounds - won_by_resume);
}

TEST_P(Race, AResumeMeetsAnExceptionFromTheBlock) {
  for (int round = 0; round < rounds; ++round) {
    Outcome<Token> outcome;
    outcome.start([&] {
      return fermata::suspend_coroutine<Token>([&](const Continuation<Token>& caller) {
        rival.post([this, caller, turns = jitter() * 20] { try_resume(caller, 1, turns); });
        throw std::runtime_error("boom");
      });
    });
    ASSERT_EQ(outcome.failure(), "boom");
  }
  rival.wait();
  EXPECT_EQ(accepted + refused, rounds);
}

TEST_P(Race, TheLastOfTwoDropsBreaksTheCall) {
  for (int round = 0; round < rounds; ++round) {
    Outcome<void> outcome;
    outcome.start([&] {
      fermata::suspend_coroutine<void>([&](const Continuation<void>& caller) {
        rival.post([caller, turns = jitter()] { spin(turns); });
        spin(jitter() * 4);
      });
    });
    rival.wait();
    ASSERT_EQ(outcome.failure(), "BrokenContinuation");
  }
}

TEST_P(Race, CopiesComeAndGoWhileTheCoroutineEnds) {
  for (int round = 0; round < rounds; ++round) {
    Outcome<Token> outcome;
    Continuation<Token> parked;
    outcome.start([&] { return park(parked); });
    rival.post([parked] { const std::vector<Continuation<Token>> copies(8, parked); });
    try_resume(std::exchange(parked, {}), round, jitter());
    ASSERT_EQ(outcome.value().number(), round);
  }
}

TEST_P(Race, AJobTreeSpansTwoLoops) {
  LoopThread other;
  std::vector<int> stages(rounds);
  fermata::run_blocking([&](Scope& scope) {
    for (int& stage : stages) {
      const fermata::Job job = scope.launch(other.loop, [&scope, place = &stage](Scope& inner) {
        inner.launch(scope.context(), [place] { ++*place; });
        fermata::delay(std::chrono::microseconds(1));
      });
      spin(jitter());
      job.join();
      ++stage;
    }
  });
  EXPECT_EQ(stages, std::vector<int>(rounds, 2));
}

TEST_P(Race, RunBlockingEndsOnAnotherThread) {
  LoopThread other;
  int children = 0;
  for (int round = 0; round < rounds; ++round) {
    fermata::run_blocking([&](Scope& scope) {
      scope.launch(other.loop, [&] { ++children; });
      spin(jitter() * 4);
    });
  }
  EXPECT_EQ(children, rounds);
}

}  // namespace
}  // namespace test
