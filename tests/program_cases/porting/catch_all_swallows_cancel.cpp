// Expected: a diagnostic for a catch (...) around a cancellable call that does not rethrow.
// diagnostic: (warning|error): .*[Cc]ancel
#include <fermata/fermata.hpp>
#include <cstdio>
using namespace std::chrono_literals;
[[suspend]] bool try_read() { try { fermata::delay(1h); return true; } catch (...) { return false; } }
[[suspend]] int main() {
  long attempt_count = 0;
  fermata::with_timeout_or_null(1ms, [&] { while (!try_read() && ++attempt_count < 100000) {} });
  std::printf("attempts %ld\n", attempt_count);
}
