// StaticStack and ManualLoop, with exceptions and without.
#include <gtest/gtest.h>
#include <fermata/continuation.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

namespace {

using namespace std::chrono_literals;
using fermata::Continuation;
using fermata::ManualLoop;
using fermata::Result;
using fermata::Ticks;

// One type for many tests, so as large as the deepest of them needs.
using Stack = fermata::StaticStack<>;

Ticks clock_time = 0;
std::string story;

void tell(const std::string& event) { story += event + " "; }

struct Guard {
  const char* name;
  ~Guard() { tell(std::string("~") + name); }
};

template <class T>
[[suspend]] T park(Continuation<T>& place) {
  return fermata::suspend_coroutine<T>([&](Continuation<T> caller) { place = std::move(caller); });
}

class Firmware : public testing::Test {
 protected:
  Firmware() {
    clock_time = 0xFFFFFFF0;  // so that every test sees the clock wrap around
    story.clear();
    fermata::set_fatal_hook([](const char* text) { static_cast<void>(std::fputs(text, stderr)); });
  }

  void pass(Ticks duration) {
    clock_time += duration;
    loop.poll();
  }

  [[suspend]] void guarded_wait() {
    const Guard guard{"inner"};
    event.wait();
    tell("woke");
  }

  [[suspend]] void nested_wait() {
    const Guard guard{"outer"};
    guarded_wait();
    tell("returned");
  }

