// GoogleTest's and GoogleMock's macros, around suspend calls.
#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <fermata/fermata.hpp>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using ::testing::ElementsAre;
using ::testing::Return;

template <class T>
[[suspend]] T later(T value) {
  fermata::yield();
  return value;
}

[[suspend]] int fail_later() {
  fermata::yield();
  throw std::runtime_error("late");
}

// Runs the body, and gives the messages of the assertions that failed in it.
template <class Body>
std::vector<std::string> failures_of(Body body) {
  ::testing::TestPartResultArray results;
  {
    const ::testing::ScopedFakeTestPartResultReporter reporter(&results);
    fermata::run_blocking(body);
  }
  std::vector<std::string> messages;
  messages.reserve(results.size());
  for (int i = 0; i < results.size(); ++i)
    messages.emplace_back(results.GetTestPartResult(i).message());
  return messages;
}

TEST(GoogleTestMacros, PassAroundSuspendCalls) {
  int steps = 0;
  fermata::run_blocking([&] {
    SCOPED_TRACE(later("trace"));
    EXPECT_EQ(later(1), later(1)) << later("never evaluated") << ++steps;
    EXPECT_NE(later(std::string("a")), "b");
    EXPECT_TRUE(later(true));
    ASSERT_FALSE(later(false));
    ASSERT_LT(later(1), 2);
    EXPECT_STREQ(later(std::string("text")).c_str(), "text");
    EXPECT_NEAR(later(1.0), later(1.05), 0.1);
    EXPECT_DOUBLE_EQ(later(0.5), 0.5);
    EXPECT_EQ(later<int*>(nullptr), nullptr);
    EXPECT_THAT(later(std::vector{1, 2}), ElementsAre(later(1), 2));
    EXPECT_PRED2([](int a, int b) { return a < b; }, later(1), later(2));
    EXPECT_THROW(fail_later(), std::runtime_error);
    ASSERT_THROW(
        {
          later(1);
          fail_later();
        },
        std::exception);
    EXPECT_ANY_THROW(fail_later());
    EXPECT_NO_THROW(later(1));
    ASSERT_NO_FATAL_FAILURE(later(1));
    ++steps;
  });
  EXPECT_EQ(steps, 1);
}

TEST(GoogleTestMacros, ReportTheOriginalText) {
  bool went_on = false;
  const std::vector<std::string> messages = failures_of([&] {
    EXPECT_EQ(later(1) + 1, 3) << later("context");
    EXPECT_THROW(later(1), std::runtime_error);
    EXPECT_THROW(fail_later(), std::logic_error);
    EXPECT_NO_THROW(fail_later());
    ASSERT_TRUE(later(false)) << later(7);
    went_on = true;
  });
  using ::testing::AllOf;
  using ::testing::HasSubstr;
  EXPECT_THAT(messages, ElementsAre(AllOf(HasSubstr("later(1) + 1"), HasSubstr("context")),
                                    HasSubstr("throws nothing"),
                                    HasSubstr("std::runtime_error with description \"late\""),
                                    HasSubstr("doesn't throw"),
                                    AllOf(HasSubstr("Value of: later(false)"), HasSubstr("7"))));
  EXPECT_FALSE(went_on);
}

struct Store {
  virtual ~Store() = default;
  [[suspend]] virtual std::string load(int key) const = 0;
  [[suspend]] virtual void save(int key, std::unique_ptr<std::string> text) = 0;
  [[suspend]] virtual int size() noexcept = 0;
  virtual int capacity() = 0;
};

struct MockStore : Store {
  MOCK_METHOD(std::string, load, (int key), (const, override));
  MOCK_METHOD(void, save, (int, std::unique_ptr<std::string>), (override));
  MOCK_METHOD(int, size, (), (noexcept, override));
  MOCK_METHOD(int, capacity, (), (override));
};

[[suspend]] int copy_entry(Store& store, int from, int to) {
  store.save(later(to), std::make_unique<std::string>(store.load(from)));
  return store.capacity() - store.size();
}

TEST(GoogleTestMacros, MockMethodOverridesASuspendFunction) {
  ::testing::StrictMock<MockStore> store;
  const int left = fermata::run_blocking([&] {
    EXPECT_CALL(store, load(later(1))).WillOnce(Return(later("entry")));
    EXPECT_CALL(store, save(2, ::testing::Pointee(std::string("entry"))));
    EXPECT_CALL(store, size).WillOnce(Return(2));
    ON_CALL(store, capacity()).WillByDefault(Return(5));
    EXPECT_CALL(store, capacity());
    return copy_entry(store, 1, 2);
  });
  EXPECT_EQ(left, 3);
}

class Fixture : public ::testing::TestWithParam<int> {
 protected:
  [[suspend]] void check() {
    ASSERT_EQ(later(GetParam()) % 2, 0);
    ++checks_;
  }
  int checks_ = 0;
};

TEST_P(Fixture, CallsItsSuspendMembers) {
  fermata::run_blocking([this] { check(); });
  EXPECT_EQ(checks_, 1);
}
INSTANTIATE_TEST_SUITE_P(GoogleTestMacros, Fixture, ::testing::Values(2, 4));

}  // namespace
