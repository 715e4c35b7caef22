// flags: -fopenmp
#include "probe.hpp"

[[suspend]] void scenario() {
#pragma omp parallel for
  for (int index = 0; index < 3; ++index) probe::hop();  // error
#pragma omp parallel num_threads(probe::value(2))  // error
  {}
#pragma omp critical
  probe::hop();  // error
}
