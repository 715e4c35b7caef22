// Expected: a diagnostic for a cancellable call in a noexcept function.
// diagnostic: (warning|error): .*noexcept
#include <fermata/fermata.hpp>
using namespace std::chrono_literals;
[[suspend]] int read_status() noexcept { fermata::delay(1h); return 0; }
[[suspend]] int main() { fermata::with_timeout_or_null(1ms, [] { return read_status(); }); }
