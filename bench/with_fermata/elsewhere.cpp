// What the other files call without seeing it.
#include "leaf.hpp"
#include "streams.hpp"

namespace bench::with_fermata {

int far_call(int n) { return leaf(n) + 1; }

Source& far_source() {
  static struct Leaves final : Source {
    int read(int n) override { return leaf(n) + 1; }
  } source;
  return source;
}

fermata::Sequence<int> far_sequence(int end) {
  return fermata::sequence<int>([end](fermata::Yield<int>& yield) {
    for (int number = 0; number < end; ++number) yield(number);
  });
}

fermata::Flow<int> far_flow(int end) {
  return fermata::flow<int>([end](auto& emit) {
    for (int number = 0; number < end; ++number) emit(number);
  });
}

fermata::Flow<int> far_tripled(const fermata::Flow<int>& numbers) { return numbers.map(tripled); }

fermata::Flow<int> far_evens(const fermata::Flow<int>& numbers) { return numbers.filter(is_even); }

}  // namespace bench::with_fermata
