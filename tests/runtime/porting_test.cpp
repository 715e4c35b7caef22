// The runtime's support for ported code: catch_cancellation, run_without_waiting and mock actions.
#include <gtest/gtest-spi.h>

#include <chrono>
#include <fermata/gmock.hpp>
#include <fermata/test.hpp>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using namespace std::chrono_literals;
using ::testing::_;
using ::testing::ElementsAre;

// In the style of C: unwinding would skip the decrement.
[[suspend]] int read_with_buffer(std::chrono::seconds latency, int& buffer_count) noexcept {
  ++buffer_count;
  const int size =
      fermata::catch_cancellation([&] { return fermata::delay(latency), 7; }).value_or(-1);
  --buffer_count;
  return size;
}

TEST(CatchCancellation, TimeoutEndsTheWaitWithoutUnwinding) {
  int buffer_count = 0;
  fermata::run_test([&] {
    EXPECT_EQ(fermata::with_timeout(5s, [&] { return read_with_buffer(1s, buffer_count); }), 7);
    EXPECT_EQ(fermata::with_timeout(5s, [&] { return read_with_buffer(9s, buffer_count); }), -1);
    const auto read_or_throw = [&] {
      if (read_with_buffer(9s, buffer_count) < 0) fermata::ensure_active();
    };
    EXPECT_THROW(fermata::with_timeout(5s, read_or_throw), fermata::TimedOut);
  });
  EXPECT_EQ(buffer_count, 0);
}

TEST(CatchCancellation, JobStaysCancelled) {
  std::vector<bool> results;
  fermata::run_test([&](fermata::Scope& scope) {
    const fermata::Job job = scope.launch([&] {
      for (int attempt = 0; attempt < 3; ++attempt)
        results.push_back(fermata::catch_cancellation([] { fermata::delay(2s); }).has_value());
    });
    fermata::delay(3s);
    job.cancel_and_join();
    EXPECT_TRUE(job.is_cancelled());
  });
  EXPECT_THAT(results, ElementsAre(true, false, false));
}

TEST(CatchCancellation, PassesOnValuesAndOtherExceptions) {
  int number = 0;
  fermata::run_test([&] {
    EXPECT_EQ(
        **fermata::catch_cancellation([] { return fermata::yield(), std::make_unique<int>(3); }),
        3);
    EXPECT_EQ(&fermata::catch_cancellation([&]() -> int& { return number; })->get(), &number);
    const auto time_out = [] { fermata::with_timeout(1s, [] { fermata::await_cancellation(); }); };
    EXPECT_THROW(static_cast<void>(fermata::catch_cancellation(time_out)), fermata::TimedOut);
  });
}

TEST(RunWithoutWaiting, ReturnsWhatIsReady) {
  const fermata::Channel<std::string> channel(1);
  ASSERT_TRUE(channel.try_send("ready"));
  EXPECT_EQ(fermata::run_without_waiting([&] { return channel.receive(); }), "ready");
  EXPECT_EQ(fermata::run_without_waiting([](fermata::Scope& scope) {
              return scope.async([] { return fermata::yield(), 4; }).await();
            }),
            4);
  EXPECT_THROW(
      fermata::run_without_waiting([] { fermata::yield(), throw std::range_error("late"); }),
      std::range_error);
}

TEST(RunWithoutWaiting, UnwindsABodyThatWaits) {
  const fermata::Channel<int> channel(1);
  const auto resource = std::make_shared<int>();
  const auto receive = [&] {
    const std::vector<std::shared_ptr<int>> copies{resource};
    return channel.receive();
  };
  EXPECT_THROW(fermata::run_without_waiting(receive), fermata::WouldWait);
  EXPECT_EQ(resource.use_count(), 1);
  ASSERT_TRUE(channel.try_send(5));
  EXPECT_EQ(fermata::run_without_waiting(receive), 5);
  EXPECT_THROW(fermata::run_without_waiting([] { fermata::delay(1h); }), fermata::WouldWait);
}

