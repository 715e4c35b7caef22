// The vector table, and the way from reset to the program.
#include "board/board.hpp"

using Function = void (*)();

// These come from the linker script.
extern "C" {
extern std::uint32_t data_in_flash[], data_begin[], data_end[], bss_begin[], bss_end[];
extern const Function constructors_begin[], constructors_end[];
}

extern "C" [[noreturn]] void reset() {
  const std::uint32_t* from = data_in_flash;
  for (volatile std::uint32_t* word = data_begin; word != data_end; ++word) *word = *from++;
  for (volatile std::uint32_t* word = bss_begin; word != bss_end; ++word) *word = 0;
  for (const Function* each = constructors_begin; each != constructors_end; ++each) (*each)();
  board::start();
  run_program();
}

namespace {

void fault() {
  board::write("fault\n");
  board::reboot();
}

// The linker script puts the native stack's address in front.
[[gnu::used, gnu::section(".vectors")]] const struct {
  Function core[15] = {reset, fault, fault};
  Function before_uart[2] = {};
  Function uart = board::uart_interrupt;
  Function before_timer[5] = {};
  Function timer = board::timer_interrupt;
} vectors;

}  // namespace
