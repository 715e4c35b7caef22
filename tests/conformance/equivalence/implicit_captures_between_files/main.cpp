// A closure has one layout, and its function one static, in files that lower it and files that do not.
#include "shared.hpp"
[[suspend]] void scenario() {
  const long numbers[] = {30, 40};
  probe::note(add_in_other_file());
  probe::note(make_adder(Local{}, numbers, 1)());
  probe::note(make_adder(Remote{}, numbers, 0)());
}
