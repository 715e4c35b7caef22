// A running or suspended coroutine: its stack, where it waits, and who may continue it.
#pragma once

#include <fermata/abi/call.hpp>
#include <fermata/abi/exception_state.hpp>
#include <fermata/abi/heap.hpp>
#include <fermata/base/context.hpp>
#include <fermata/base/errors.hpp>
#include <fermata/base/handshake.hpp>
#include <fermata/base/inherited_state.hpp>
#include <fermata/base/wait_state.hpp>

namespace fermata::detail {

template <class T>
inline constexpr abi::Step<T> suspended_step{{}, 1};

// Stands right behind its first segment, so it can have no virtual functions.
class Coroutine : public abi::Stack, public Runnable, public CoroutineMemory {
 public:
  // What depends on the kind of coroutine and the type of its body.
  struct Operations : Stack::Operations {
    using CallBody = bool (*)(Coroutine&) noexcept;         // true if it ended without suspending
    using BodyEnded = Coroutine* (*)(Coroutine&) noexcept;  // gives what this thread must run next
    using Deallocate = void (*)(Coroutine&) noexcept;

    constexpr Operations(CallBody call, BodyEnded ended, Deallocate free, bool job,
                         abi::Grow growth = abi::grow_on_heap) noexcept
        : Stack::Operations{growth},
          call_body(call),
          body_ended(ended),
          deallocate(free),
          is_job(job) {}

    CallBody call_body;
    BodyEnded body_ended;
    Deallocate deallocate;
    bool is_job;
  };

  using Runnable::run;

  FERMATA_INLINE static Coroutine& of(abi::Call call) noexcept {
    return static_cast<Coroutine&>(call.stack());
  }

