#pragma once

#include <cstdio>
#include <fermata/fermata.hpp>

[[suspend]] inline void count_down(int from) {
  for (int left = from; left > 0; --left) {
    std::printf("%d\n", left);
    fermata::yield();
  }
}
