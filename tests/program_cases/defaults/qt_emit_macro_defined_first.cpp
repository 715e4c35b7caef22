// The diagnostic does not depend on whether Qt's header or Fermata's is included first.
// diagnostic: :7:\d+: error: the parameter name 'emit' is an empty macro
#define emit
#include <fermata/fermata.hpp>

[[suspend]] int main() {
  return fermata::flow<int>([](auto& emit) { emit(1); }).to_vector().size() != 1;
}
