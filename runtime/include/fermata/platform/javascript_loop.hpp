// The event loop of a browser or of node, as a dispatcher for Emscripten without threads.
#pragma once

#include <fermata/abi/config.hpp>

#if FERMATA_HAS_JAVASCRIPT_LOOP

#include <fermata/platform/timers.hpp>
#include <fermata/structured/dispatcher_scope.hpp>
#include <fermata/structured/run_queue.hpp>

#include <emscripten/emscripten.h>
#include <emscripten/eventloop.h>

#include <algorithm>

namespace fermata {

namespace detail {

// JavaScript calls the loop through this, so that a program which does not use the loop links none.
extern "C" EMSCRIPTEN_KEEPALIVE inline void fermata_call_function(void (*function)()) {
  function();
}

// Its one `setTimeout` is for the earliest deadline.
class JavaScriptLoop final : public Dispatcher, public Timers {
 public:
  // It is never destroyed, since callbacks may run after the destructors of statics.
  static JavaScriptLoop& get() {
    if (BlockingScope::host_loop == nullptr) BlockingScope::host_loop = new JavaScriptLoop();
    return static_cast<JavaScriptLoop&>(*BlockingScope::host_loop);
  }

  void dispatch(Runnable& runnable) noexcept override {
    ready_.push(runnable);
    if (!is_running_ && !is_microtask_scheduled_) schedule_microtask();
  }

  // For a callback from JavaScript: calls `action()`, then runs the coroutines that are ready.
  template <class Action>
  void handle_event(Action action) noexcept {
    if (std::exchange(is_running_, true)) return action();
    action();
    run_time_slice();
  }

  // While any is retained, Emscripten's runtime and node stay alive.
  void retain() noexcept {
    ++retain_count_;
    if (!is_running_) update_timeout();
  }
  void release() noexcept {
    --retain_count_;
    if (!is_running_) update_timeout();
  }

  Timers* timers() noexcept override { return this; }
  [[nodiscard]] bool is_serial() const noexcept override { return true; }
  bool wants_parallel_work() noexcept override { return false; }
  ThreadAccess get_thread_access() noexcept override { return ThreadAccess::exclusive; }

  bool help() noexcept override {
    fire_timers();
    return run_batch() != 0;
  }

  bool poll_events(WaitKind /*kind*/, std::size_t /*job_count*/) noexcept override {
    return fire_timers();
  }

 private:
  // After this, JavaScript gets to process input and to render.
  static constexpr nanoseconds time_slice = std::chrono::milliseconds(4);
  // A longer `setTimeout` would fire at once.
  static constexpr nanoseconds max_timeout = std::chrono::hours(24 * 24);
  static constexpr nanoseconds no_timeout = nanoseconds::min();

  JavaScriptLoop() = default;

  [[nodiscard]] nanoseconds now() const noexcept override {
    return nanoseconds(static_cast<nanoseconds::rep>(emscripten_get_now() * 1e6));
  }

  void deadline_came_closer() noexcept override {
    if (!is_running_) update_timeout();
  }

  // One copy, for the size of the download.
  FERMATA_NOINLINE bool fire_timers() noexcept { return expire_due_timers(); }

  // Runs the coroutines that are ready now, and returns their number.
  std::size_t run_batch() noexcept {
    const DispatcherScope dispatcher_scope(*this);
    const std::size_t ready_count = ready_.size();
    for (std::size_t index = 0; index < ready_count && run_if_any(ready_.pop());) ++index;
    return ready_count;
  }

  // Reading the clock is a call into JavaScript, which a single batch does without.
  FERMATA_NOINLINE void run_time_slice() noexcept {
    run_batch();
    if (!ready_.empty()) {
      const nanoseconds end = now() + time_slice;
      for (nanoseconds time = now(); time < end && run_batch() != 0; time = now()) {
        if (next_deadline() <= time) fire_timers();
      }
    }
    is_running_ = false;
    if (!ready_.empty()) schedule_task();
    update_timeout();
  }

  // It runs sooner than a task. The task keeps Emscripten's runtime from exiting before that.
  FERMATA_NOINLINE void schedule_microtask() noexcept {
    is_microtask_scheduled_ = true;
    schedule_task();
    void (*const run_microtask)() = [] {
      get().handle_event([] { get().is_microtask_scheduled_ = false; });
    };
    // clang-format off
    EM_ASM({
      Promise.resolve().then(function() {
        callUserCallback(function() { _fermata_call_function($0); });
      });
    }, run_microtask);
    // clang-format on
  }

  FERMATA_NOINLINE void schedule_task() noexcept {
    if (std::exchange(is_task_scheduled_, true)) return;
    emscripten_set_immediate(
        [](void*) {
          get().handle_event([] {
            get().is_task_scheduled_ = false;
            get().fire_timers();
          });
        },
        nullptr);
  }

  FERMATA_NOINLINE void update_timeout() noexcept {
    const nanoseconds deadline = next_deadline();
    const nanoseconds requested = deadline == never && retain_count_ == 0 ? no_timeout : deadline;
    if (requested == timeout_deadline_) return;
    // It also clears a timeout, and unlike emscripten_clear_timeout lets the runtime exit then.
    if (timeout_deadline_ != no_timeout) emscripten_clear_interval(timeout_id_);
    timeout_deadline_ = requested;
    if (requested == no_timeout) return;
    const auto duration = std::chrono::ceil<std::chrono::milliseconds>(
        std::clamp(deadline - now(), nanoseconds::zero(), max_timeout));
    timeout_id_ = emscripten_set_timeout(
        [](void*) {
          get().handle_event([] {
            get().timeout_deadline_ = no_timeout;
            get().fire_timers();
          });
        },
        static_cast<double>(duration.count()), nullptr);
  }

  RunQueue ready_;
  nanoseconds timeout_deadline_ = no_timeout;
  decltype(emscripten_set_timeout(nullptr, 0, nullptr)) timeout_id_ = 0;
  std::size_t retain_count_ = 0;
  bool is_running_ = false;
  bool is_microtask_scheduled_ = false;
  bool is_task_scheduled_ = false;
};

// For an idle `loop` that blocks the only thread, so that nothing but a timer can bring work.
inline void require_pending_timer(Dispatcher& loop, const BlockingScope& blocking) noexcept {
  const auto has_timer = [](Dispatcher& dispatcher) {
    const Timers* const timers = dispatcher.timers();
    return dispatcher.poller() != nullptr ||
           (timers != nullptr && timers->next_deadline() != Timers::never);
  };
  if (has_timer(loop) || blocking.helps_any(has_timer)) return;
  abi::fatal(
      "deadlock: no promise or callback can run while run_blocking or EventLoop::run blocks "
      "JavaScript's event loop; launch the coroutine on dispatchers::javascript() instead");
}

}  // namespace detail

namespace dispatchers {

// Runs coroutines in tasks of JavaScript's event loop.
inline Dispatcher& javascript() { return detail::JavaScriptLoop::get(); }

}  // namespace dispatchers

}  // namespace fermata

#endif
