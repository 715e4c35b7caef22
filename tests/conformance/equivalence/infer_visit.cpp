// std::visit calls suspend lambdas where the library dispatches with a switch, as libstdc++ 12 does.
#include <variant>
#include "probe.hpp"
using namespace probe;

template <class... Handlers>
struct Overloaded : Handlers... {
  using Handlers::operator()...;
};
template <class... Handlers>
Overloaded(Handlers...) -> Overloaded<Handlers...>;

[[suspend]] void scenario() {
  for (const std::variant<int, std::string> message : {std::variant<int, std::string>(1), {std::string("text")}}) {
    note(std::visit(Overloaded{[](int number) { return value(number); },
                               [](const std::string& text) { return static_cast<int>(text.size()); }},
                    message));
  }
}
