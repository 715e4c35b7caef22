// Expected: with_timeout_or_null(20ms) cancels a body that calls ensure_active(), emit() or
//   Channel::send() in a loop, as it does on dispatchers::cpu().
#include <fermata/fermata.hpp>

#include <cstdio>
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

template <class Step>
[[suspend]] int count_missed_timeouts(const char* name, Step step) {
  const auto deadline = Clock::now() + 1s;
  const bool has_completed = fermata::with_timeout_or_null(20ms, [&] {
                               while (Clock::now() < deadline) step();
                             }).has_value();
  std::printf("%s: %s\n", name, has_completed ? "timeout did not fire" : "timed out");
  return has_completed ? 1 : 0;
}

[[suspend]] int main() {
  const fermata::Channel<int> channel(fermata::conflated);
  return count_missed_timeouts("ensure_active", [] { fermata::ensure_active(); }) +
         count_missed_timeouts("send", [&] { channel.send(1); }) +
         count_missed_timeouts("emit", [] { fermata::flow_of(1).collect([](int) {}); });
}
