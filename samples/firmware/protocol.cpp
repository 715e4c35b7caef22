#include "protocol.hpp"

namespace {

constexpr board::Time blink_unit = board::ticks_per_second / 10;

char hex_digit(unsigned value) { return "0123456789ABCDEF"[value % 16]; }

}  // namespace

board::Time blink_time = 5 * blink_unit;

bool Message::append(char byte) {
  if (size_ == longest) return false;
  text_[size_++] = byte;
  checksum_ ^= static_cast<std::uint8_t>(byte);
  return true;
}

Outcome Message::check(char high_digit, char low_digit) const {
  const bool matches = high_digit == hex_digit(checksum_ / 16) && low_digit == hex_digit(checksum_);
  return matches ? Outcome::good : Outcome::bad_checksum;
}

void Message::respond(Outcome outcome) {
  text_[size_] = '\0';
  if (outcome == Outcome::too_long) return board::write("error: too long\n");
  if (outcome == Outcome::bad_checksum) return board::write("error: checksum\n");
  if (outcome == Outcome::timed_out) return board::write("error: timeout\n");
  if (text_[0] == 'E') {
    board::write(text_ + 1);
    board::write("\n");
  } else if (text_[0] == 'B' && size_ == 2 && text_[1] >= '1' && text_[1] <= '9') {
    blink_time = static_cast<board::Time>(text_[1] - '0') * blink_unit;
    board::write("ok\n");
  } else if (text_[0] == 'R' && size_ == 1) {
    board::write("bye\n");
    board::reboot();
  } else {
    board::write("error: command\n");
  }
}
