// Declarators that wrap their name: pointers and references to functions and arrays.
// order: open
#include "probe.hpp"
using namespace probe;

int twice(int n) { return 2 * n; }
int thrice(int n) { return 3 * n; }
int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
[[suspend]] int (*pick(bool first))(int) { return truth(first) ? twice : thrice; }
[[suspend]] int (&row(int index))[3] { return grid[value(index)]; }
[[suspend]] auto same() -> int (&)(int) { hop(); return twice; }
[[suspend]] int apply(int function(int), int numbers[3], int (&other)(int)) {
  hop();
  return function(numbers[value(1)]) + other(value(2));
}

[[suspend]] void scenario() {
  int (*function)(int) = pick(true), (*table[2])(int) = {pick(false), pick(true)}, plain = value(1);
  int (&numbers)[3] = row(1), (*rows)[3] = &row(0);
  int (&bound)(int) = same();
  auto (*deduced)(int) -> int = pick(false);
  auto& alias = same();
  note(function(value(2)), table[0](value(3)), pick(true)(value(4)), same()(value(5)));
  note(numbers[value(0)], rows[1][value(2)], value(1)[numbers], bound(plain), deduced(1), alias(2));
  for (int each : row(0)) note(value(each));
  note(apply(pick(true), row(1), thrice));
  note((truth(false) ? twice : thrice)(value(7)));
  char text[] = "abc", padded[8] = {"de"};
  int matrix[][2] = {value(1), value(2), value(3)};
  hop();
  note(text, padded, sizeof text, sizeof matrix, matrix[1][0], matrix[1][1]);
}
