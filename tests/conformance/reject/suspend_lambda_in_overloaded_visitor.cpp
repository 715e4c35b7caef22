// std::visit suspends if a handler does, so a plain function cannot call it.
#include <string>
#include <variant>
#include "probe.hpp"

template <class... Handlers> struct Overloaded : Handlers... { using Handlers::operator()...; };
template <class... Handlers> Overloaded(Handlers...) -> Overloaded<Handlers...>;

int handle(const std::variant<int, std::string>& message) {
  return std::visit(Overloaded{[](int number) { return probe::value(number); },  // error
                               [](const std::string&) { return 0; }}, message);
}
