// What the other files call without seeing it.
#include "generator.hpp"
#include "leaf.hpp"

namespace bench::BENCH_FRAMES {

Task<int> far_call(int n) { co_return co_await Leaf{n} + 1; }

Source& far_source() {
  static struct Leaves final : Source {
    Task<int> read(int n) override { co_return co_await Leaf{n} + 1; }
  } source;
  return source;
}

Generator far_generator(int end) {
  for (int number = 0; number < end; ++number) co_yield number;
}

Generator far_tripled(const Generator& numbers) {
  for (const int number : numbers) co_yield tripled(number);
}

Generator far_evens(const Generator& numbers) {
  for (const int number : numbers) {
    if (is_even(number)) co_yield number;
  }
}

}  // namespace bench::BENCH_FRAMES
