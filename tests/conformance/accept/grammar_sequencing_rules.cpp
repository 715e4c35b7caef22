// The orders that C++17 fixes: calls, subscripts, shifts, assignments, and new.
// order: open
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>
#include "probe.hpp"
using namespace probe;

int state = 0;
[[suspend]] int change(int to) { hop(); return state = to; }
int first(int n) { return n + 100; }
int second(int n) { return n + 200; }
int (*current)(int) = first;
[[suspend]] int swap_function() { hop(); current = second; return 1; }
struct Node { int n; int add(int m) const { return n + m; } };
Node a{1}, b{2}, *node = &a;
[[suspend]] int swap_node() { hop(); node = &b; return 10; }

[[suspend]] void scenario() {
  current = first;
  node = &a;
  state = 1;
  note(node->add(swap_node()));
  note(state << change(2));
  int numbers[4] = {};
  numbers[state] = change(3);
  note(numbers[2], numbers[3]);
  numbers[change(1)] = state + 0;
  note(numbers[1]);
  std::string text = "but I have";
  text.replace(0, 4, "").replace(text.find("have"), static_cast<std::size_t>(value(4)), "had").append(std::to_string(change(5)));
  note(text);
  std::map<int, int> table;
  table[value(0)] = static_cast<int>(table.size());
  note(table[0]);
  int x = 0, y = 0;
  x = y = value(1);
  (x += value(2)) *= 2;
  y = (x++, value(x), x++ + 0);
  state += change(7);
  note(x, y, state);
  const std::vector<int> list{state++, change(0), state++, state};
  note(list[0], list[1], list[2], list[3]);
}
