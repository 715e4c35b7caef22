// A channel loses no element, whichever move throws and however the channel ends.
#include <memory>

#include "trace.hpp"

namespace test {
namespace {

int moves_until_failure = 0;

// Its move constructor gives the strong exception guarantee.
struct Payload {
  explicit Payload(int number) : value(std::make_unique<int>(number)) {}
  // NOLINTNEXTLINE(performance-noexcept-move-constructor)
  Payload(Payload&& other) {
    if (--moves_until_failure == 0) throw std::range_error("the move failed");
    value = std::move(other.value);
  }

  std::unique_ptr<int> value;
};

// Both of these repeat the call that has thrown.

[[suspend]] void send_payloads(const Channel<Payload>& channel, int count, bool uses_select) {
  for (int number = 0; number < count; ++number) {
    // NOLINTBEGIN(bugprone-use-after-move)
    for (Payload payload(number); payload.value != nullptr;) {
      try {
        if (uses_select) {
          select(on_send(channel, std::move(payload), [] {}));
        } else {
          channel.send(std::move(payload));
        }
      } catch (const std::range_error&) {
        EXPECT_NE(payload.value, nullptr);
      }
    }
    // NOLINTEND(bugprone-use-after-move)
  }
  channel.close();
}

[[suspend]] void receive_payloads(const Channel<Payload>& channel, bool uses_select) {
  const auto record = [](const std::optional<Payload>& payload) {
    if (payload) log_event(*payload->value);
    return payload.has_value();
  };
  while (true) {
    try {
      if (!(uses_select ? select(on_receive(channel, record)) : record(channel.receive()))) return;
    } catch (const std::range_error&) {
      // The element is still in the channel, or with its sender.
    }
  }
}

TEST(ChannelElements, SurviveAThrowFromEachMove) {
  for (const std::size_t capacity : {std::size_t{0}, std::size_t{2}, unlimited}) {
    for (int variant = 0; variant < 8; ++variant) {
      const auto body = [capacity, variant](Scope& scope) {
        const Channel<Payload> channel(capacity);
        scope.launch((variant & 1) != 0 ? Start::undispatched : Start::queued,
                     [=] { send_payloads(channel, 5, (variant & 2) != 0); });
        receive_payloads(channel, (variant & 4) != 0);
      };
      for (int failing_move = 1; failing_move <= 12; ++failing_move) {
        moves_until_failure = failing_move;
        EXPECT_EQ(run_and_trace(body), "0 1 2 3 4")
            << capacity << " " << variant << " " << failing_move;
      }
    }
  }
}

// NOLINTBEGIN(performance-unnecessary-value-param)
[[suspend]] int select_by_value(const Channel<Payload>& channel, int handler_index) {
  const auto plain = [](std::optional<Payload> payload) { return *payload->value; };
  const auto generic = [](auto payload) { return *payload->value; };
  const auto suspending = [](std::optional<Payload> payload) { return yield(), *payload->value; };
  const auto generic_suspending = [](auto payload) { return yield(), *payload->value; };
  if (handler_index == 0) return select(on_receive(channel, plain));
  if (handler_index == 1) return select(on_receive(channel, generic));
  if (handler_index == 2) return select(on_receive(channel, suspending));
  return select(on_receive(channel, generic_suspending));
}

TEST(ChannelElements, ReturnToTheChannelIfTheMoveIntoAHandlerThrows) {
  for (const std::size_t capacity : {std::size_t{0}, std::size_t{1}, unlimited}) {
    for (int handler_index = 0; handler_index < 4; ++handler_index) {
      const auto body = [capacity, handler_index](Scope& scope) {
        const Channel<Payload> channel(capacity);
        moves_until_failure = 0;
        scope.launch(Start::undispatched, [=] { send_payloads(channel, 3, false); });
        // With a capacity of 1, the waiting sender's move comes before the handler's.
        moves_until_failure = capacity == 1 ? 3 : 2;
        log_thrown_exception([&] { select_by_value(channel, handler_index); });
        for (int count = 0; count < 3; ++count) log_event(select_by_value(channel, handler_index));
      };
      EXPECT_EQ(run_and_trace(body), "the move failed 0 1 2") << capacity << " " << handler_index;
    }
  }
}

TEST(ChannelElements, GoToTheNextReceiverIfTheMoveIntoAHandlerThrows) {
  EXPECT_EQ(run_and_trace([](Scope& scope) {
              const Channel<Payload> channel;
              scope.launch([=] { log_thrown_exception([&] { select_by_value(channel, 0); }); });
              scope.launch([=] { log_event(*channel.receive()->value); });
              yield();
              moves_until_failure = 2;
              channel.send(Payload(7));
            }),
            "the move failed 7");
}

TEST(DeferredValue, StaysInItsJobIfItsMoveThrows) {
  EXPECT_EQ(run_and_trace([](Scope& scope) {
              const auto deferred = scope.async([] { return Payload(7); });
              const auto read = [](Payload payload) { log_event(*payload.value); };
              moves_until_failure = 1;
              log_thrown_exception([&] { deferred.await(); });
              moves_until_failure = 1;
              log_thrown_exception([&] { select(on_await(deferred, read)); });
              select(on_await(deferred, read));
            }),
            "the move failed the move failed 7");
}
// NOLINTEND(performance-unnecessary-value-param)

TEST(ChannelElements, StayInAConflatedChannelIfTheirReplacementThrows) {
  const Channel<Payload> channel(conflated);
  moves_until_failure = 2;
  channel.try_send(Payload(1));
  EXPECT_THROW(channel.try_send(Payload(2)), std::range_error);
  EXPECT_EQ(*channel.try_receive()->value, 1);
}

TEST(ChannelElements, KeepTheirOrderWhileTheBufferShrinks) {
  const Channel<int> channel(unlimited);
  int sent_count = 0;
  int received_count = 0;
  for (; sent_count < 20'000; ++sent_count) channel.try_send(sent_count);
  while (received_count + 1 < sent_count) {
    channel.try_send(sent_count++);
    for (int step = 0; step < 2; ++step) ASSERT_EQ(channel.try_receive(), received_count++);
  }
}

TEST(ChannelEnd, CancelAfterCloseIsNotANormalEndOfStream) {
  const auto body = [](Scope& scope) {
    for (const std::exception_ptr& reason : {std::exception_ptr(), error("boom")}) {
      const Channel<int> channel(1);
      channel.send(1);
      const Job sender = scope.launch(Start::undispatched,
                                      [=] { log_thrown_exception([&] { channel.send(2); }); });
      channel.close(reason);
      channel.cancel();
      sender.join();
      log_thrown_exception([&] { channel.receive(); });
      log_thrown_exception(
          [&] { select(on_receive(channel, [](std::optional<int> /*number*/) {})); });
    }
  };
  EXPECT_EQ(run_and_trace(body), "Cancelled Cancelled Cancelled Cancelled Cancelled Cancelled");
}

TEST(ChannelEnd, CloseDoesNotSliceTheHandledException) {
  const auto body = [](Scope& /*scope*/) {
    const Channel<int> forwarded;
    const Channel<int> replaced;
    try {
      throw std::runtime_error("boom");
    } catch (const std::exception& caught) {
      forwarded.close(caught);
      replaced.close(std::runtime_error("other"));
    }
    log_thrown_exception([&] { forwarded.receive(); });
    log_thrown_exception([&] { replaced.receive(); });
  };
  EXPECT_EQ(run_and_trace(body), "boom other");
}

TEST(ChannelEnd, AWaitOutlivesTheLastHandle) {
  Channel<int> channel;
  const auto body = [&channel](Scope& scope) {
    const Job receiver = scope.launch(Start::undispatched, [&channel] { channel.receive(); });
    channel = Channel<int>();
    const Job sender = scope.launch(Start::undispatched, [&channel] { channel.send(1); });
    channel = Channel<int>();
    receiver.cancel_and_join();
    sender.cancel_and_join();
    log_event(receiver.is_cancelled() && sender.is_cancelled());
  };
  EXPECT_EQ(run_and_trace(body), "1");
}

}  // namespace
}  // namespace test
