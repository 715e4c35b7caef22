// The algorithms and utilities of the standard library take suspend callables and iterators.
#include <algorithm>
#include <cstdio>
#include <fermata/fermata.hpp>
#include <functional>
#include <iterator>
#include <numeric>
#include <tuple>
#include <variant>
#include <vector>

[[suspend]] int wait_for(int item) {
  fermata::yield();
  return item;
}
struct Client {
  [[suspend]] int get(int key) const { return wait_for(key + base); }
  int base = 1;
};

#define CHECK(condition) \
  if (!(condition)) return std::printf("line %d failed\n", __LINE__), 1

struct CountingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = int;
  using difference_type = long;
  using pointer = const int*;
  using reference = const int&;
  int number;
  const int& operator*() const { return number; }
  [[suspend]] CountingIterator& operator++() {
    number = wait_for(number + 1);
    return *this;
  }
  [[suspend]] CountingIterator operator++(int) {
    CountingIterator other = *this;
    ++*this;
    return other;
  }
  bool operator==(const CountingIterator& other) const { return number == other.number; }
  bool operator!=(const CountingIterator& other) const { return number != other.number; }
};

[[suspend]] int main() {
  using Numbers = std::vector<int>;
  Numbers input{5, 3, 8, 1, 9, 2, 7, 4, 6, 0}, output(10), merged(20);
  const auto is_less = [](int left, int right) { return wait_for(left) < right; };
  const auto is_equal = [](int left, int right) { return wait_for(left) == right; };
  const auto is_odd = [](int item) { return wait_for(item) % 2 == 1; };
  const auto add = [](int left, int right) { return wait_for(left) + right; };
  const auto double_value = [](int item) { return wait_for(item) * 2; };
#define INPUT_RANGE input.begin(), input.end()
#define OUTPUT_RANGE output.begin(), output.end()
  CHECK(!std::all_of(INPUT_RANGE, is_odd) && std::any_of(INPUT_RANGE, is_odd) &&
        !std::none_of(INPUT_RANGE, is_odd));
  std::for_each(INPUT_RANGE, double_value);
  CHECK(std::count_if(INPUT_RANGE, is_odd) == 5);
  CHECK(*std::find_if(INPUT_RANGE, is_odd) == 5);
  CHECK(*std::find_if_not(INPUT_RANGE, is_odd) == 8);
  CHECK(std::adjacent_find(INPUT_RANGE, is_equal) == input.end());
  CHECK(std::equal(INPUT_RANGE, input.begin(), is_equal));
  CHECK(std::equal(INPUT_RANGE, INPUT_RANGE, is_equal));
  CHECK(std::mismatch(INPUT_RANGE, input.begin(), is_equal).first == input.end());
  CHECK(std::search(INPUT_RANGE, INPUT_RANGE, is_equal) == input.begin());
  CHECK(std::find_end(INPUT_RANGE, INPUT_RANGE, is_equal) == input.begin());
  CHECK(std::find_first_of(INPUT_RANGE, INPUT_RANGE, is_equal) == input.begin());
  CHECK(*std::search_n(INPUT_RANGE, 1, 8, is_equal) == 8);
  CHECK(std::is_permutation(INPUT_RANGE, input.begin(), is_equal));
  std::transform(INPUT_RANGE, output.begin(), double_value);
  std::transform(INPUT_RANGE, input.begin(), output.begin(), add);
  std::copy_if(INPUT_RANGE, output.begin(), is_odd);
  std::generate(OUTPUT_RANGE, [] { return wait_for(1); });
  std::generate_n(output.begin(), 2, [] { return wait_for(2); });
  std::replace_if(OUTPUT_RANGE, is_odd, 4);
  std::replace_copy_if(INPUT_RANGE, output.begin(), is_odd, 0);
  std::remove_copy_if(INPUT_RANGE, output.begin(), is_odd);
  output = input;
  CHECK(std::remove_if(OUTPUT_RANGE, is_odd) - output.begin() == 5);
  output = input;
  CHECK(std::unique(OUTPUT_RANGE, is_equal) == output.end());
  std::unique_copy(INPUT_RANGE, output.begin(), is_equal);
  std::partition(OUTPUT_RANGE, is_odd);
  CHECK(std::is_partitioned(OUTPUT_RANGE, is_odd));
  CHECK(std::partition_point(OUTPUT_RANGE, is_odd) - output.begin() == 5);
  output = input;
  std::stable_partition(OUTPUT_RANGE, is_odd);
  CHECK(output[1] == 3);
  std::partition_copy(INPUT_RANGE, output.begin(), merged.begin(), is_odd);
  output = input;
  std::stable_sort(OUTPUT_RANGE, is_less);
  CHECK(std::is_sorted(OUTPUT_RANGE, is_less));
  output = input;
  std::partial_sort(output.begin(), output.begin() + 3, output.end(), is_less);
  CHECK(output[2] == 2);
  std::partial_sort_copy(INPUT_RANGE, OUTPUT_RANGE, is_less);
  output = input;
  std::nth_element(output.begin(), output.begin() + 4, output.end(), is_less);
  CHECK(output[4] == 4);
  output = input;
  std::make_heap(OUTPUT_RANGE, is_less);
  CHECK(std::is_heap(OUTPUT_RANGE, is_less));
  std::pop_heap(OUTPUT_RANGE, is_less);
  std::push_heap(OUTPUT_RANGE, is_less);
  std::sort_heap(OUTPUT_RANGE, is_less);
  CHECK(*std::min_element(INPUT_RANGE, is_less) == 0 &&
        *std::max_element(INPUT_RANGE, is_less) == 9 &&
        *std::minmax_element(INPUT_RANGE, is_less).second == 9);
  CHECK(std::min(1, 2, is_less) == 1 && std::max(1, 2, is_less) == 2 &&
        std::clamp(5, 1, 3, is_less) == 3 && std::min({3, 2, 4}, is_less) == 2);
  std::sort(INPUT_RANGE, is_less);
  CHECK(std::is_sorted_until(INPUT_RANGE, is_less) == input.end());
  CHECK(*std::lower_bound(INPUT_RANGE, 3, is_less) == 3 &&
        *std::upper_bound(INPUT_RANGE, 3, is_less) == 4 &&
        std::binary_search(INPUT_RANGE, 3, is_less) &&
        *std::equal_range(INPUT_RANGE, 3, is_less).first == 3);
  std::merge(INPUT_RANGE, OUTPUT_RANGE, merged.begin(), is_less);
  std::inplace_merge(merged.begin(), merged.begin() + 10, merged.end(), is_less);
  CHECK(std::includes(INPUT_RANGE, OUTPUT_RANGE, is_less));
  std::set_union(INPUT_RANGE, OUTPUT_RANGE, merged.begin(), is_less);
  std::set_intersection(INPUT_RANGE, OUTPUT_RANGE, merged.begin(), is_less);
  std::set_difference(INPUT_RANGE, OUTPUT_RANGE, merged.begin(), is_less);
  std::set_symmetric_difference(INPUT_RANGE, OUTPUT_RANGE, merged.begin(), is_less);
  CHECK(!std::lexicographical_compare(INPUT_RANGE, OUTPUT_RANGE, is_less));
  std::next_permutation(OUTPUT_RANGE, is_less);
  std::prev_permutation(OUTPUT_RANGE, is_less);
  CHECK(input == output);
  CHECK(std::accumulate(INPUT_RANGE, 0, add) == 45 &&
        std::inner_product(INPUT_RANGE, input.begin(), 0, add, add) == 90);
  std::partial_sum(INPUT_RANGE, output.begin(), add);
  std::adjacent_difference(INPUT_RANGE, output.begin(), add);
#if !defined(_GLIBCXX_RELEASE) || _GLIBCXX_RELEASE > 8
  std::for_each_n(input.begin(), 2, double_value);
  CHECK(std::reduce(INPUT_RANGE, 0, add) == 45 &&
        std::transform_reduce(INPUT_RANGE, 0, add, double_value) == 90);
  std::inclusive_scan(INPUT_RANGE, output.begin(), add);
  std::exclusive_scan(INPUT_RANGE, output.begin(), 0, add);
  std::transform_inclusive_scan(INPUT_RANGE, output.begin(), add, double_value);
  std::transform_exclusive_scan(INPUT_RANGE, output.begin(), 0, add, double_value);
#endif
  CountingIterator iterator{0};
  std::advance(iterator, 2);
  CHECK(*std::next(iterator) == 3 && std::distance(CountingIterator{0}, CountingIterator{4}) == 4 &&
        std::accumulate(CountingIterator{0}, CountingIterator{4}, 0) == 6 &&
        *std::find(CountingIterator{0}, CountingIterator{5}, 3) == 3);
  output.clear();
  std::copy(CountingIterator{0}, CountingIterator{3}, std::back_inserter(output));
  CHECK(output.size() == 3);
  CHECK(std::count(CountingIterator{0}, CountingIterator{3}, 1) == 1);
  std::variant<int, long> item = 2L;
  CHECK(std::visit([](auto number) { return wait_for(int(number)); }, item) == 2);
  CHECK(std::apply(add, std::make_tuple(1, 2)) == 3 && std::invoke(add, 1, 2) == 3 &&
        std::ref(add)(1, 2) == 3);
  CHECK(std::invoke(&Client::get, Client{}, 1) == 2 &&
        std::mem_fn(&Client::get)(Client{}, 2) == 3 && std::invoke(wait_for, 1) == 1);
#if __cplusplus > 201703
  namespace ranges = std::ranges;
  output = {3, 1, 2};
  ranges::sort(output, is_less);
  ranges::stable_sort(output, is_less);
  ranges::sort(output, {}, double_value);
  ranges::for_each(output, double_value);
  CHECK(ranges::count_if(output, is_odd) == 2 && *ranges::find_if(output, is_odd) == 1 &&
        ranges::any_of(output, is_odd) && !ranges::all_of(output, is_odd));
  ranges::transform(output, merged.begin(), double_value);
  ranges::copy_if(output, merged.begin(), is_odd);
  CHECK(*ranges::max_element(output, is_less) == 3 &&
        *ranges::lower_bound(output, 2, is_less) == 2 &&
        *ranges::find(output, 4, double_value) == 2 && ranges::equal(output, output, is_equal));
  CHECK(ranges::remove_if(output, is_odd).size() == 2);
  ranges::partition(output, is_odd);
  ranges::generate(output, [] { return wait_for(1); });
  CHECK(ranges::min(output, is_less) == 1);
  CHECK(ranges::unique(output, is_equal).size() == 2);
  std::erase_if(output, is_odd);
#endif
}
