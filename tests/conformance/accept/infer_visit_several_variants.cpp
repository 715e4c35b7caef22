// std::visit reaches a suspend visitor where the library uses a table of function pointers.
#include <variant>
#include "probe.hpp"
using namespace probe;

struct Printer {
  [[suspend]] void operator()(int number, char letter) const { note(value(number), letter); }
  void operator()(const Tracked& tracked, char) const { note(tracked.name()); }
  template <class T, class U>
  void operator()(const T&, const U&) const { hop(); }
};

constexpr int plain_result = std::visit([](auto number) { return int(number); }, std::variant<char, long>(4L));

[[suspend]] void scenario() {
  const std::variant<int, Tracked> subjects[] = {1, Tracked("tracked")};
  for (const auto& subject : subjects) {
    for (const std::variant<char, double> second : {std::variant<char, double>('a'), {2.0}})
      std::visit(Printer(), subject, second);
  }
  std::variant<int, long> number = 5L;
  const Tracked result = std::visit([](auto& left, auto right) { return make("result", int(++left + right)); }, number, number);
  note(result.number(), std::get<long>(number), plain_result);
}
