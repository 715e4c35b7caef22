// The hardware, as all three programs see it.
#pragma once

#include <cstdint>

namespace board {

using Time = std::uint32_t;  // wraps around
inline constexpr Time ticks_per_second = 1'000'000;

enum class Led : std::uint8_t { heartbeat = 13, receiving = 14 };

Time now();
void set_led(Led led, bool is_on);
void write(const char* text);
[[noreturn]] void reboot();

// Returns after at most `duration`, or once an interrupt is pending. Interrupts must be masked.
void sleep(Time duration);

class InterruptsMasked {
 public:
  InterruptsMasked() { __asm__ volatile("cpsid i" ::: "memory"); }
  InterruptsMasked(const InterruptsMasked&) = delete;
  InterruptsMasked& operator=(const InterruptsMasked&) = delete;
  ~InterruptsMasked() { __asm__ volatile("cpsie i" ::: "memory"); }
};

// For the start-up code.
void start();
void uart_interrupt();
void timer_interrupt();

}  // namespace board

// Each program defines these. The first is called in the UART's interrupt.
void on_byte(char byte);
[[noreturn]] void run_program();
