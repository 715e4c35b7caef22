// These templates could tell the substitute for a suspend function's name from a real pointer.
#include "probe.hpp"
using namespace probe;

template <class Function>
int call_if_pointer(Function function) {
  if constexpr (std::is_pointer_v<Function>) return function(1);
  return 0;
}

[[suspend]] void scenario() { note(call_if_pointer(value)); }  // error
