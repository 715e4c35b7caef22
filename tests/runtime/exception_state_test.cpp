// <cxxabi.h> declares the function that the runtime uses, and the two must not clash.
#include <cxxabi.h>
#include <gtest/gtest.h>
#include <fermata/continuation.hpp>

#include <exception>
#include <functional>
#include <string>

#include "support.hpp"

namespace test {
namespace {

using fermata::Continuation;

std::string thread_state() {
  return describe(std::current_exception()) + ", " + std::to_string(std::uncaught_exceptions());
}

// Runs `action` from a destructor while "inner" unwinds, inside the handler of "outer".
void in_the_thick_of_exceptions(const std::function<void()>& action) {
  struct OnUnwind {
    const std::function<void()>& run;
    ~OnUnwind() {
      run();
      EXPECT_EQ(thread_state(), "outer, 1");
    }
  };
  try {
    throw std::runtime_error("outer");
  } catch (const std::runtime_error&) {
    try {
      const OnUnwind guard{action};
      throw std::runtime_error("inner");
    } catch (const std::runtime_error&) {
      EXPECT_EQ(thread_state(), "inner, 0");
    }
  }
}

TEST(ExceptionState, IsHiddenFromAStartedCoroutineAndItsCompletion) {
  Log log;
  in_the_thick_of_exceptions([&] {
    fermata::start_coroutine([&] { log.push_back(thread_state()); },
                             [&](const auto& /*result*/) { log.push_back(thread_state()); });
  });
  EXPECT_EQ(log, (Log{"no exception, 0", "no exception, 0"}));
}

TEST(ExceptionState, IsHiddenFromAResumedCoroutine) {
  Outcome<std::string> outcome;
  Continuation<void> parked;
  outcome.start([&] {
    park(parked);
    return thread_state();
  });
  in_the_thick_of_exceptions([&] { parked.resume(); });
  EXPECT_EQ(outcome.value(), "no exception, 0");
}

TEST(ExceptionState, IsHiddenWhenUnwindingDropsAContinuation) {
  struct Witness {
    std::string& seen;
    ~Witness() { seen = thread_state(); }
  };
  std::string seen;
  Outcome<void> outcome;
  Continuation<void> parked;
  outcome.start([&] {
    const Witness witness{seen};
    park(parked);
  });
  in_the_thick_of_exceptions([&] { parked = {}; });
  EXPECT_EQ(seen, "no exception, 1");
  EXPECT_EQ(outcome.failure(), "BrokenContinuation");
}

TEST(ExceptionState, OfASuspendedHandlerIsItsOwn) {
  Outcome<void> outcome;
  Continuation<void> parked;
  outcome.start([&] {
    try {
      throw std::runtime_error("its own");
    } catch (...) {
      park(parked);
      throw;
    }
  });
  EXPECT_EQ(thread_state(), "no exception, 0");
  in_the_thick_of_exceptions([&] { parked.resume(); });
  EXPECT_EQ(outcome.failure(), "its own");
}

}  // namespace
}  // namespace test
