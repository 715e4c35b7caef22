// Expected: plain and suspend member functions go into a constant table of FunctionPointers.
#include <fermata/fermata.hpp>

struct Counter {
  [[suspend]] int add(int amount) { return fermata::yield(), count += amount; }
  [[suspend]] int peek(int amount) const { return fermata::yield(), count + amount; }
  int subtract(int amount) { return count -= amount; }
  int scale(int factor) const { return count * factor; }
  int count = 0;
};
[[suspend]] int double_value(int value) { return fermata::yield(), 2 * value; }
[[suspend]] int negate_value(int value) { return fermata::yield(), -value; }

using Operation = fermata::FunctionPointer<int(Counter&, int)>;
constexpr Operation operations[] = {&Counter::add, &Counter::peek, &Counter::subtract, &Counter::scale};
static_assert(std::is_trivially_copyable_v<Operation> && operations[0] != operations[1] && !Operation());

[[suspend]] int main(int argument_count, char**) {
  Counter counter;
  const fermata::FunctionPointer<int(const Counter*, int)> through_pointer = &Counter::peek;
  const fermata::FunctionPointer<int(int)> selected = argument_count == 1 ? double_value : negate_value;
  const bool is_right = operations[0](counter, 5) == 5 && operations[1](counter, 1) == 6 && operations[2](counter, 2) == 3 &&
                        operations[3](counter, 4) == 12 && through_pointer(&counter, 7) == 10 && selected(4) == 8;
  return is_right ? 0 : 1;
}
