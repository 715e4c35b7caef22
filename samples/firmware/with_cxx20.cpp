// The firmware as C++20 coroutines, with only the machinery that this one program needs.
#include <algorithm>
#include <coroutine>
#include <cstddef>
#include <iterator>
#include <utility>

#include "input_ring.hpp"

namespace tasks {

// Frames end in the reverse order of their starts. No constant tells their sizes: this one is the
// least that works with GCC 12 at -Os.
alignas(void*) char frames[104];
char* free_frames = frames;

std::coroutine_handle<> reader;   // waits for a byte
std::coroutine_handle<> limited;  // waits for a Frame, until `frame_due`
std::coroutine_handle<> sleeper;  // waits until `sleep_due`
board::Time frame_due;
board::Time sleep_due;

}  // namespace tasks

namespace {

InputRing input;

struct PromiseInArena {
  static void* operator new(std::size_t size) {
    if (size > static_cast<std::size_t>(std::end(tasks::frames) - tasks::free_frames)) {
      __builtin_trap();
    }
    return std::exchange(tasks::free_frames, tasks::free_frames + size);
  }
  static void operator delete(void* frame) { tasks::free_frames = static_cast<char*>(frame); }

  static std::suspend_never initial_suspend() { return {}; }
  static std::suspend_always final_suspend() noexcept { return {}; }
  static void unhandled_exception() {}
};

struct Task {
  struct promise_type : PromiseInArena {
    static Task get_return_object() { return {}; }
    static void return_void() {}
  };
};

// Awaiting it gives its outcome, or destroys it when its time is up.
struct Frame {
  struct promise_type : PromiseInArena {
    Frame get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    void return_value(Outcome value) { outcome = value; }

    Outcome outcome = Outcome::timed_out;
  };

  [[nodiscard]] bool await_ready() const { return handle.done(); }
  static void await_suspend(std::coroutine_handle<> caller) {
    tasks::limited = caller;
    tasks::frame_due = board::now() + frame_time;
  }
  [[nodiscard]] Outcome await_resume() const {
    const Outcome outcome = handle.promise().outcome;
    handle.destroy();
    return outcome;
  }

  std::coroutine_handle<promise_type> handle;
};

struct NextByte {
  static bool await_ready() { return !input.is_empty(); }
  static void await_suspend(std::coroutine_handle<> caller) { tasks::reader = caller; }
  static char await_resume() { return input.pop(); }
};

struct SleepDue : std::suspend_always {
  static void await_suspend(std::coroutine_handle<> caller) { tasks::sleeper = caller; }
};

Frame read_frame(Message& message) {
  const ReceivingLight light;
  for (char byte = co_await NextByte(); byte != '*'; byte = co_await NextByte()) {
    if (!message.append(byte)) co_return Outcome::too_long;
  }
  const char high_digit = co_await NextByte();
  co_return message.check(high_digit, co_await NextByte());
}

Task serve() {
  while (true) {
    if (co_await NextByte() != '$') continue;
    Message message;
    message.respond(co_await read_frame(message));
  }
}

Task blink() {
  tasks::sleep_due = board::now();
  for (bool is_on = true;; is_on = !is_on) {
    board::set_led(board::Led::heartbeat, is_on);
    tasks::sleep_due += blink_time;
    co_await SleepDue();
  }
}

void poll() {
  if (!input.is_empty()) tasks::reader.resume();
  if (tasks::limited && (tasks::reader.done() || time_until(tasks::frame_due) == 0)) {
    std::exchange(tasks::limited, nullptr).resume();
  }
  if (time_until(tasks::sleep_due) == 0) tasks::sleeper.resume();
}

board::Time idle_time() {
  if (!input.is_empty()) return 0;
  const board::Time sleep = time_until(tasks::sleep_due);
  return tasks::limited ? std::min(sleep, time_until(tasks::frame_due)) : sleep;
}

}  // namespace

void on_byte(char byte) { input.push(byte); }

void run_program() {
  blink();
  serve();
  while (true) {
    poll();
    const board::InterruptsMasked masked;
    board::sleep(idle_time());
  }
}
