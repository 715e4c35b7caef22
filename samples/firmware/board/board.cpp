#include "board/board.hpp"

#include "board/registers.hpp"

namespace board {
namespace {

constexpr std::uint32_t pin(Led led) { return 1U << static_cast<unsigned>(led); }

}  // namespace

void start() {
  constexpr std::uint32_t led_column = 1U << 4U;
  at(pins_make_output) = pin(Led::heartbeat) | pin(Led::receiving) | led_column;

  at(timer_width) = 3;      // 32 bits
  at(timer_prescaler) = 4;  // 1 MHz
  at(timer_enable_interrupts) = 1U << 16U;
  at(timer_start) = 1;

  at(uart_enable) = 4;
  at(uart_send_pin) = 24;
  at(uart_receive_pin) = 25;
  at(uart_baud_rate) = 0x01D7E000;  // 115,200
  at(uart_enable_interrupts) = 1U << 2U;
  at(uart_start_sending) = 1;
  at(uart_start_receiving) = 1;

  at(core_enable_interrupts) = uart_line | timer_line;
}

Time now() {
  at(timer_capture) = 1;
  return at(timer_captured);
}

void set_led(Led led, bool is_on) { at(is_on ? pins_set : pins_clear) = pin(led); }

void write(const char* text) {
  for (; *text != '\0'; ++text) {
    at(uart_has_sent) = 0;
    at(uart_send) = static_cast<unsigned char>(*text);
    while (at(uart_has_sent) == 0) {
    }
  }
}

void reboot() {
  at(core_control) = 0x05FA0004;
  while (true) __asm__ volatile("wfi");
}

void sleep(Time duration) {
  const Time begin = now();
  at(timer_alarm) = begin + duration;
  // An alarm that was set too late would ring only after the clock has gone round.
  if (now() - begin < duration) __asm__ volatile("wfi" ::: "memory");
}

void uart_interrupt() {
  at(uart_has_received) = 0;
  on_byte(static_cast<char>(at(uart_received)));
}

void timer_interrupt() { at(timer_has_rung) = 0; }

}  // namespace board
