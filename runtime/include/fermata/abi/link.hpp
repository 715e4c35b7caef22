// How one suspended frame leads to the next.
//
// A frame is a run of pushes. Only its last two words, the link, are known to other functions:
//
//   | parameters, captures | slot | slot | ... | label, scalars | result address, Resume |
//   ^ caller               ^ start                                the callee begins here ^
//
// Each push makes its own room, so a frame may continue in the next segment.
#pragma once

#include <fermata/abi/exception_state.hpp>
#include <fermata/abi/position.hpp>

namespace fermata::abi {

// Beyond `go_on`, the number is how many callers a frame that ends may continue by itself.
enum class Request : int {
  describe = -2,  // only tell the caller and the line
  drop = -1,      // destroy the frame's objects, and run nothing else of it
  go_on = 0,      // with the stack's value or error
  go_far = 16,
};

enum class Progress : unsigned { suspended, at_caller, at_root };

class Walk;

// Continues the frame that ends at the position `{top, room}`. As one argument, that would keep
// GCC from jumping to the next frame. Before it throws, it must have told the walk its caller.
using Resume = Progress (*)(char* top, unsigned room, Walk& walk, Request request);

inline constexpr size_t link_size = 2 * word_size;

// Where the function called at `call` builds a result that does not travel in a register.
FERMATA_INLINE inline char* result_address_cell(Position call) {
  return call.aligned_top() - link_size;
}
FERMATA_INLINE inline char* resume_cell(Position call) { return call.aligned_top() - word_size; }

// A way from frame to caller. It lives on the native stack.
class Walk {
 public:
  FERMATA_INLINE Progress ask(Position callee, Request request) {
    return load<Resume>(resume_cell(callee))(callee.top, callee.room, *this, request);
  }

  // Of the frame that has given `Progress::at_caller`, or thrown.
  [[nodiscard]] FERMATA_INLINE Position caller() const { return {top_, room_}; }
  FERMATA_INLINE void set_caller(Position caller) {
    top_ = caller.top;
    room_ = caller.room;
  }

  // How a Resume leaves once its frame has ended. A jump to the caller takes half the time of a
  // return to the loop, but nothing promises that this call becomes one: hence the count.
  FERMATA_INLINE Progress go_to(Position caller, [[maybe_unused]] Request request) {
#if defined(__OPTIMIZE__) && !FERMATA_PREFERS_SIZE
    if (FERMATA_LIKELY(request > Request::go_on)) {
      return ask(caller, Request(static_cast<int>(request) - 1));
    }
#endif
    set_caller(caller);
    return Progress::at_caller;
  }

  // Lets an error pass a frame that cannot catch it. A throw would take a hundred times as long.
  FERMATA_COLD Progress unwind(char* top, unsigned room) noexcept {
    feigning_unwinding([&] { ask({top, room}, Request::drop); });
    return Progress::at_caller;
  }

  unsigned line;  // set by a frame that is described, if it has one

 private:
  unsigned room_;
  char* top_;
};

}  // namespace fermata::abi
