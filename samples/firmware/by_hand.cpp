// The firmware as state machines.
#include <algorithm>

#include "input_ring.hpp"

namespace {

InputRing input;

class Server {
 public:
  void poll() {
    while (!input.is_empty()) take(input.pop());
    if (state_ != State::idle && time_until(due_) == 0) finish(Outcome::timed_out);
  }

  [[nodiscard]] board::Time idle_time() const {
    if (!input.is_empty()) return 0;
    return state_ == State::idle ? ~board::Time{0} : time_until(due_);
  }

 private:
  enum class State : std::uint8_t { idle, in_message, before_high_digit, before_low_digit };

  void take(char byte) {
    switch (state_) {
      case State::idle:
        if (byte != '$') break;
        message_ = {};
        due_ = board::now() + frame_time;
        board::set_led(board::Led::receiving, true);
        state_ = State::in_message;
        break;
      case State::in_message:
        if (byte == '*') {
          state_ = State::before_high_digit;
        } else if (!message_.append(byte)) {
          finish(Outcome::too_long);
        }
        break;
      case State::before_high_digit:
        high_digit_ = byte;
        state_ = State::before_low_digit;
        break;
      case State::before_low_digit:
        finish(message_.check(high_digit_, byte));
        break;
    }
  }

  void finish(Outcome outcome) {
    board::set_led(board::Led::receiving, false);
    state_ = State::idle;
    message_.respond(outcome);
  }

  board::Time due_ = 0;
  Message message_{};
  State state_ = State::idle;
  char high_digit_ = 0;
};

struct Blinker {
  void poll() {
    if (time_until(next) != 0) return;
    is_on = !is_on;
    board::set_led(board::Led::heartbeat, is_on);
    next += blink_time;
  }

  board::Time next = 0;
  bool is_on = false;
};

}  // namespace

namespace tasks {

Server server;
Blinker blinker;

}  // namespace tasks

void on_byte(char byte) { input.push(byte); }

void run_program() {
  tasks::blinker.next = board::now();
  while (true) {
    tasks::server.poll();
    tasks::blinker.poll();
    const board::InterruptsMasked masked;
    board::sleep(std::min(tasks::server.idle_time(), time_until(tasks::blinker.next)));
  }
}
