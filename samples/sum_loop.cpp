// A loop around one suspension point: small enough to read what the tool makes of it.
#include <fermata/continuation.hpp>

#include <cstdio>
#include <utility>

fermata::Continuation<int> reader;

[[suspend]] int read_number() {
  return fermata::suspend_coroutine<int>(
      [](fermata::Continuation<int> continuation) { reader = std::move(continuation); });
}

[[suspend]] int sum(int count) {
  int total = 0;
  for (int i = 0; i < count; ++i) {
    total += read_number();
  }
  return total;
}

int main() {
  fermata::start_coroutine([] { return sum(3); },
                           [](fermata::Result<int> total) { std::printf("%d\n", total.value()); });
  reader.resume(20);
  reader.resume(21);
  reader.resume(1);
}
