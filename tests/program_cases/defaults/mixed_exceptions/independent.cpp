// Shares only the runtime's inline functions with the other objects.
#include <fermata/continuation.hpp>

void start_independent_coroutine() {
  fermata::start_coroutine([] {}, [](fermata::Result<void>) {});
}
