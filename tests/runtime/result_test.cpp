#include <gtest/gtest.h>
#include <fermata/continuation.hpp>

#include <memory>
#include <string>
#include <type_traits>

#include "support.hpp"

namespace test {
namespace {

using fermata::Result;
using fermata::Step;

static_assert(std::is_copy_constructible_v<Result<std::string>>);
static_assert(!std::is_copy_constructible_v<Result<std::unique_ptr<int>>>);
static_assert(!std::is_constructible_v<Result<const int&>, int>, "it would dangle");
static_assert(!std::is_constructible_v<Step<const long&>, int&>, "it would dangle");
static_assert(!std::is_default_constructible_v<Step<int>>);

TEST(Result, HoldsAValue) {
  const Result<std::string> result = "text";
  EXPECT_TRUE(result.has_value());
  EXPECT_EQ(result.value(), "text");
  EXPECT_EQ(result.exception(), nullptr);
}

TEST(Result, RethrowsItsExceptionEachTime) {
  const auto result = Result<int>::failure(error("boom"));
  EXPECT_FALSE(result.has_value());
  EXPECT_THROW(result.value(), std::runtime_error);
  EXPECT_THROW(result.value(), std::runtime_error);
  EXPECT_EQ(describe(result.exception()), "boom");
}

TEST(Result, OfVoidSucceedsByDefault) {
  EXPECT_TRUE(Result<void>().has_value());
  EXPECT_THROW(Result<void>::failure(error("boom")).value(), std::runtime_error);
}

TEST(Result, OfAReferenceRefersToTheOriginal) {
  int number = 1;
  const Result<int&> result = number;
  result.value() = 2;
  EXPECT_EQ(number, 2);
}

TEST(Result, GivesUpAMoveOnlyValue) {
  Result<std::unique_ptr<int>> result = std::make_unique<int>(3);
  EXPECT_EQ(*std::move(result).value(), 3);
}

TEST(ResultDeathTest, RefusesANullException) {
  EXPECT_DEATH((print_fatal_errors(), Result<int>::failure(nullptr)), "exception_ptr is null");
}

TEST(Step, IsAValueOrSuspended) {
  EXPECT_EQ(Step<std::string>("text").value(), "text");
  EXPECT_TRUE(Step<std::string>(fermata::suspended).is_suspended());
  EXPECT_FALSE(Step<void>().is_suspended());
  EXPECT_TRUE(Step<void>(fermata::suspended).is_suspended());
}

}  // namespace
}  // namespace test
