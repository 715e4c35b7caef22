// Times the workload that its argument names, and prints nanoseconds per operation and a checksum.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "peer.hpp"

// A JavaScript loop calls the stored callbacks, one after another.
// clang-format off
EM_JS(void, start_callback_loop, (), {
  setTimeout(function() {
    for (var callback; (callback = Module.callback);) {
      Module.callback = null;
      callback();
    }
  });
});
#ifdef BENCH_ASYNCIFY
EM_JS(void, await_callback, (), {
  Asyncify.handleSleep(function(resume) { Module.callback = resume; });
});
#else
EM_JS(void, store_callback, (), { Module.callback = _resume_pending; });
// clang-format on

fermata::Continuation<void> pending;

extern "C" EMSCRIPTEN_KEEPALIVE void resume_pending() { std::exchange(pending, {}).resume(); }

SUSPEND void await_callback() {
  fermata::suspend_coroutine<void>([](fermata::Continuation<void> caller) {
    pending = std::move(caller);
    store_callback();
  });
}
#endif

const emscripten::val* resolved_promise = nullptr;  // null in the workload `callback`
volatile int waiting_index = -1;  // no call has it, which the optimiser cannot know

SUSPEND int compute_fibonacci(int index) {
  if (index == waiting_index) await_callback();
  return index < 2 ? index : compute_fibonacci(index - 1) + compute_fibonacci(index - 2);
}

// Each leaf of a tree suspends.
SUSPEND int count_leaves(int depth) {
  if (depth > 0) return count_leaves(depth - 1) + count_leaves(depth - 1);
  if (resolved_promise != nullptr) {
    await_promise(*resolved_promise);
  } else {
    await_callback();
  }
  return 1;
}

SUSPEND void measure(bool suspends) {
  constexpr int depth = 12;
  constexpr int index = 26;
  constexpr int call_count = 392'835;  // for that index
  double least_milliseconds = 1e9;
  int checksum = 0;
  for (int repetition = 0; repetition < 100; ++repetition) {
    const double start = emscripten_get_now();
    checksum = suspends ? count_leaves(depth) : compute_fibonacci(index);
    least_milliseconds = std::min(least_milliseconds, emscripten_get_now() - start);
  }
  std::printf("%.2f %d\n", least_milliseconds * 1e6 / (suspends ? 1 << depth : call_count),
              checksum);
}

SUSPEND int main(int /*argument_count*/, char** arguments) {
  if (std::strcmp(arguments[1], "callback") == 0) {
    start_callback_loop();
#ifdef BENCH_ASYNCIFY
    measure(true);
#else
    // With no dispatcher it continues inside the callback, as it does with Asyncify.
    fermata::start_coroutine([] { measure(true); }, [](const auto& /*result*/) {});
#endif
    return 0;
  }
  const auto promise = emscripten::val::global("Promise").call<emscripten::val>("resolve");
  resolved_promise = &promise;
  measure(std::strcmp(arguments[1], "promise") == 0);
  return 0;
}
