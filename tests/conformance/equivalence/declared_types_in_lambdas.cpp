// A variable in the frame has its declared type wherever decltype(auto) reads it.
#include "probe.hpp"
using namespace probe;

void describe(int&) { note("mutable"); }
void describe(long) { note("converted"); }

bool is_capture_returned_by_reference() {
  int number = 0;
  auto get_number = [&]() -> decltype(auto) { return number; };
  return std::is_reference_v<decltype(get_number())>;
}

[[suspend]] void check_parameter(const int count) {
  hop();
  describe(count);
  note(std::is_same_v<decltype((count)), const int&>);
}

[[suspend]] void scenario() {
  Tracked item("item");
  const int limit = value(3);
  hop();
  describe(limit);
  // Compilers disagree on this type, so the reference is the same lambda in a plain function.
  auto get_item = [&]() -> decltype(auto) { return item; };
  note(std::is_reference_v<decltype(get_item())> == is_capture_returned_by_reference());
  decltype(auto) braced{item};
  note(std::is_reference_v<decltype(braced)>);
  check_parameter(4);
}