TEST(RunWithoutWaitingDeathTest, WaitThatCannotBeCancelledIsFatal) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto wait = [] { fermata::non_cancellable([] { fermata::delay(1h); }); };
  EXPECT_DEATH(fermata::run_without_waiting(wait), "run_without_waiting is in a wait");
}

using Reader = fermata::CopyableFunction<int(int)>;

struct DoublingReader {
  explicit DoublingReader(Reader&& inner) : reader(std::move(inner)) {}
  [[suspend]] int operator()(int key) const { return 2 * reader(key); }
  Reader reader;
};

TEST(CopyableFunction, HoldsADecoratorOfItself) {
  const Reader reader = DoublingReader([](int key) { return fermata::yield(), key + 1; });
  EXPECT_EQ(fermata::run_without_waiting([copy = reader] { return copy(2); }), 6);
}

struct Store {
  virtual ~Store() = default;
  [[suspend]] virtual std::string load(int key) const = 0;
  [[suspend]] virtual void save(std::unique_ptr<std::string> text, int& size) = 0;
  [[suspend]] virtual int count_keys() = 0;
};

struct MockStore : Store {
  FERMATA_MOCK_METHOD(std::string, load, (int key), (const, override));
  FERMATA_MOCK_METHOD(void, save, (std::unique_ptr<std::string>, int&), (override));
  FERMATA_MOCK_METHOD(int&, get_version, (), ());
  MOCK_METHOD(int, count_keys, (), (override));
};

TEST(MockAction, CallsWaitConcurrentlyOnVirtualTime) {
  const ::testing::StrictMock<MockStore> mock;
  const Store& store = mock;
  EXPECT_CALL(mock, load(_)).Times(2).WillRepeatedly(fermata::invoke_suspending([](int key) {
    fermata::delay(std::chrono::hours(key));
    return std::to_string(key);
  }));
  EXPECT_CALL(mock, load(0)).WillOnce(::testing::Return("plain"));
  std::vector<std::string> results;
  fermata::run_test([&](fermata::Scope& scope) {
    for (const int key : {1, 2, 0}) scope.launch([&, key] { results.push_back(store.load(key)); });
  });
  EXPECT_THAT(results, ElementsAre("plain", "1", "2"));
}

TEST(MockAction, ForwardsArgumentsResultsAndCancellation) {
  MockStore store;
  int version = 0;
  EXPECT_CALL(store, save)
      .WillOnce(fermata::invoke_suspending([](std::unique_ptr<std::string> text, int& size) {
        fermata::yield();
        size = static_cast<int>(text->size());
      }));
  EXPECT_CALL(store, get_version()).WillOnce(fermata::invoke_suspending([&]() -> int& {
    return fermata::yield(), version;
  }));
  EXPECT_CALL(store, load(1)).WillOnce(fermata::invoke_suspending([] {
    return fermata::await_cancellation(), "unreachable";
  }));
  fermata::run_test([&] {
    int size = 0;
    store.save(std::make_unique<std::string>("four"), size);
    EXPECT_EQ(size, 4);
    EXPECT_EQ(&store.get_version(), &version);
    EXPECT_THROW(fermata::with_timeout(1s, [&] { return store.load(1); }), fermata::TimedOut);
  });
}

TEST(MockAction, FollowsOtherActionsInDoAll) {
  MockStore store;
  int saved_key = 0;
  const auto load_later = [] { return fermata::yield(), "late"; };
  EXPECT_CALL(store, load(_))
      .WillOnce(::testing::DoAll(::testing::SaveArg<0>(&saved_key),
                                 fermata::invoke_suspending(load_later)));
  EXPECT_EQ(fermata::run_without_waiting([&] { return store.load(3); }), "late");
  EXPECT_EQ(saved_key, 3);
}

TEST(MockAction, FailsTheTestForAnOrdinaryMockMethod) {
  MockStore store;
  EXPECT_CALL(store, count_keys).WillOnce(fermata::invoke_suspending([] {
    return fermata::yield(), 1;
  }));
  const auto count_keys = [&] { EXPECT_THROW(store.count_keys(), std::exception); };
  EXPECT_NONFATAL_FAILURE(fermata::run_test(count_keys), "declared with FERMATA_MOCK_METHOD");
}

}  // namespace
