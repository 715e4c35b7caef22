// Headers as projects have them: included in the middle of things, twice with other macros, by a
// macro's name, and with suspend functions of internal linkage.
#define HEADER "lib/api.hpp"
#include HEADER
#include "lib/../lib/api.hpp"
#include "lib/empty.hpp"
using namespace probe;

#define NAME first
#define NUMBER 1
#include "lib/define.inc"
namespace inner {
#define NAME second
#define NUMBER 2
#include "lib/define.inc"
}
struct Holder {
#define NAME third
#define NUMBER 3
#include "lib/define.inc"
};

[[suspend]] void scenario() {
  const int table[] = {
#include "lib/numbers.inc"
  };
#include "lib/statements.inc"
  note(first());
  note(inner::second());
  note(Holder().third());
  note(from_other_file());
  note(counted());
  note(own_count(), table[1], included);
  note(Generic<int>().get());
  note(shared_lambda(2));
}
