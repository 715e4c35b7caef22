// Channels, select, Mutex and Semaphore.
#include <memory>
#include <vector>

#include "trace.hpp"

namespace test {
namespace {

using Numbers = Channel<int>;
using Box = std::unique_ptr<int>;

// Sends `first`, `first + 1` and so on, each after a pause.
struct Count {
  int first;
  int count;
  std::chrono::milliseconds pause = 0ms;

  [[suspend]] void operator()(const Numbers& out) const {
    for (int number = first; number - first < count; ++number) {
      delay(pause);
      out.send(number);
    }
  }
};

[[suspend]] void say_all(const Numbers& numbers) {
  while (const std::optional<int> number = numbers.receive()) log_event(*number);
}

struct Send {
  Numbers out;
  Count count;

  [[suspend]] void operator()() const {
    count(out);
    log_event("sent");
  }
};

TEST(Channel, WithNoBufferEachSendMeetsItsReceive) {
  const auto body = [](Scope& scope) {
    const Numbers channel;
    scope.launch(Send{channel, {1, 2}});
    for (int round = 0; round < 2; ++round) {
      delay(10ms);
      log_event(*channel.receive());
    }
  };
  EXPECT_EQ(run_and_trace(body), "@10 1 @20 2 sent");
}

TEST(Channel, EachCapacityHoldsWhatItShould) {
  const auto body = [](Scope& /*scope*/) {
    for (const std::size_t capacity : {std::size_t{0}, std::size_t{3}, unlimited, conflated}) {
      const Numbers channel(capacity);
      int accepted = 0;
      for (int number = 1; number <= 5; ++number) accepted += channel.try_send(number);
      log_event("accepted" + std::to_string(accepted));
      channel.close();
      say_all(channel);
    }
  };
  EXPECT_EQ(run_and_trace(body), "accepted0 accepted3 1 2 3 accepted5 1 2 3 4 5 accepted5 5");
}

TEST(Channel, KeepsItsOrderWhileItsBufferWrapsAndGrows) {
  const Numbers channel(unlimited);
  int sent = 0;
  int received = 0;
  for (int round = 0; round < 100; ++round) {
    for (int step = 0; step < 3; ++step) channel.try_send(sent++);
    for (int step = 0; step < 2; ++step) ASSERT_EQ(channel.try_receive(), received++);
  }
}

TEST(Channel, DeliversWhatWasSentBeforeItWasClosed) {
  const auto body = [](Scope& scope) {
    const Numbers channel(1);
    scope.launch(Send{channel, {1, 2}});
    yield();
    log_event(channel.close(std::runtime_error("boom")) + channel.close());
    log_event(channel.is_closed() && !channel.try_send(3));
    log_thrown_exception([&] { channel.send(3); });
    log_thrown_exception([&] { say_all(channel); });
    log_event(channel.try_receive().has_value());
  };
  EXPECT_EQ(run_and_trace(body), "1 1 the channel is closed 1 2 boom 0 sent");
}

TEST(Channel, FansOutAndInInOrderOfArrival) {
  const auto body = [](Scope& scope) {
    const Numbers channel;
    for (const char* name : {"a", "b"}) {
      scope.launch([channel, name] {
        while (const auto number = channel.receive()) log_event(name + std::to_string(*number));
      });
    }
    const Job fast = scope.launch(Send{channel, {1, 3, 2ms}});
    scope.launch(Send{channel, {7, 1, 3ms}});
    fast.join();
    channel.close();
  };
  EXPECT_EQ(run_and_trace(body), "@2 a1 @3 sent b7 @4 a2 @6 sent b3");
}

TEST(Channel, IsFairToTwoPlayers) {
  const auto body = [](Scope& scope) {
    const Numbers table;
    for (const char* name : {"ping", "pong"}) {
      scope.launch([table, name] {
        while (const std::optional<int> hits = table.receive()) {
          LogAfter{1ms, name}();
          table.send(*hits + 1);
        }
      });
    }
    table.send(0);
    delay(4500us);
    scope.cancel_children();
  };
  EXPECT_EQ(run_and_trace(body), "@1 ping @2 pong @3 ping @4 pong");
}

TEST(Channel, LeavesAnElementWithItsOwnerUnlessItIsReceived) {
  const auto body = [](Scope& scope) {
    const Channel<Box> channel;
    Box box = std::make_unique<int>(5);
    const auto send = [&] { channel.send(std::move(box)); };
    log_event(with_timeout_or_null(1ms, send).has_value() || channel.try_send(std::move(box)));
    log_event(*box);  // NOLINT(bugprone-use-after-move)
    const Job receiver = scope.launch([channel] { log_event(**channel.receive()); });
    yield();
    send();
    receiver.cancel();
    log_event(box == nullptr);
  };
  EXPECT_EQ(run_and_trace(body), "@1 0 5 1 5");
}

TEST(Channel, AMoveThatThrowsLosesNothing) {
  const auto body = [](Scope& scope) {
    const Channel<ThrowOnMove> direct;
    const Job receiver =
        scope.launch([direct] { log_thrown_exception([&] { direct.receive(); }); });
    yield();
    log_thrown_exception([&] { direct.send(ThrowOnMove(1)); });
    receiver.join();
    const Channel<ThrowOnMove> buffered(1);
    buffered.send(ThrowOnMove(9));
    for (const int fatal_move : {1, 9}) {
      scope.launch([=] { log_thrown_exception([&] { buffered.send(ThrowOnMove(fatal_move)); }); });
    }
    yield();
    log_event(buffered.receive().has_value() + buffered.receive().has_value());
  };
  EXPECT_EQ(run_and_trace(body), "the move failed the move failed 2 the move failed nothing");
}

TEST(Produce, MakesPipelinesThatEndWithTheirSource) {
  const auto body = [](Scope& scope) {
    const Numbers numbers = produce<int>(scope, Count{1, 4});
    say_all(produce<int>(scope, 2, [numbers](Scope& /*inner*/, Numbers& out) {
      while (const std::optional<int> number = numbers.receive()) out.send(*number * *number);
    }));
  };
  EXPECT_EQ(run_and_trace(body), "1 4 9 16");
}

TEST(Produce, SievesPrimesUntilItsStagesAreCancelled) {
  const auto body = [](Scope& scope) {
    Numbers candidates = produce<int>(scope, Count{2, 1'000'000});
    for (int found = 0; found < 6; ++found) {
      const int prime = *candidates.receive();
      log_event(prime);
      candidates = produce<int>(scope, [in = candidates, prime](Numbers& out) {
        while (const std::optional<int> number = in.receive()) {
          if (*number % prime != 0) out.send(*number);
        }
      });
    }
    scope.cancel_children();
  };
  EXPECT_EQ(run_and_trace(body), "2 3 5 7 11 13");
}

TEST(Produce, TicksUntilItsChannelIsCancelledOrItFails) {
  const auto body = [](Scope& scope) {
    const Numbers ticker = produce<int>(scope, conflated, Count{1, 1'000'000, 10ms});
    log_event(*ticker.receive());
    delay(35ms);
    log_event(*ticker.receive());
    delay(10ms);
    ticker.cancel();
    log_thrown_exception([&] { ticker.receive(); });
    OwnedScope owned(scope.context() + make_logging_handler());
    say_all(produce<int>(owned, [](Numbers& /*out*/) { FailAfter{5ms, "boom"}(); }));
  };
  EXPECT_EQ(run_and_trace(body), "@10 1 @45 4 @55 Cancelled @60 handled boom throws boom");
}

auto on_number(const Numbers& channel, const char* name) {
  return on_receive(channel, [name](const std::optional<int>& number) {
    return name + (number ? std::to_string(*number) : "-closed");
  });
}

TEST(Select, TakesFromWhicheverChannelIsFirstAndPrefersTheEarlierClause) {
  const auto body = [](Scope& scope) {
    const Numbers a = produce<int>(scope, 1, Count{1, 2, 30ms});
    const Numbers b = produce<int>(scope, 1, Count{1, 9, 20ms});
    for (int round = 0; round < 7; ++round) {
      log_event(select(on_number(a, "a"), on_number(b, "b"), on_number(a, "again"),
                       on_timeout(15ms, [] { return "quiet"; })));
      if (round == 3) delay(25ms);
    }
    b.cancel();
  };
  EXPECT_EQ(run_and_trace(body), "@15 quiet @20 b1 @30 a1 @40 b2 @65 a2 a-closed a-closed");
}

TEST(Select, SendsToOneChannelOnlyEvenIfTheReceiverSelectsToo) {
  const auto body = [](Scope& scope) {
    const Channel<Box> main;
    const Channel<Box> side(1);
    scope.launch([main] {
      select(on_receive(main,
                        [](std::optional<Box> box) { log_event(**box + ReturnAfter{1ms, 10}()); }));
    });
    yield();
    for (int number = 1; number <= 3; ++number) {
      Box box = std::make_unique<int>(number);
      // NOLINTBEGIN(bugprone-use-after-move)
      log_event(select(on_send(main, std::move(box), [] { return "main"; }),
                       on_send(side, std::move(box), [] { return "side"; }),
                       on_timeout(5ms, [&] { return *box == 3 ? "kept" : "lost"; })));
      // NOLINTEND(bugprone-use-after-move)
    }
  };
  EXPECT_EQ(run_and_trace(body), "main side @1 11 @5 kept");
}

TEST(Select, AwaitsTheFirstOfManyAndLeavesTheRestRunning) {
  const auto body = [](Scope& scope) {
    const auto clause_for = [](const Deferred<int>& deferred) {
      return on_await(deferred, [](const int& value) { return ReturnAfter{1ms, 0}() + value; });
    };
    std::vector<decltype(clause_for({}))> clauses;
    for (const int wait : {30, 10, 20}) {
      clauses.push_back(clause_for(scope.async(ReturnAfter{wait * 1ms, wait})));
    }
    log_event(select(clauses));
    const Job job = scope.launch(Start::lazy, LogAfter{1ms, "lazy"});
    clauses.pop_back();
    clauses.pop_back();
    log_event(select(clauses, on_join(job, [] { return -1; })));
    log_event(select(clauses, on_timeout(0ms, [] { return -2; })));
    log_event(select(clauses));
  };
  EXPECT_EQ(run_and_trace(body), "@11 10 @12 lazy -1 -2 @31 30");
}

TEST(Select, SwitchesToTheLatestDeferredOfAChannel) {
  const auto body = [](Scope& scope) {
    const auto requests = produce<Deferred<int>>(scope, [&scope](Channel<Deferred<int>>& out) {
      for (const int wait : {5, 50, 7}) {
        out.send(scope.async(ReturnAfter{wait * 1ms, wait}));
        delay(10ms);
      }
    });
    using Next = std::optional<Deferred<int>>;
    for (Next current = requests.receive(); current;) {
      current = select(
          on_receive(requests, [](Next newer) { return newer; }),
          on_await(*current, [&](int value) { return log_event(value), requests.receive(); }));
    }
  };
  EXPECT_EQ(run_and_trace(body), "@5 5 @27 7");
}

TEST(Select, ThrowsWhatItsWinnerWouldAndCanBeCancelled) {
  const auto body = [](Scope& scope) {
    const Numbers channel;
    const auto receive = [&] { log_event(select(on_number(channel, "n"))); };
    log_event(with_timeout_or_null(1ms, receive).has_value() || channel.try_send(1));
    scope.launch([channel] { channel.close(error("boom")); });
    log_thrown_exception(receive);
    log_thrown_exception([&] { select(on_send(channel, 1, [] {})); });
    const CompletableDeferred<void> failed;
    failed.complete_with_exception(error("failed"));
    select(on_await(failed, [] { log_event("never"); }));
  };
  EXPECT_EQ(run_and_trace(body), "@1 0 boom the channel is closed throws failed");
}

struct Hold {
  Semaphore& semaphore;
  const char* name;

