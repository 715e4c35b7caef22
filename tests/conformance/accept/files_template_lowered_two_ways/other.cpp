#include "shared.hpp"

void from_other_file() {
  probe::note(counted(plain, 2));
  probe::note(forwarded(plain, 0));
  probe::note(forwarded(plain, 2));
}
