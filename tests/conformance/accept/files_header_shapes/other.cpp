#include "lib/api.hpp"

template struct Generic<int>;

int from_other_file() {
  counted(-1);
  own_count();
  const int first = counted();
  return first + shared_lambda(1);
}
