// Built at -O0, where no optimiser turns recursion into a loop.
#include <gtest/gtest.h>
#include <fermata/fermata.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support.hpp"

namespace test {
namespace {

using fermata::Continuation;
using fermata::RawContinuation;
using fermata::Scope;

constexpr int million = 1'000'000;
constexpr int chain_length = 20'000;
constexpr int tree_depth = 100'000;

class NativeStack : public testing::Test {
 public:
  // Counts one step, and notes how deep the native stack is.
  void sample() {
    const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    lowest_ = std::min(lowest_, here);
    highest_ = std::max(highest_, here);
    ++samples_;
  }

 protected:
  void expect_constant_over(int samples, unsigned kibibytes = 32) const {
    EXPECT_EQ(samples_, samples);
    EXPECT_LT(highest_ - lowest_, kibibytes * 1024);
  }

  // Resumes the coroutine for as long as it parks.
  void resume_to_the_end(const Outcome<int>& outcome) const {
    while (!outcome.has_ended()) parked.resume();
  }

  Continuation<void> parked;

 private:
  std::uintptr_t lowest_ = UINTPTR_MAX;
  std::uintptr_t highest_ = 0;
  int samples_ = 0;
};

TEST_F(NativeStack, AMillionCallsThatCompleteAtOnce) {
  Outcome<void> outcome;
  outcome.start([this] {
    for (int round = 0; round < million; ++round) {
      fermata::suspend_coroutine<void>([](const Continuation<void>& caller) { caller.resume(); });
      sample();
    }
  });
  expect_constant_over(million);
}

TEST_F(NativeStack, AMillionResumesThatArriveBeforeTheCoroutineParks) {
  Outcome<void> outcome;
  outcome.start([this] {
    for (int round = 0; round < million; ++round) {
      fermata::suspend_coroutine_unintercepted_or_return<void>([](RawContinuation<void> caller) {
        caller.resume();
        return fermata::suspended;
      });
      sample();
    }
  });
  expect_constant_over(million);
}

[[suspend]] int descend(NativeStack& gauge, Continuation<void>& parked, int depth, bool fails) {
  park(parked);
  if (depth == 0 && fails) throw std::runtime_error("from the bottom");
  if (depth == 0) return 0;
  const int below = descend(gauge, parked, depth - 1, fails);
  gauge.sample();
  return below + 1;
}

TEST_F(NativeStack, AChainAMillionFramesDeepReturns) {
  Outcome<int> outcome;
  outcome.start([this] { return descend(*this, parked, million, false); });
  resume_to_the_end(outcome);
  EXPECT_EQ(outcome.value(), million);
  expect_constant_over(million);
}

TEST_F(NativeStack, AChainAMillionFramesDeepThrows) {
  Outcome<int> outcome;
  outcome.start([this] { return descend(*this, parked, million, true); });
  resume_to_the_end(outcome);
  EXPECT_EQ(outcome.failure(), "from the bottom");
}

struct SampleOnExit {
  NativeStack& gauge;
  ~SampleOnExit() { gauge.sample(); }
};

[[suspend]] int descend_guarded(NativeStack& gauge, Continuation<void>& parked, int depth) {
  const SampleOnExit guard{gauge};
  park(parked);
  if (depth == 1) throw std::runtime_error("from the bottom");
  return descend_guarded(gauge, parked, depth - 1);
}

TEST_F(NativeStack, AnExceptionRunsTheDestructorsOfALongChain) {
  Outcome<int> outcome;
  outcome.start([this] { return descend_guarded(*this, parked, chain_length); });
  resume_to_the_end(outcome);
  EXPECT_EQ(outcome.failure(), "from the bottom");
  expect_constant_over(chain_length);
}

TEST_F(NativeStack, JobsThatResumeOneAnother) {
  std::vector<Continuation<void>> waiters(chain_length);
  fermata::run_blocking([&](Scope& scope) {
    for (std::size_t index = 0; index < waiters.size(); ++index) {
      scope.launch([this, &waiters, index] {
        park(waiters[index]);
        sample();
        if (index > 0) waiters[index - 1].resume();
      });
    }
    fermata::yield();
    waiters.back().resume();
  });
  expect_constant_over(chain_length);
}

TEST_F(NativeStack, JobsThatJoinOneAnother) {
  fermata::run_blocking([this](Scope& scope) {
    fermata::Job previous = scope.launch([] { fermata::yield(); });
    for (int index = 0; index < chain_length; ++index) {
      previous = scope.launch([this, previous] {
        previous.join();
        sample();
      });
    }
  });
  expect_constant_over(chain_length);
}

// Each job launches the next. Its body is destroyed only when all those below have completed.
struct Nest {
  NativeStack& gauge;
  int depth;
  bool ran = false;

  ~Nest() {
    if (ran) gauge.sample();
  }
  void operator()(Scope& scope) {
    ran = true;
    if (depth == 1) throw std::runtime_error("from the bottom");
    scope.launch(Nest{gauge, depth - 1});
  }
};

TEST_F(NativeStack, ADeepJobTreeCompletesAndPassesUpAFailure) {
  EXPECT_THROW(fermata::run_blocking(Nest{*this, tree_depth}), std::runtime_error);
  expect_constant_over(tree_depth);
}

// Some levels are launched; the others are scopes, which nest without suspending.
[[suspend]] void nest_scopes(NativeStack& gauge, int depth, bool& reached) {
  gauge.sample();
  reached = depth == 1;
  if (reached) return fermata::await_cancellation();
  return fermata::coroutine_scope([&gauge, depth, &reached](Scope& scope) {
    if (depth % 1000 != 0) return nest_scopes(gauge, depth - 1, reached);
    scope.launch([&gauge, depth, &reached] { nest_scopes(gauge, depth - 1, reached); });
  });
}

TEST_F(NativeStack, ADeepTreeOfScopesStartsAndIsCancelled) {
  bool reached = false;
  fermata::run_blocking([&](Scope& scope) {
    const fermata::Job top = scope.launch([&] { nest_scopes(*this, tree_depth, reached); });
    while (!reached) fermata::yield();
    top.cancel_and_join();
  });
  expect_constant_over(tree_depth, 512);
}

TEST_F(NativeStack, UnconfinedJobsThatWakeOneAnother) {
  fermata::Mutex mutex;
  fermata::run_blocking([&](Scope& scope) {
    const auto guard = mutex.lock();
    for (int index = 0; index < chain_length; ++index) {
      scope.launch(fermata::dispatchers::unconfined(), [&] {
        const auto handed_over = mutex.lock();
        sample();
      });
    }
  });
  expect_constant_over(chain_length);
}

}  // namespace
}  // namespace test
