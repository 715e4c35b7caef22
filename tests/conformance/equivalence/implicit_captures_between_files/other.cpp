#include "shared.hpp"
long add_in_other_file() {
  const long numbers[] = {10, 20};
  return make_adder(Local{}, numbers, 1)();
}
