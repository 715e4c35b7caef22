#include <fermata/emscripten.hpp>

#include <cstdio>
#include <string>

using namespace std::chrono_literals;
using emscripten::val;

val evaluate(const char* expression) { return val::global("eval")(val(expression)); }

[[suspend]] void await_promises() {
  const val later = evaluate("new Promise(resolve => setTimeout(resolve, 5, 'later'))");
  std::printf("%s\n", fermata::await_promise(later).as<std::string>().c_str());
  std::printf("no promise: %d\n", fermata::await_promise(val(7)).as<int>());
  try {
    fermata::await_promise(evaluate("Promise.reject(new RangeError('too far'))"));
  } catch (const fermata::PromiseRejected& error) {
    fermata::yield();
    std::printf("%s, %s\n", error.what(), error.reason()["name"].as<std::string>().c_str());
  }
  try {
    fermata::await_promise(evaluate("Promise.reject(Object.create(null))"));
  } catch (const fermata::PromiseRejected& error) {
    std::puts(error.what());
  }
}

[[suspend]] void cancel_await() {
  const val promise = evaluate("new Promise((_, reject) => { globalThis.rejectLate = reject; })");
  const auto result =
      fermata::with_timeout_or_null(1ms, [&] { return fermata::await_promise(promise); });
  evaluate("rejectLate(new Error('ignored'))");
  fermata::delay(1ms);
  std::printf("timed out: %d\n", !result.has_value());
}

[[suspend]] void use_timers() {
  evaluate(
      "{ const original = setTimeout; globalThis.timeoutCount = 0;"
      "  globalThis.setTimeout = (...values) => { ++timeoutCount; return original(...values); } }");
  const double start = emscripten_get_now();
  fermata::coroutine_scope([](fermata::Scope& scope) {
    for (const int milliseconds : {30, 10, 20}) {
      scope.launch([milliseconds] {
        fermata::delay(std::chrono::milliseconds(milliseconds));
        static int ended_count = 0;
        if (++ended_count == 3) std::puts("three delays ended");
      });
    }
  });
  std::printf("long enough: %d, by setTimeout: %d\n", emscripten_get_now() - start >= 30,
              val::global("timeoutCount").as<int>() > 0);
}

[[suspend]] void yield_to_javascript() {
  evaluate("globalThis.hasFired = false; setTimeout(() => { hasFired = true; }, 1)");
  while (!val::global("hasFired").as<bool>()) fermata::yield();
  std::puts("yield let JavaScript run");
}

[[suspend]] void resume_from_callback() {
  static fermata::Continuation<void> pending;
  fermata::suspend_coroutine<void>([](fermata::Continuation<void> caller) {
    pending = std::move(caller);
    emscripten_set_timeout(
        [](void*) {
          pending.resume();
          std::puts("resumed");
        },
        1, nullptr);
  });
  std::puts("continued");
}

// These would start threads elsewhere.
[[suspend]] void use_shared_dispatchers() {
  const auto sleep = [] {
    fermata::delay(1ms);
    return 1;
  };
  int sum = fermata::with_context(fermata::dispatchers::io(), sleep);
  sum += fermata::run_blocking(
      [&] { return fermata::with_context(fermata::dispatchers::cpu(), sleep); });
  sum += fermata::suspend_coroutine<int>([&](fermata::Continuation<int> caller) {
    fermata::start_coroutine(sleep,
                             [caller](fermata::Result<int> result) { caller.resume_with(result); });
  });
  {
    fermata::OwnedScope scope;
    scope.launch([] { fermata::delay(1h); });
    fermata::yield();
  }
  std::printf("sum %d\n", sum);
}

[[suspend]] int main() {
  const val count_handles = val::module_property("count_emval_handles");
  const int handle_count = count_handles().as<int>();
  await_promises();
  cancel_await();
  std::printf("leaked handles: %d\n", count_handles().as<int>() - handle_count);
  use_timers();
  yield_to_javascript();
  resume_from_callback();
  use_shared_dispatchers();
}