  fermata::LoopEvent event;
  fermata::LoopQueue<int, 3> queue;
  ManualLoop loop{[] { return clock_time; }};
  Stack first;
  Stack second;
  Continuation<int> parked;
};
using FirmwareDeathTest = Firmware;

TEST_F(Firmware, AStackRunsOneBodyAfterAnother) {
  fermata::start_coroutine(
      first, [this] { return std::string(park(parked), 'x'); },
      [](Result<std::string> result) { tell(result.value()); });
  EXPECT_TRUE(first.is_active());
  parked.resume(3);
  EXPECT_FALSE(first.is_active());

  struct Name : fermata::ContextElement {
    const char* text;
  };
  fermata::start_coroutine(
      first, loop + Name{{}, "named"},
      [guard = std::make_unique<int>(1)] { tell(fermata::current_context().get<Name>()->text); },
      [](const Result<void>& /*result*/) { tell("done"); });
  EXPECT_EQ(story, "xxx ");
  loop.poll();
  EXPECT_EQ(story, "xxx named done ");
}

TEST_F(Firmware, DelaysEndInTheOrderOfTheirTimes) {
  EXPECT_EQ(loop.idle_time(), ManualLoop::forever);
  loop.start(first, [this] {
    loop.delay(30ms);
    tell("late");
  });
  loop.start(second, [this] {
    loop.delay_until(loop.now() + 10);
    tell("early");
    loop.delay(5);
    tell("middle");
  });
  EXPECT_EQ(loop.idle_time(), 0);
  pass(0);
  EXPECT_EQ(loop.idle_time(), 10);
  pass(9);
  EXPECT_EQ(story, "");
  pass(1);
  EXPECT_EQ(story, "early ");
  clock_time += 100;
  EXPECT_EQ(loop.idle_time(), 0);
  loop.poll();
  EXPECT_EQ(story, "early middle late ");
  EXPECT_EQ(loop.idle_time(), ManualLoop::forever);
}

TEST_F(FirmwareDeathTest, DurationsRoundUp) {
  EXPECT_EQ(ManualLoop::ticks(1001us), 2);
  EXPECT_EQ(ManualLoop::ticks(1.5s), 1500);
  EXPECT_EQ(ManualLoop::ticks(-1s), 0);
  EXPECT_EQ(fermata::ManualLoopAt<32768>::ticks(1ms), 33);
  EXPECT_EQ(ManualLoop::ticks(0x7FFFFFFF), 0x7FFFFFFF);
  EXPECT_DEATH(ManualLoop::ticks(25 * 24h), "too long for the loop's clock");
}

TEST_F(Firmware, AYieldLastsUntilTheNextPoll) {
  const auto take_turns = [this](Stack& stack, const char* name) {
    loop.start(stack, [this, name] {
      for (;; loop.yield()) tell(name);
    });
  };
  take_turns(first, "a");
  take_turns(second, "b");
  loop.poll();
  EXPECT_EQ(loop.idle_time(), 0);
  loop.poll();
  EXPECT_EQ(story, "a b a b ");
}

// Each comes between a poll and the sleep, where a wake-up could be lost.
TEST_F(Firmware, AnInterruptEndsTheIdleTimeAndRunsNothing) {
  bool flag = false;
  loop.start(first, [&] {
    event.wait();
    tell("event");
    tell(std::to_string(queue.receive()));
    tell(std::to_string(park(parked)));
    loop.wait_until([&] { return flag; });
    tell("flag");
  });
  loop.poll();
  const auto expect_wake_up = [&](auto interrupt, const char* expected) {
    story.clear();
    EXPECT_EQ(loop.idle_time(), ManualLoop::forever);
    interrupt();
    EXPECT_EQ(loop.idle_time(), 0);
    EXPECT_EQ(story, "");
    loop.poll();
    EXPECT_EQ(story, expected);
  };
  expect_wake_up([&] { event.signal(); }, "event ");
  expect_wake_up([&] { EXPECT_TRUE(queue.try_send(1)); }, "1 ");
  expect_wake_up([&] { parked.resume(2); }, "2 ");
  expect_wake_up([&] { flag = true; }, "flag ");
}

TEST_F(Firmware, AnEventIsKeptForOneWait) {
  event.signal();
  event.signal();
  loop.start(first, [this] { guarded_wait(); });
  loop.start(second, [this] { guarded_wait(); });
  loop.poll();
  loop.poll();
  EXPECT_FALSE(first.is_active());
  EXPECT_TRUE(second.is_active());
}

TEST_F(Firmware, AFullQueueRefusesAnInterruptAndHoldsASender) {
  loop.start(first, [this] {
    for (int number = 1; number <= 8; ++number) queue.send(number);
  });
  loop.poll();
  EXPECT_FALSE(queue.try_send(0));
  EXPECT_EQ(loop.idle_time(), ManualLoop::forever);
  while (const std::optional<int> number = queue.try_receive()) {
    tell(std::to_string(*number));
    loop.poll();
  }
  EXPECT_EQ(story, "1 2 3 4 5 6 7 8 ");
}

TEST_F(Firmware, AQueueOwnsItsElements) {
  const auto owner = std::make_shared<int>(7);
  {
    fermata::LoopQueue<std::shared_ptr<int>, 300> pointers;
    loop.start(first, [&] { tell(std::to_string(*pointers.receive())); });
    loop.poll();
    while (pointers.try_send(owner)) {
    }
    loop.poll();
    EXPECT_EQ(owner.use_count(), 300);
  }
  EXPECT_EQ(story, "7 ");
  EXPECT_EQ(owner.use_count(), 1);
}

TEST_F(Firmware, ACancelDestroysFramesInnermostFirst) {
  const auto captured = std::make_shared<int>();
  fermata::start_coroutine(
      first, loop, [this, captured] { nested_wait(); },
      [](const Result<void>& /*result*/) { tell("completion"); });
  loop.start(second, [this] {
    first.join();
    tell("joined");
  });
  loop.poll();
  EXPECT_TRUE(first.cancel());
  EXPECT_EQ(captured.use_count(), 1);
  event.signal();
  loop.poll();
  EXPECT_EQ(story, "~inner ~outer joined ");
  EXPECT_TRUE(event.try_wait());
}

TEST_F(Firmware, ACancelBeforeTheFirstPollSkipsTheBody) {
  loop.start(first, [] { tell("ran"); });
  EXPECT_TRUE(first.cancel());
  loop.poll();
  EXPECT_EQ(story, "");
}

TEST_F(Firmware, AResumeThatCameFirstWinsOverACancel) {
  loop.start(first, [this] {
    tell(std::to_string(park(parked)));
    nested_wait();
  });
  loop.poll();
  parked.resume(1);
  EXPECT_TRUE(first.cancel());
  EXPECT_EQ(story, "1 ~inner ~outer ");
}

TEST_F(Firmware, ACoroutineThatCancelsItselfEndsAtItsNextWait) {
  loop.start(first, [this] {
    const Guard guard{"guard"};
    tell(first.cancel() ? "ended" : "pending");
    park(parked);
  });
  loop.poll();
  EXPECT_EQ(story, "pending ~guard ");
  EXPECT_FALSE(first.is_active());
}

TEST_F(FirmwareDeathTest, ALateResumeIsIgnoredAndASecondIsNot) {
  Continuation<int> later;
  loop.start(first, [this] { park(parked); });
  loop.poll();
  first.cancel();
  loop.start(first, [&] { tell(std::to_string(park(later))); });
  loop.poll();
  parked.resume(1);
  later.resume(2);
  loop.poll();
  EXPECT_EQ(story, "2 ");
  EXPECT_DEATH([&]() noexcept { later.resume(3); }(), "");
}

TEST_F(Firmware, ATimeoutDestroysOnlyItsBody) {
  loop.start(first, [this] {
    const Guard guard{"caller"};
    tell(loop.with_timeout(20ms, [this] { nested_wait(); }) ? "in time" : "late");
    tell(loop.with_timeout(20ms, [this] { return park(parked); }) ? "in time" : "late");
    tell(loop.with_timeout(0ms, [] { tell("ran"); }) ? "in time" : "late");
  });
  pass(0);
  EXPECT_EQ(loop.idle_time(), 20);
  pass(19);
  EXPECT_EQ(story, "");
  pass(1);
  EXPECT_EQ(story, "~inner ~outer late ");
  pass(20);
  parked.resume(1);
  EXPECT_EQ(story, "~inner ~outer late late late ~caller ");
  EXPECT_EQ(loop.idle_time(), ManualLoop::forever);
}

TEST_F(Firmware, AnOperationThatHasCompletedWinsOverATimeout) {
  loop.start(first, [this] {
    const auto received = [this] { return std::string(queue.receive(), 'x'); };
    tell(loop.with_timeout(20, received).value_or("late"));
    tell(loop.with_timeout(20, received).value_or("late"));
    tell(std::to_string(loop.with_timeout(20, [this] { return park(parked); }).value_or(0)));
  });
  pass(0);
  EXPECT_TRUE(queue.try_send(1) && queue.try_send(20));
  pass(50);
  parked.resume(3);
  pass(50);
  EXPECT_EQ(story, "x xxxxxxxxxxxxxxxxxxxx 3 ");
  EXPECT_EQ(loop.idle_time(), ManualLoop::forever);
}

TEST_F(Firmware, TimeoutsNestAndEndABusyBody) {
  loop.start(first, [this] {
    loop.with_timeout(25, [this] {
      while (!loop.with_timeout(10, [this] {
        while (true) loop.yield();
      })) {
        tell("inner");
      }
    });
    tell("outer");
  });
  for (int tick = 0; tick < 26; ++tick) pass(1);
  EXPECT_EQ(story, "inner inner outer ");
  EXPECT_EQ(loop.idle_time(), ManualLoop::forever);
}

TEST_F(Firmware, ATimeoutWaitsForACallThatCannotBeGivenUp) {
  std::optional<fermata::RawContinuation<void>> raw;
  loop.start(first, [&] {
    loop.with_timeout(10, [&] {
      fermata::suspend_coroutine_unintercepted_or_return<void>(
          [&](fermata::RawContinuation<void> caller) -> fermata::Step<void> {
            raw = caller;
            return fermata::suspended;
          });
      guarded_wait();
    });
  });
  pass(0);
  pass(10);
  EXPECT_EQ(loop.idle_time(), ManualLoop::forever);
  raw->resume();
  pass(0);
  EXPECT_EQ(story, "~inner ");
  EXPECT_FALSE(first.is_active());
}

TEST_F(Firmware, AStackOrALoopThatEndsCancelsTheCoroutine) {
  const auto timed_wait = [this](ManualLoop& own) {
    own.with_timeout(9, [this] { nested_wait(); });
  };
  {
    Stack stack;
    loop.start(stack, [&] { timed_wait(loop); });
    loop.poll();
  }
  EXPECT_EQ(loop.idle_time(), ManualLoop::forever);
  {
    ManualLoop short_lived([] { return clock_time; });
    short_lived.start(first, [&] { timed_wait(short_lived); });
    short_lived.start(second, [&] { short_lived.with_timeout(9, [this] { park(parked); }); });
  }
  EXPECT_EQ(story, "~inner ~outer ~inner ~outer ");
  EXPECT_FALSE(first.is_active() || second.is_active());
}

TEST_F(FirmwareDeathTest, MisuseCallsTheHook) {
  const auto poll_with = [this](auto body) {
    loop.start(second, body);
    loop.poll();
  };
  loop.start(first, [this] { event.wait(); });
  EXPECT_DEATH(loop.start(first, [] {}), "started while in use");
  EXPECT_DEATH(poll_with([this] { loop.poll(); }), "polled inside a poll");
  EXPECT_DEATH(poll_with([this] { second.~Stack(); }), "destroyed while in use");
  const auto ignore = [](const auto& /*result*/) {};
  EXPECT_DEATH(fermata::start_coroutine(
                   second, [this] { loop.delay(1); }, ignore),
               "outside its ManualLoop");
  EXPECT_DEATH(
      fermata::start_coroutine(second, [this] { event.wait(); }, ignore), "outside its ManualLoop");
  const auto leave_handle = [&] {
    Stack stack;
    fermata::start_coroutine(stack, [this] { park(parked); }, ignore);
  };
  EXPECT_DEATH(leave_handle(), "a Continuation outlives its StaticStack");
}

Continuation<int> global_handle;
Stack global_stack;

TEST_F(FirmwareDeathTest, AGlobalStackMayEndBeforeAGlobalContinuation) {
  const auto exit_while_waiting = [] {
    fermata::start_coroutine(
        global_stack, [] { park(global_handle); }, [](const auto& /*result*/) {});
    std::exit(0);
  };
  EXPECT_EXIT(exit_while_waiting(), testing::ExitedWithCode(0), "");
}

// The computed size of each body is what it needs: it runs in that, and overflows in a word less.
class ExactBoundDeathTest : public Firmware {
 protected:
  template <class Computed, class Body>
  void expect_exact(Computed& computed, const Body& body) {
    run_to_end(computed, body);
    EXPECT_EXIT(overflow<std::max(Computed::size, sizeof(void*)) - sizeof(void*)>(body),
                testing::ExitedWithCode(0), "stack is too small");
  }

