// What the firmware does, apart from the order in which things happen.
//
// A frame is `$`, a message, `*`, and the XOR of the message's bytes as two hex digits. It must end
// within 100 ms of its start; a LED is on meanwhile. Another LED blinks.
//
//   E<text>    echoes the text
//   B<digit>   sets the time between blinks to that many 100 ms
//   R          reboots
#pragma once

#include "board/board.hpp"

inline constexpr board::Time frame_time = board::ticks_per_second / 10;
inline constexpr unsigned input_capacity = 16;

enum class Outcome : std::uint8_t { good, too_long, bad_checksum, timed_out };

class Message {
 public:
  // False if there is no room.
  bool append(char byte);
  [[nodiscard]] Outcome check(char high_digit, char low_digit) const;
  void respond(Outcome outcome);

 private:
  static constexpr unsigned longest = 13;

  char text_[longest + 1];
  std::uint8_t size_ = 0;
  std::uint8_t checksum_ = 0;
};

struct ReceivingLight {
  ReceivingLight() { board::set_led(board::Led::receiving, true); }
  ReceivingLight(const ReceivingLight&) = delete;
  ReceivingLight& operator=(const ReceivingLight&) = delete;
  ~ReceivingLight() { board::set_led(board::Led::receiving, false); }
};

extern board::Time blink_time;
