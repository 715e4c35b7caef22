#include "streams.hpp"

#include "leaf.hpp"

namespace bench::with_fermata {
namespace {

long generator(long size) {
  return sum_of(fermata::sequence<int>([end = static_cast<int>(size)](fermata::Yield<int>& yield) {
    for (int number = 0; number < end; ++number) yield(number);
  }));
}

long generator_far(long size) { return sum_of(far_sequence(static_cast<int>(size))); }

[[suspend]] void walk(fermata::Yield<int>& yield, int first, int end) {
  const int middle = (first + end) / 2;
  if (first < middle) walk(yield, first, middle);
  yield(middle);
  if (middle + 1 < end) walk(yield, middle + 1, end);
}

long generator_recursive(long size) {
  return sum_of(fermata::sequence<int>(
      [size](fermata::Yield<int>& yield) { walk(yield, 0, static_cast<int>(size)); }));
}

template <class Numbers>
long collect(const Numbers& numbers) {
  return drive([&numbers] {
    long sum = 0;
    numbers.collect([&sum](int number) { consume(sum, number); });
    return sum;
  });
}

long flow(long size) {
  const auto numbers = fermata::flow<int>([end = static_cast<int>(size)](auto& emit) {
    for (int number = 0; number < end; ++number) emit(number);
  });
  return collect(numbers.map(tripled).filter(is_even));
}

long flow_far(long size) {
  return collect(far_flow(static_cast<int>(size)).map(tripled).filter(is_even));
}

long flow_erased(long size) {
  return collect(far_evens(far_tripled(far_flow(static_cast<int>(size)))));
}

const Peer peer("Fermata", {{"generator", generator},
                            {"generator_far", generator_far},
                            {"generator_recursive", generator_recursive},
                            {"flow", flow},
                            {"flow_far", flow_far},
                            {"flow_erased", flow_erased}});

}  // namespace
}  // namespace bench::with_fermata
