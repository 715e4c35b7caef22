# Each warning, what disables it, and similar code that gets none.
cat > main.cpp <<'END'
#include <fermata/fermata.hpp>
#include <future>
#include <mutex>
#include <thread>
using namespace std::chrono_literals;
[[fermata::blocking]] int query_database();
std::mutex first_mutex, second_mutex;
[[suspend]] void wait_long() { fermata::delay(1h); }

[[suspend]] void block(std::future<int>& future) {
  std::this_thread::sleep_for(1s);
  future.wait();
  query_database();
  query_database();  // NOLINT(fermata-blocking-call)
  // NOLINTNEXTLINE(fermata-locked-mutex, fermata-blocking-call)
  query_database();
  query_database();  // NOLINT(fermata-locked-mutex)
  fermata::with_context(fermata::dispatchers::io(), [] { query_database(); });
}
[[suspend]] void lock_by_hand() {
  first_mutex.lock();
  second_mutex.lock();
  second_mutex.unlock();
  wait_long();
  first_mutex.unlock();
}
[[suspend]] void terminate_on_cancel() noexcept { wait_long(); }
[[suspend]] void catch_cancel() noexcept {
  try { wait_long(); } catch (const fermata::Cancelled&) {}
  fermata::non_cancellable([]() noexcept { wait_long(); });
}
[[suspend]] void catch_all() {
  try { wait_long(); } catch (...) {}
  try { wait_long(); } catch (...) { throw; }
  try { wait_long(); } catch (...) { fermata::ensure_active(); }
  try { wait_long(); } catch (const fermata::Cancelled&) { throw; } catch (...) {}
}
#include <library.hpp>
[[suspend]] void use_library_macro() { IGNORE_ERRORS(wait_long()); }
END
mkdir library
echo '#define IGNORE_ERRORS(statement) try { statement; } catch (...) {}' > library/library.hpp
fermata main.cpp -o lowered.cpp -- -std=c++17 -Werror -isystem library
echo "attributes left in the output: $(grep -c 'fermata::blocking' lowered.cpp)"
