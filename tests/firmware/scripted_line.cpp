// Makes a run of the sample firmware the same whenever the emulator's host delivers the bytes. The
// linker puts it around four functions. The clock stands still, except where the input has a `~`,
// which means 30 ms of silence. Each change of a LED is written out with its time.
#include <algorithm>

#include "board/board.hpp"
#include "board/registers.hpp"

void real_on_byte(char byte) __asm__("__real__Z7on_bytec");
board::Time real_now() __asm__("__real__ZN5board3nowEv");
void real_sleep(board::Time duration) __asm__("__real__ZN5board5sleepEm");
void real_set_led(board::Led led, bool is_on) __asm__("__real__ZN5board7set_ledENS_3LedEb");

void scripted_on_byte(char byte) __asm__("__wrap__Z7on_bytec");
board::Time scripted_now() __asm__("__wrap__ZN5board3nowEv");
void scripted_sleep(board::Time duration) __asm__("__wrap__ZN5board5sleepEm");
void scripted_set_led(board::Led led, bool is_on) __asm__("__wrap__ZN5board7set_ledENS_3LedEb");

namespace {

constexpr board::Time millisecond = board::ticks_per_second / 1000;

// The emulator's line has no baud rate, and would fill any queue before the main loop runs.
constexpr unsigned longest_burst = 8;

unsigned burst = 0;
board::Time silence = 0;
board::Time elapsed = 0;

// No byte comes before the first sleep.
[[gnu::constructor]] void mask_interrupts() { __asm__ volatile("cpsid i"); }

void write_number(unsigned number) {
  if (number >= 10) write_number(number / 10);
  const char digit[] = {static_cast<char>('0' + (number % 10)), '\0'};
  board::write(digit);
}

}  // namespace

void scripted_on_byte(char byte) {
  if (byte == '~') {
    silence += 30 * millisecond;
  } else {
    real_on_byte(byte);
  }
  if (byte == '~' || ++burst == longest_burst) {
    board::at(board::core_disable_interrupts) = board::uart_line;
  }
}

// It wraps around after 50 ms.
board::Time scripted_now() { return elapsed - (50 * millisecond); }

void scripted_sleep(board::Time duration) {
  if (duration == 0) return;
  if (silence != 0) {
    const board::Time wanted = std::min(duration, silence);
    const board::Time begin = real_now();
    real_sleep(wanted);
    const board::Time slept = std::min(wanted, real_now() - begin);
    elapsed += slept;
    silence -= slept;
  } else {
    burst = 0;
    board::at(board::core_enable_interrupts) = board::uart_line;
    __asm__ volatile("wfi" ::: "memory");
  }
}

void scripted_set_led(board::Led led, bool is_on) {
  real_set_led(led, is_on);
  write_number(elapsed / millisecond);
  board::write(led == board::Led::heartbeat ? " ms: heartbeat" : " ms: receiving");
  board::write(is_on ? " on\n" : " off\n");
}
