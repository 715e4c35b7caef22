// A flow, a sequence or a Function runs after the function that builds it has returned.
#include <fermata/fermata.hpp>
#include <string>
#include <string_view>

auto count_up(int limit) {
  return fermata::sequence<int>([&](auto& yield) { yield(limit); });  // error
}
fermata::Sequence<char> split(std::string text) {
  const std::string_view view = text;
  auto letters = fermata::sequence<char>([view](auto& yield) { yield(view[0]); });  // error
  return letters;
}
fermata::Flow<int> scale(const fermata::Flow<int>& source, int factor) {
  return source.map([&](int number) { return number * factor; }).take(3);  // error
}
auto repeat_each(const fermata::Flow<int>& source) {
  return source.flat_map_concat([](int number) {
    return fermata::flow<int>([&number](auto& send) { send(number); });  // error
  });
}
fermata::Function<int()> make_counter() {
  int count = 0;
  return [&count] { return ++count; };  // error
}
void sum_in_background(const fermata::Flow<int>& source, fermata::Scope& scope) {
  int total = 0;
  source.on_each([&total](int number) { total += number; }).launch_in(scope);  // error
}