  [[suspend]] void operator()() const {
    const Semaphore::Permit permit = semaphore.acquire();
    log_event(name);
    delay(10ms);
  }
};

TEST(Semaphore, AdmitsItsPermitsInOrderOfArrival) {
  Semaphore semaphore(2);
  const auto body = [&](Scope& scope) {
    for (const char* name : {"a", "b", "c", "d", "e"}) scope.launch(Hold{semaphore, name});
  };
  EXPECT_EQ(run_and_trace(body), "a b @10 c d @20 e");
  EXPECT_EQ(semaphore.available(), 2U);
  semaphore.try_acquire()->forget();
  EXPECT_EQ(semaphore.available(), 1U);
}

TEST(Semaphore, AWaiterCancelledAroundTheHandOverPassesThePermitOn) {
  Semaphore semaphore(0);
  const auto body = [&](Scope& scope) {
    const Job before = scope.launch(Hold{semaphore, "never"});
    const Job after = scope.launch(Hold{semaphore, "handed"});
    scope.launch(Hold{semaphore, "last"});
    yield();
    before.cancel();
    semaphore.release();
    log_event(semaphore.try_acquire().has_value());
    after.cancel();
  };
  EXPECT_EQ(run_and_trace(body), "0 handed last");
  EXPECT_EQ(semaphore.available(), 1U);
}

TEST(Mutex, IsHeldAcrossSuspensionsUntilItsGuardLetsGo) {
  Mutex mutex;
  const auto body = [&](Scope& scope) {
    Mutex::Guard guard = mutex.lock();
    scope.launch([&mutex] {
      const Mutex::Guard second = mutex.lock();
      log_event("second");
    });
    delay(5ms);
    log_event(mutex.is_locked() && !mutex.try_lock());
    guard.release();
    guard = mutex.lock();
    log_event("first again");
  };
  EXPECT_EQ(run_and_trace(body), "@5 1 second first again");
  EXPECT_FALSE(mutex.is_locked());
}

}  // namespace
}  // namespace test
