// Expected: a timeout of nanoseconds::max(), held as duration<double, milli>, never expires.
#include <fermata/fermata.hpp>

using namespace std::chrono_literals;

[[suspend]] int main() {
  const std::chrono::duration<double, std::milli> timeout = std::chrono::nanoseconds::max();
  return fermata::with_timeout_or_null(timeout, [] { fermata::delay(20ms); }) ? 0 : 1;
}