 private:
  template <class AnyStack, class Body>
  void run_to_end(AnyStack& stack, const Body& body) {
    for (loop.start(stack, body); stack.is_active();) pass(1);
  }

  template <std::size_t Size, class Body>
  void overflow(const Body& body) {
    static struct {
      std::string before = std::string(15, 'x');
      fermata::StaticStack<Size, fermata::StackCheck::at_run_time> stack;
      std::string behind = before;
    } memory;
    fermata::set_fatal_hook([](const char* text) {
      static_cast<void>(std::fputs(text, stderr));
      const std::string intact(15, 'x');
      std::_Exit(memory.before == intact && memory.behind == intact ? 0 : 1);
    });
    run_to_end(memory.stack, body);
  }
};

TEST_F(ExactBoundDeathTest, OfAPlainBody) {
  fermata::StaticStack<> stack;
  expect_exact(stack, [text = std::string("held")] { return text; });
}

TEST_F(ExactBoundDeathTest, OfFramesUnderATimeout) {
  fermata::StaticStack stack;
  expect_exact(stack, [this] { loop.with_timeout(3, [this] { nested_wait(); }); });
}

TEST_F(ExactBoundDeathTest, OfTheDeeperBranchWithAlignedObjects) {
  struct alignas(32) Block {
    char bytes[70];
  };
  fermata::StaticStack<> stack;
  expect_exact(stack, [this] {
    loop.yield();
    const auto block = loop.with_timeout(3, [this] {
      Block local{};
      loop.with_timeout(1, [&] { local.bytes[0] = static_cast<char>(park(parked)); });
      return local;
    });
    parked = {};
    return block.has_value();
  });
}

}  // namespace
