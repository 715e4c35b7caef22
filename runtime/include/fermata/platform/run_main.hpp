// What generated code calls to run a `main` that suspends.
#pragma once

#include <fermata/abi/prologue.hpp>  // must be first

#include <fermata/platform/javascript_loop.hpp>
#include <fermata/platform/run_blocking.hpp>

namespace fermata::detail {

#if FERMATA_HAS_JAVASCRIPT_LOOP

// Ends the program when the job of `main` completes, after the real `main` has returned.
class MainJoiner final : CompletionListener {
 public:
  explicit MainJoiner(Deferred<int> root) noexcept : root_(std::move(root)) {
    JavaScriptLoop::get().retain();
    DeferredWakeList unused;
    root_.async_job().notify_at_completion(*this, unused);
  }

 private:
  // Exiting throws through the callers, which here are noexcept.
  void job_completed(JobState& /*job*/, DeferredWakeList& /*wake_list*/) noexcept override {
    emscripten_set_immediate(exit_program, this);
  }

  static void exit_program(void* self) {
    JavaScriptLoop::get().release();
    const int status = static_cast<MainJoiner*>(self)->root_.async_job().result<true>();
    if (status != 0) emscripten_force_exit(status);
  }

  Deferred<int> root_;
};

// Blocking would keep promises, input and rendering from the event loop.
template <class Body>
int run_main(Body body) {
  JavaScriptLoop& loop = JavaScriptLoop::get();
  Deferred<int> root = make_root<Body>(Context(loop), std::move(body));
  loop.handle_event([&] { root.state()->go_on(Route::dispatcher); });
  if (root.is_completed()) return root.async_job().template result<true>();
  keep_until_exit(new MainJoiner(std::move(root)));
  return 0;
}

#else

template <class Body>
int run_main(Body body) {
  return fermata::run_blocking(body);
}

#endif

}  // namespace fermata::detail

#include <fermata/abi/epilogue.hpp>  // must be last
