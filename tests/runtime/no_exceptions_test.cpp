// Built with -fno-exceptions -fno-rtti.
#include <fermata/continuation.hpp>

#if defined(_GLIBCXX_STRING) || defined(_GLIBCXX_MEMORY) || defined(_GLIBCXX_FUNCTIONAL) || \
    defined(_GLIBCXX_MUTEX) || defined(_GLIBCXX_THREAD) || defined(_GLIBCXX_IOSTREAM) ||    \
    defined(_CXXABI_H)
#error "the base layer includes a header that it has promised to leave out"
#endif

#include <gtest/gtest.h>

#include <cstdio>
#include <string>
#include <utility>

namespace {

struct Offset : fermata::ContextElement {
  int value;
};

class NoExceptionsDeathTest : public testing::Test {
 protected:
  NoExceptionsDeathTest() {
    fermata::set_fatal_hook([](const char* text) { static_cast<void>(std::fputs(text, stderr)); });
    fermata::Function<std::string()> body = [this] {
      const int number = fermata::suspend_coroutine<int>(
          [this](fermata::Continuation<int> caller) { parked = std::move(caller); });
      return std::to_string(number + fermata::current_context().get<Offset>()->value);
    };
    fermata::start_coroutine(
        Offset{{}, 40}, std::move(body),
        [this](fermata::Result<std::string> ended) { result = ended.value(); });
  }

  fermata::Continuation<int> parked;
  std::string result;
};

TEST(NoExceptions, AHalfReadSequenceDestroysItsLocals) {
  struct Guard {
    bool& destroyed;
    ~Guard() { destroyed = true; }
  };
  bool destroyed = false;
  for (const int number : fermata::sequence<int>([&](fermata::Yield<int>& yield) {
         const Guard guard{destroyed};
         while (true) yield(7);
       })) {
    EXPECT_EQ(number, 7);
    EXPECT_FALSE(destroyed);
    break;
  }
  EXPECT_TRUE(destroyed);
}

TEST_F(NoExceptionsDeathTest, ASecondResumeIsFatal) {
  parked.resume(2);
  EXPECT_EQ(result, "42");
  EXPECT_DEATH(parked.resume(3), "already been resumed");
}

TEST_F(NoExceptionsDeathTest, ADroppedContinuationIsFatal) {
  EXPECT_DEATH(parked = {}, "dropped without being resumed");
  parked.resume(2);
}

TEST_F(NoExceptionsDeathTest, AResumeWithAnExceptionIsFatal) {
  EXPECT_DEATH(parked.resume_with_exception(nullptr), "exceptions are disabled");
  parked.resume(2);
}

}  // namespace
