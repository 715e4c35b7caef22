// One program, which the Makefile, meson.build and CMakeLists.txt in this directory each build.
#include "countdown.hpp"

int main() {
  fermata::run_blocking([] { count_down(3); });
}
