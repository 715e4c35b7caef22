// Handlers, jumps and guards inside templates and generic lambdas.
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>
#include "probe.hpp"
using namespace probe;

template <class Error, class F>
[[suspend]] auto retry(int times, F&& attempt) -> decltype(attempt(0)) {
  for (int i = 0;; ++i) {
    try {
      return attempt(i);
    } catch (const Error&) {
      if (i + 1 == times) throw;
      hop();
    }
  }
}
template <class F>
[[suspend]] decltype(auto) timed(F function) {
  Pinned timer("timer");
  if constexpr (std::is_void_v<decltype(function())>) {
    function();
    note("void");
  } else {
    decltype(auto) result = function();
    hop();
    return result;
  }
}
template <class Range, class F>
[[suspend]] auto transform(Range&& range, F function) {
  std::vector<std::decay_t<decltype(function(*std::begin(range)))>> results;
  for (auto&& item : range) results.push_back(function(item));
  return results;
}
template <class T>
[[suspend]] T maybe_void() { hop(); return T(); }

[[suspend]] void scenario() {
  note(retry<int>(3, [](int i) { if (value(i) < 2) throw i; return std::string("done"); }));
  retry<std::exception>(2, [](int i) { if (i == 0) throw std::runtime_error("plain"); });
  int cell = 1;
  retry<int>(1, [&](int) -> int& { hop(); return cell; }) = 5;
  timed([] { hop(); });
  timed([] {});
  timed([&]() -> int& { return cell; })++;
  note(timed([] { return make("timed"); }).name(), cell);
  const int numbers[] = {1, 2};
  note(transform(numbers, [](int n) { return value(n) * 2.5; })[1]);
  note(transform(std::vector<std::string>{"a"}, [](auto& text) { return text + "b"; })[0]);
  note(transform(std::vector<bool>{true}, [](auto bit) { return truth(bit); }).size());
  maybe_void<void>();
  note(maybe_void<std::string>(), maybe_void<int>());
}
