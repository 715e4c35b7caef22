// A coroutine sees its own exceptions, and not those of the code that resumes it.
#include <fermata/continuation.hpp>

#include <cstdio>
#include <exception>
#include <utility>

fermata::Continuation<void> pending;

void print_state(const char* label) {
  std::printf("%s: %d caught, %d uncaught\n", label, std::current_exception() != nullptr,
              std::uncaught_exceptions());
}

struct PrintOnDestroy {
  ~PrintOnDestroy() { print_state("guard"); }
};

struct ResumeOnDestroy {
  ~ResumeOnDestroy() {
    std::exchange(pending, {}).resume();
    print_state("destructor");
  }
};

[[suspend]] void wait_for_resume() {
  fermata::suspend_coroutine<void>([](auto caller) { pending = std::move(caller); });
}

int main() {
  fermata::start_coroutine(
      [] {
        const PrintOnDestroy guard;
        while (true) {
          wait_for_resume();
          print_state("coroutine");
        }
      },
      [](fermata::Result<void> /*result*/) { print_state("completion"); });
  try {
    const ResumeOnDestroy resumer;
    throw 1;
  } catch (int) {
    std::exchange(pending, {}).resume();
    print_state("handler");
  }
  std::exchange(pending, {}).resume_with_exception(std::make_exception_ptr(2));
}
