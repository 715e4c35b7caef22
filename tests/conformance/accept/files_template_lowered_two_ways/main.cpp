// Two files share one instantiation of a template, which the other instantiations of this file make
// it lower differently. They still share its statics, and the linker mixes nothing up.
#include "shared.hpp"
using namespace probe;

[[suspend]] void scenario() {
  counted(plain, -1);
  counted(Waits(), -1);
  note(counted(plain, 1));
  from_other_file();
  note(counted(plain, 3));
  note(counted(Waits(), 4));
  note(forwarded(plain, 0));
  note(forwarded(plain, 5));
  note(forwarded(Waits(), 6));
}
