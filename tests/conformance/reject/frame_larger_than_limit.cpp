// flags: -DFERMATA_MAX_FRAME=64
#include "probe.hpp"

void fill(char* buffer);
[[suspend]] void read_page() {  // error
  char buffer[1000];
  fill(buffer);
  probe::hop();
  fill(buffer);
}
