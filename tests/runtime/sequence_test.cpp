// Built as C++20, for the views.
#include <gtest/gtest.h>
#include <fermata/continuation.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <ranges>
#include <stdexcept>
#include <vector>

#include "support.hpp"

namespace test {
namespace {

using fermata::sequence;
using fermata::Sequence;
using fermata::Yield;
using Numbers = std::vector<int>;

auto count_from(int first) {
  return sequence<int>([first](auto& yield) {
    for (int number = first;; ++number) yield(number);
  });
}

Sequence<int> in_order(int first, int last) {
  return sequence<int>([first, last](Yield<int>& yield) {
    if (first == last) return;
    const int middle = first + ((last - first) / 2);
    yield.all(in_order(first, middle));
    yield(middle);
    yield.all(in_order(middle + 1, last));
  });
}

TEST(Sequence, WorksWithAlgorithms) {
  Sequence<int> numbers = in_order(0, 5);
  EXPECT_EQ(Numbers(numbers.begin(), numbers.end()), (Numbers{0, 1, 2, 3, 4}));
  EXPECT_EQ(numbers.begin(), numbers.end());
  auto endless = count_from(1);
  auto found = std::find(endless.begin(), endless.end(), 7);
  EXPECT_EQ(*found++, 7);
  EXPECT_EQ(*endless.begin(), 8);
}

TEST(Sequence, WorksWithViews) {
  static_assert(std::ranges::input_range<Sequence<int&>>);
  Numbers seen;
  for (const int number : count_from(1) | std::views::filter([](int n) { return n % 2 == 0; }) |
                              std::views::transform([](int n) { return n * n; }) |
                              std::views::take(3)) {
    seen.push_back(number);
  }
  EXPECT_EQ(seen, (Numbers{4, 16, 36}));
}

TEST(Sequence, GivesReferencesMovesRvaluesAndCopiesLvalues) {
  Numbers numbers{1, 2};
  for (int& number : sequence<int&>([&](Yield<int&>& yield) {
         for (int& each : numbers) yield(each);
       })) {
    number *= 10;
  }
  EXPECT_EQ(numbers, (Numbers{10, 20}));

  using Box = std::unique_ptr<int>;
  auto boxes = sequence<Box>([](Yield<Box>& yield) { yield(std::make_unique<int>(3)); });
  const Box taken = std::move(*boxes.begin());
  EXPECT_EQ(*taken, 3);

  Log words;
  for (std::string& word : sequence<std::string>([](Yield<std::string>& yield) {
         std::string kept = "kept";
         yield(kept);
         yield(kept);
         yield("literal");
       })) {
    words.push_back(std::move(word));
  }
  EXPECT_EQ(words, (Log{"kept", "kept", "literal"}));
}

Sequence<int> chain(int depth, std::atomic<int>& alive) {
  return sequence<int>([depth, &alive](Yield<int>& yield) {
    const Token token(alive);
    yield(depth);
    if (depth > 1) yield.all(chain(depth - 1, alive));
  });
}

TEST(Sequence, RecursesDeeplyAndUnwindsWhenItIsDroppedOrReplaced) {
  constexpr int depth = 20'000;
  std::atomic<int> alive{0};
  Sequence<int> numbers = chain(depth, alive);
  auto position = std::find(numbers.begin(), numbers.end(), 2);
  Sequence<int> moved = std::move(numbers);
  EXPECT_EQ(*++position, 1);
  EXPECT_EQ(alive, depth);
  moved = {};
  EXPECT_EQ(alive, 0);
}

[[suspend]] void yield_while_handling(Yield<int>& yield, std::unique_ptr<Token> /*parameter*/,
                                      std::atomic<int>& alive) noexcept {
  try {
    throw std::make_shared<Token>(alive);
  } catch (...) {
    const Token local(alive);
    yield(1);
  }
}

TEST(Sequence, IsDroppedWithoutAnException) {
  std::atomic<int> alive{0};
  bool went_on = false;
  {
    auto numbers = sequence<int>([&](Yield<int>& yield) {
      const fermata::Function<void(std::unique_ptr<Token>)> erased =
          [&](std::unique_ptr<Token> token) {
            yield_while_handling(yield, std::move(token), alive);
            went_on = true;
          };
      try {
        erased(std::make_unique<Token>(alive));
      } catch (...) {
        went_on = true;
      }
    });
    EXPECT_EQ(*numbers.begin(), 1);
    EXPECT_EQ(alive, 3);
  }
  EXPECT_EQ(alive, 0);
  EXPECT_FALSE(went_on);
}

TEST(Sequence, EndsWithItsBodysException) {
  auto broken = sequence<int>([](Yield<int>& yield) {
    yield(1);
    throw std::runtime_error("boom");
  });
  auto position = broken.begin();
  EXPECT_THROW(++position, std::runtime_error);
  EXPECT_EQ(position, broken.end());
  EXPECT_EQ(broken.begin(), broken.end());
}

template <class Range>
Numbers read_all(Range numbers) {
  return Numbers(numbers.begin(), numbers.end());
}

[[suspend]] void yield_twice(Yield<int>& yield, int number) {
  yield(number);
  yield(number);
}

// The reader enters the body itself only where it finds the body's frame at the root.
template <std::size_t Capacity>
void expect_every_shape_of_body() {
  EXPECT_EQ(
      read_all(sequence<int, Capacity>([next = 1](Yield<int>& yield) mutable noexcept -> void {
        yield(next++);
        yield(next++);
      })),
      (Numbers{1, 2}));
  EXPECT_EQ(read_all(sequence<int, Capacity>([](Yield<int>& yield) {
              const Numbers small{1, 2};
              for (const int number : small) {
                const std::array<int, 300> large{number, -number};
                for (const int& item : large | std::views::take(2)) yield(item);
              }
            })),
            (Numbers{1, -1, 2, -2}));
  EXPECT_EQ(read_all(sequence<int, Capacity>([](auto& yield) {
              for (int number = 0; number < 2; ++number) {
                yield(number);
                yield_twice(yield, number + 5);
              }
              yield_twice(yield, 9);
            })),
            (Numbers{0, 5, 5, 1, 6, 6, 9, 9}));
  EXPECT_EQ(read_all(sequence<int, Capacity>([](Yield<int>& yield) {
              try {
                yield(1);
                throw std::runtime_error("four");
              } catch (const std::exception& error) {
                yield_twice(yield, 2);
                yield(static_cast<int>(std::strlen(error.what())));
              }
            })),
            (Numbers{1, 2, 2, 4}));
}

TEST(Sequence, RunsEveryShapeOfBodyWhereverItsFrameLies) {
  expect_every_shape_of_body<0>();
  expect_every_shape_of_body<40>();
  expect_every_shape_of_body<2048>();
}

TEST(Sequence, TellsItsOwnFrameFromAnotherOfTheSameBody) {
  struct Link {
    int number;
    Sequence<int>* rest;
  };
  const auto make = [](Link link) {
    return sequence<int>([link](Yield<int>& yield) {
      yield(link.number);
      yield(-link.number);
      if (link.rest != nullptr) yield.all(*link.rest);
    });
  };
  Sequence<int> rest = make({2, nullptr});
  EXPECT_EQ(read_all(make({1, &rest})), (Numbers{1, -1, 2, -2}));
}

TEST(SequenceDeathTest, RefusesToMoveWhileHalfReadOrToWaitForAnythingElse) {
  auto numbers = count_from(1);
  numbers.begin();
  EXPECT_DEATH((print_fatal_errors(), Sequence<int>(std::move(numbers))), "half read");
  fermata::Continuation<void> parked;
  const fermata::Function<void()> hidden = [&] { park(parked); };
  auto waits = sequence<int>([&](Yield<int>& /*yield*/) { hidden(); });
  EXPECT_DEATH((print_fatal_errors(), waits.begin()), "other than its own yield");
}

}  // namespace
}  // namespace test