  // Every suspending leaf begins with this, before anyone can resume it.
  FERMATA_INLINE static Coroutine& suspending_at(abi::Call call) noexcept {
    Coroutine& coroutine = of(call);
    coroutine.set_leaf(call);
    return coroutine;
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the same table, in full
  [[nodiscard]] const Operations& operations() const noexcept {
    return static_cast<const Operations&>(Stack::operations());
  }
  [[nodiscard]] bool is_job() const noexcept { return operations().is_job; }
  [[nodiscard]] const Environment& environment() const noexcept { return environment_; }
  Environment& environment() noexcept { return environment_; }
  Context context() noexcept { return {environment_, is_job() ? this : nullptr}; }
  Handshake& handshake() noexcept { return handshake_; }
  WaitState& wait_state() noexcept { return wait_state_; }

#if FERMATA_HAS_EXCEPTIONS
  // Null unless a timeout or an OwnedScope encloses the coroutine. It dangles after completion.
  [[nodiscard]] const InheritedState* get_inherited_state() const noexcept { return inherited_; }

  // Before the coroutine starts.
  void set_inherited_state(const InheritedState* state) noexcept {
    inherited_ = state;
    if (state != nullptr && state->deadline != nullptr) wait_state_.enable_deadline_checks();
  }

  // Queues `runnable` as it would this coroutine, which must have a dispatcher.
  FERMATA_INLINE void dispatch_as_own(Runnable& runnable) noexcept {
    if (FERMATA_UNLIKELY(inherited_ != nullptr) && inherited_->interceptor != nullptr) {
      return inherited_->interceptor->dispatch(*environment_.dispatcher, runnable);
    }
    environment_.dispatcher->dispatch(runnable);
  }
#else
  FERMATA_INLINE void dispatch_as_own(Runnable& runnable) noexcept {
    environment_.dispatcher->dispatch(runnable);
  }
#endif

  // Starts a new coroutine, or continues one that this thread has taken over.
  FERMATA_INLINE void go_on(Route route) noexcept {
    if (route == Route::in_place || !dispatch()) run_here();
  }

  // Gives the suspended call the value of `make()`, or the exception that building it throws.
  template <class T, class Make>
  FERMATA_INLINE void set_value(Make&& make) noexcept {
    void* place = &value;
    if constexpr (!abi::in_register<T>) place = abi::Call(leaf(), abi::tail).result_address();
    attempt([&]() FERMATA_INLINE { abi::build<T>(place, make); });
  }

  // Continues the suspended call with what it was given. The coroutine may be gone afterwards.
  FERMATA_INLINE void wake(Route route) noexcept {
    if (handshake_.publish(route)) go_on(route);
  }

  FERMATA_COLD void set_broken() noexcept { attempt(raise<BrokenContinuation>); }

  FERMATA_COLD void wake_abandoned() noexcept {
    set_broken();
    wake(Route::dispatcher);
  }

  [[nodiscard]] FERMATA_INLINE bool has_error() const noexcept {
#if FERMATA_HAS_EXCEPTIONS
    return static_cast<bool>(error);
#else
    return false;
#endif
  }

  // Keeps what `action` throws as the error of the current call.
  template <class Action>
  FERMATA_INLINE void attempt(Action&& action) noexcept {
#if FERMATA_HAS_EXCEPTIONS
    try {
      action();
    } catch (...) {
      fail_call();
    }
#else
    action();
#endif
  }

  // These end a call for a caller that is not on the native stack, and leave the outcome where a
  // resume would. They are false if the call has suspended instead.
  template <class T>
  FERMATA_INLINE bool end_call(abi::Step<T> step) noexcept {
    if (step.is_suspended()) return false;
    if constexpr (abi::in_register<T> && !std::is_void_v<T>) abi::store(&value, step.get_value());
    return true;
  }
  template <class Invoke>
  FERMATA_INLINE bool attempt_call(Invoke&& invoke) noexcept {
    bool ended = true;
    attempt([&]() FERMATA_INLINE { ended = end_call(invoke()); });
    return ended;
  }
#if FERMATA_HAS_EXCEPTIONS
  FERMATA_COLD bool fail_call() noexcept {
    error = abi::capture_exception();
    return true;
  }
#endif

 protected:
  Coroutine(std::size_t capacity, const Operations& operations, Environment&& environment,
            Run run_function = run_runnable) noexcept
      : Stack(capacity, operations), Runnable(run_function), environment_(std::move(environment)) {}
  ~Coroutine() = default;

  // Gives up the coroutine's hold on its own memory.
  void retire() noexcept {
    abi::release_segments_after(first_segment());
    if (handshake_.release_own()) operations().deallocate(*this);
  }

  // Goes on once the frames have returned to the root, because the body has `ended` or suspended.
  FERMATA_INLINE void leave_frames(bool ended) noexcept {
    if (FERMATA_UNLIKELY(ended)) return run_on(operations().body_ended(*this));
    const Handshake::Parking parking = park();
    if (FERMATA_UNLIKELY(parking != Handshake::Parking::parked)) run_on(after(parking));
  }

 private:
  friend CoroutineMemory;

  static void run_runnable(Runnable& self) noexcept { static_cast<Coroutine&>(self).run_here(); }

  FERMATA_INLINE bool dispatch() noexcept {
    if (environment_.dispatcher == nullptr) return false;
    dispatch_as_own(*this);
    return true;
  }

  FERMATA_NOINLINE void run_here() noexcept {
    if (FERMATA_UNLIKELY(abi::thread_has_exceptions())) return run_with_exceptions_hidden();
    if (FERMATA_PREFERS_SIZE) return run_on(this);
    leave_frames(run_frames());
  }

  FERMATA_COLD void run_with_exceptions_hidden() noexcept {
    abi::with_exceptions_hidden([this] { run_on(this); });
  }

  // Runs one coroutine after another in constant native stack.
  FERMATA_NOINLINE static void run_on(Coroutine* coroutine) noexcept {
    while (coroutine != nullptr) {
      coroutine = coroutine->run_frames() ? coroutine->operations().body_ended(*coroutine)
                                          : coroutine->after(coroutine->park());
    }
  }

  // True if the body has ended, false if it has suspended.
  FERMATA_INLINE bool run_frames() noexcept {
    if (FERMATA_UNLIKELY(leaf().top == nullptr)) return operations().call_body(*this);
    return Stack::run();
  }

  FERMATA_INLINE Handshake::Parking park() noexcept {
    abi::trim_segments(*this);
    return handshake_.park();
  }

  // Gives this coroutine if it must go on at once.
  Coroutine* after(Handshake::Parking parking) noexcept {
    if (parking == Handshake::Parking::parked) return nullptr;
    if (parking == Handshake::Parking::abandoned) set_broken();
    return parking != Handshake::Parking::go_on_in_place && dispatch() ? nullptr : this;
  }

  Environment environment_;
  Handshake handshake_;
  WaitState wait_state_;
#if FERMATA_HAS_EXCEPTIONS
  const InheritedState* inherited_ = nullptr;
#endif
};

// These keep the memory, but not the body, beyond the coroutine's end.
void CoroutineMemory::retain() noexcept { static_cast<Coroutine*>(this)->handshake_.retain(); }

void CoroutineMemory::release() noexcept {
  auto& coroutine = static_cast<Coroutine&>(*this);
  if (coroutine.handshake_.release()) coroutine.operations().deallocate(coroutine);
}

}  // namespace fermata::detail
