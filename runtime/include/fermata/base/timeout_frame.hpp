// The frame of ManualLoop::with_timeout. The body runs behind it, on the same stack.
//
//   | Limit | link |
#pragma once

#include <fermata/abi/invoke.hpp>
#include <fermata/base/in_place.hpp>
#include <fermata/base/poller.hpp>
#include <fermata/base/unit.hpp>

#include <optional>

namespace fermata::detail {

template <class T>
class TimeoutFrame {
 public:
  static_assert(!std::is_reference_v<T>, "the body of a timeout cannot return a reference");
  using Result = std::optional<OrUnit<T>>;

  template <class Body>
  static abi::Step<Result> call(abi::Call caller, Poller& loop, Ticks duration, Body& body) {
    if (duration == 0) return abi::complete(caller, [] { return Result(); });
    const abi::Position callee = abi::open_frame(caller, size) + size;
    Coroutine& coroutine = Coroutine::of(caller);
    abi::store<abi::Resume>(abi::resume_cell(callee), resume);
    if constexpr (!abi::in_register<T>) {
      OptionalLayout<T>::begin(caller.result_address());
      abi::store(abi::result_address_cell(callee), caller.result_address());
    }
    loop.arm(limit(callee), coroutine, duration);
#if FERMATA_HAS_EXCEPTIONS
    try {
#endif
      if (!coroutine.end_call(abi::invoke({callee, abi::tail}, body)))
        return suspended_step<Result>;
#if FERMATA_HAS_EXCEPTIONS
    } catch (...) {
      coroutine.fail_call();
    }
#endif
    finish(coroutine, callee);
#if FERMATA_HAS_EXCEPTIONS
    if (coroutine.has_error()) return take_early_result<Result>(coroutine);
#endif
    return {};
  }

 private:
  static constexpr std::size_t size = sizeof(Poller::Limit) + abi::link_size;

  FERMATA_INLINE static Poller::Limit* limit(abi::Position callee) noexcept {
    return reinterpret_cast<Poller::Limit*>(abi::result_address_cell(callee)) - 1;
  }
  FERMATA_INLINE static bool disarm(Coroutine& coroutine, abi::Position callee) noexcept {
    return static_cast<Poller*>(coroutine.environment().dispatcher)->disarm(*limit(callee));
  }

  // Builds the caller's result, or leaves the body's exception as the coroutine's error.
  static void finish(Coroutine& coroutine, abi::Position callee) noexcept {
    void* const result = abi::Call(callee - size, abi::tail).result_address();
    bool has_value = disarm(coroutine, callee);
#if FERMATA_HAS_EXCEPTIONS
    if (coroutine.has_error()) {
      const Ticks now = Poller::of(coroutine)->now();
      if (time_left(now, limit(callee)->due) != 0 || !coroutine.error ||
          !is_cancellation(coroutine.error) || coroutine.wait_state().is_cancelled()) {
        return;
      }
      coroutine.error = nullptr;
      has_value = false;
    }
#endif
    if (!has_value) {
      ::new (result) Result();
    } else if constexpr (std::is_void_v<T>) {
      ::new (result) Result(Unit());
    } else if constexpr (abi::in_register<T>) {
      ::new (result) Result(abi::load<T>(&coroutine.value));
    } else {
      OptionalLayout<T>::mark_engaged(result);
    }
  }

  static abi::Progress resume(char* top, unsigned room, abi::Walk& walk, abi::Request request) {
    FERMATA_FOR_DEBUGGER(const std::size_t frame_reserved = size);
    const abi::Position callee{top, room};
    if (request >= abi::Request::go_on) {
      finish(Coroutine::of({callee, abi::tail}), callee);
    } else if (!FERMATA_HAS_EXCEPTIONS || request == abi::Request::drop) {
      disarm(Coroutine::of({callee, abi::tail}), callee);
    }
    return walk.go_to(callee - size, request);
  }
};

}  // namespace fermata::detail
