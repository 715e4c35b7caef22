// The firmware as suspend functions.
#include "parser.hpp"

fermata::ManualLoopAt<board::ticks_per_second> loop(board::now);

namespace tasks {

fermata::StaticStack<> server;
fermata::StaticStack<> blinker;

}  // namespace tasks

namespace {

[[suspend]] void blink() {
  board::Time next = loop.now();
  for (bool is_on = true;; is_on = !is_on) {
    board::set_led(board::Led::heartbeat, is_on);
    next += blink_time;
    loop.delay_until(next);
  }
}

}  // namespace

void run_program() {
  loop.start(tasks::server, [] { serve(); });
  loop.start(tasks::blinker, [] { blink(); });
  while (true) {
    loop.poll();
    const board::InterruptsMasked masked;
    board::sleep(loop.idle_time());
  }
}
