#include "parser.hpp"

namespace {

fermata::LoopQueue<char, input_capacity> input;

[[suspend]] Outcome read_frame(Message& message) {
  const ReceivingLight light;
  for (char byte = input.receive(); byte != '*'; byte = input.receive()) {
    if (!message.append(byte)) return Outcome::too_long;
  }
  const char high_digit = input.receive();
  return message.check(high_digit, input.receive());
}

}  // namespace

// A byte that is lost to a full queue shows as a bad frame.
void on_byte(char byte) { static_cast<void>(input.try_send(byte)); }

void serve() {
  while (true) {
    if (input.receive() != '$') continue;
    Message message;
    const auto outcome = loop.with_timeout(frame_time, [&] { return read_frame(message); });
    message.respond(outcome.value_or(Outcome::timed_out));
  }
}
