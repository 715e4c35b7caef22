// Each fix-it names a type that can hold a suspend function.
#include <functional>
#include "probe.hpp"
using namespace probe;

struct Options {
  int (*on_read)(int);
};

template <class Function>
void store_pointer(Function function) {
  [[maybe_unused]] int (*pointer)(int) = function;
}

[[suspend]] void scenario() {
  const std::function<int(int)> by_name = value;  // error
  void (*from_lambda)() = [] { hop(); };  // error
  Options options{};
  options.on_read = value;  // error
  store_pointer(value);  // error
}
