// The few registers of the nRF51 and its core that the board uses.
#pragma once

#include <cstdint>

namespace board {

enum Register : std::uint32_t {
  uart_start_receiving = 0x40002000,
  uart_start_sending = 0x40002008,
  uart_has_received = 0x40002108,
  uart_has_sent = 0x4000211C,
  uart_enable_interrupts = 0x40002304,
  uart_enable = 0x40002500,
  uart_send_pin = 0x4000250C,
  uart_receive_pin = 0x40002514,
  uart_received = 0x40002518,
  uart_send = 0x4000251C,
  uart_baud_rate = 0x40002524,

  timer_start = 0x40008000,
  timer_capture = 0x40008044,
  timer_has_rung = 0x40008140,
  timer_enable_interrupts = 0x40008304,
  timer_width = 0x40008508,
  timer_prescaler = 0x40008510,
  timer_alarm = 0x40008540,
  timer_captured = 0x40008544,

  pins_set = 0x50000508,
  pins_clear = 0x5000050C,
  pins_make_output = 0x50000518,

  core_enable_interrupts = 0xE000E100,
  core_disable_interrupts = 0xE000E180,
  core_control = 0xE000ED0C,
};

inline constexpr std::uint32_t uart_line = 1U << 2U;
inline constexpr std::uint32_t timer_line = 1U << 8U;

inline volatile std::uint32_t& at(Register address) {
  return *reinterpret_cast<volatile std::uint32_t*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace board
