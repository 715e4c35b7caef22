// Nothing but its reader can resume a sequence.
#include <fermata/fermata.hpp>

[[suspend]] int read_sensor() {
  fermata::delay(std::chrono::seconds(1));
  return 1;
}

[[suspend]] void take_turns(fermata::Yield<int>& yield) {
  yield(1);
  fermata::yield();  // error
}

auto readings() {
  return fermata::sequence<int>([](auto& yield) {
    take_turns(yield);
    yield(read_sensor());  // error
  });
}
