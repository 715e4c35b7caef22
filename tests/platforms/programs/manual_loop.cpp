// The base layer as firmware uses it, with a 64-bit result and a queue whose state has 64 bits.
#include <fermata/continuation.hpp>

#include <cstdio>
#include <utility>

fermata::Ticks clock_time = 0;
fermata::ManualLoop loop([] { return clock_time; });
fermata::LoopQueue<long long, 300> numbers;
fermata::Continuation<double> pending;
fermata::StaticStack<1024, fermata::StackCheck::at_run_time> producer_stack, consumer_stack;

struct PrintOnDestroy {
  ~PrintOnDestroy() { std::printf("destroyed at %d\n", static_cast<int>(clock_time)); }
};

[[suspend]] void produce() {
  for (long long number = 1; number <= 3; ++number) {
    loop.delay(10);
    numbers.send(number << 40);
  }
}

[[suspend]] void consume() {
  while (const auto number = loop.with_timeout(25, [] {
    const PrintOnDestroy guard;
    return numbers.receive();
  })) {
    std::printf("received %d\n", static_cast<int>(*number >> 40));
  }
  const double half =
      fermata::suspend_coroutine<double>([](auto caller) { pending = std::move(caller); });
  std::printf("resumed with %d\n", static_cast<int>(half * 2));
}

int main() {
  loop.start(producer_stack, [] { produce(); });
  loop.start(consumer_stack, [] { consume(); });
  for (loop.poll(); consumer_stack.is_active(); loop.poll()) {
    if (pending) std::exchange(pending, {}).resume(10.5);
    clock_time += loop.idle_time();
  }
}
