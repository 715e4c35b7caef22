// Generators, with views for the steps of a flow.
#include <ranges>

#include "../peer.hpp"
#include "generator.hpp"

namespace bench::BENCH_FRAMES {
namespace {

Generator count_below(int end) {
  for (int number = 0; number < end; ++number) co_yield number;
}

template <Generator (*Source)(int)>
long generator(long size) {
  return sum_of(Source(static_cast<int>(size)));
}

NestedGenerator walk(int first, int end) {
  const int middle = (first + end) / 2;
  if (first < middle) co_yield walk(first, middle);
  co_yield middle;
  if (middle + 1 < end) co_yield walk(middle + 1, end);
}

long generator_recursive(long size) {
  const NestedGenerator numbers = walk(0, static_cast<int>(size));
  long sum = 0;
  while (numbers.advance()) consume(sum, numbers.current());
  return sum;
}

template <Generator (*Source)(int)>
long flow(long size) {
  const Generator numbers = Source(static_cast<int>(size));
  return sum_of(numbers | std::views::transform(tripled) | std::views::filter(is_even));
}

long flow_erased(long size) {
  return sum_of(far_evens(far_tripled(far_generator(static_cast<int>(size)))));
}

const Peer peer(peer_name, {{"generator", generator<count_below>},
                            {"generator_far", generator<far_generator>},
                            {"generator_recursive", generator_recursive},
                            {"flow", flow<count_below>},
                            {"flow_far", flow<far_generator>},
                            {"flow_erased", flow_erased}});

}  // namespace
}  // namespace bench::BENCH_FRAMES
