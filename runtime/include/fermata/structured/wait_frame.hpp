// A frame for a call that has work left after its wait. Unlike a lowered body, it sees the
// coroutine's error without a throw.
#pragma once

#include <fermata/abi/slot.hpp>
#include <fermata/base/coroutine.hpp>

namespace fermata::detail {

// State has `bool resumed(Coroutine&, abi::Call caller) noexcept`. That ends the call, as a resume
// of `caller` would, or else suspends and gives false. The state destroys itself.
template <class State>
class WaitFrame {
 public:
  template <class... Arguments>
  FERMATA_INLINE explicit WaitFrame(abi::Call caller, Arguments&&... arguments)
      : callee_(abi::open_frame(caller, size) + size) {
    ::new (get_state_address(callee_)) State(std::forward<Arguments>(arguments)...);
    abi::store<abi::Resume>(abi::resume_cell(callee_), resume);
    abi::store(abi::result_address_cell(callee_), caller.result_address());
  }

  [[nodiscard]] FERMATA_INLINE State& state() const {
    return *static_cast<State*>(get_state_address(callee_));
  }

  // Where to wait. A result goes straight to the frame's caller.
  [[nodiscard]] FERMATA_INLINE abi::Call callee() const { return {callee_, abi::tail}; }

 private:
  static constexpr std::size_t size = abi::Layout<State>::size + abi::link_size;

  FERMATA_INLINE static void* get_state_address(abi::Position callee) {
    return abi::Layout<State>::before(callee.top - abi::link_size);
  }

  static abi::Progress resume(char* top, unsigned room, abi::Walk& walk, abi::Request request) {
    FERMATA_FOR_DEBUGGER(const std::size_t frame_reserved = size);
    const abi::Position callee{top, room};
    const abi::Position caller = callee - size;
    if (FERMATA_UNLIKELY(request < abi::Request::go_on)) {
      if (request == abi::Request::drop)
        abi::fatal("a call of the runtime cannot be dropped while it waits");
      return walk.go_to(caller, request);
    }
    auto& state = *static_cast<State*>(get_state_address(callee));
    if (!state.resumed(Coroutine::of({callee, abi::tail}), {caller, abi::tail}))
      return abi::Progress::suspended;
    return walk.go_to(caller, request);
  }

  abi::Position callee_;
};

}  // namespace fermata::detail
