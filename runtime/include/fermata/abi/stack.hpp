// A coroutine's own stack, and the loop that resumes the frames on it.
#pragma once

#include <fermata/abi/foreign_exception.hpp>
#include <fermata/abi/link.hpp>

#include <exception>

namespace fermata::abi {

// Holds a result that travels in a register.
struct alignas(word_size) Register {
  unsigned char bytes[8];
};

enum class Push : unsigned { slot, frame };

// Gives room for `size` bytes in another segment. A frame's begins with a link that leads back.
using Grow = Position (*)(Position from, size_t size, Push push);

#if FERMATA_HAS_EXCEPTIONS
// A catch handler that contains a suspension point. It lives in the frame that entered it.
struct ActiveHandler {
  std::exception_ptr exception;
  const char* frame;  // the top of that frame's caller
  ActiveHandler* outer;
};
#endif

// Must be built right behind `capacity` bytes: a whole number of words, and at least `root_size`.
// Whoever lets it grow must release the further segments.
class Stack : Segment {
 public:
  struct Operations {
    Grow grow;  // null if the first segment is all
  };

  static constexpr size_t root_size = link_size;

  Stack(size_t capacity, const Operations& operations) noexcept {
    stack = this;
    next = nullptr;
    previous_room = 0;
    store(FERMATA_ASSUME_ALIGNED(&value, word_size), 0ULL);  // `{}` would link memset
    reuse(capacity, operations);
  }
  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;

  [[nodiscard]] const Operations& operations() const noexcept { return *operations_; }

  // For another body, once the last has ended.
  void reuse(size_t capacity, const Operations& operations) noexcept {
    size = static_cast<unsigned>(capacity);
    previous_top = nullptr;
    operations_ = &operations;
  }

  Segment& first_segment() noexcept { return *this; }

  // Where to call the outermost function. It builds a class-type result at `result`.
  FERMATA_INLINE Position root(void* result) noexcept {
    const Position at = bottom() + root_size;
    store(result_address_cell(at), result);
    store<Resume>(resume_cell(at), reach_root);
    return at;
  }

  // Where the suspended call was made. Null until the first suspension.
  [[nodiscard]] FERMATA_INLINE Position leaf() const noexcept { return previous(); }
  FERMATA_INLINE void set_leaf(Position call) noexcept { set_previous(call); }

  // Resumes the frame that called at the leaf, then its callers, in bounded native stack.
  // True once the outermost function has ended; false if the coroutine has suspended again.
  FERMATA_INLINE bool run() noexcept {
#if FERMATA_HAS_EXCEPTIONS
    if (FERMATA_UNLIKELY(handler != nullptr)) return run_under_handlers();
#endif
    return run([](Position at, Walk& walk)
                   FERMATA_INLINE { return walk.ask(at, Request::go_far); });
  }

  // Destroys the objects of the suspended frames, innermost first, and runs nothing else of them.
  // The frame that called at `kept`, if there is one, stays and becomes the leaf's.
  void drop(const char* kept = nullptr) noexcept {
    Walk walk;
    while (leaf().top != kept && walk.ask(leaf(), Request::drop) == Progress::at_caller) {
      set_leaf(walk.caller());
    }
  }

  Register value;  // a result on its way to the frame that is resumed next
#if FERMATA_HAS_EXCEPTIONS
  std::exception_ptr error;  // set instead of a result
  ActiveHandler* handler = nullptr;
#endif

 private:
  static Progress reach_root(char* /*top*/, unsigned /*room*/, Walk& /*walk*/,
                             Request /*request*/) {
    return Progress::at_root;
  }

  // The one handler here saves each frame its own, and the registers that it would need.
  template <class Ask>
  FERMATA_INLINE bool run(Ask ask) noexcept {
    Walk walk;
    for (Position at = leaf();; at = walk.caller()) {
#if FERMATA_HAS_EXCEPTIONS
      try {
#endif
        const Progress progress = ask(at, walk);
        if (FERMATA_LIKELY(progress != Progress::at_caller)) return progress == Progress::at_root;
#if FERMATA_HAS_EXCEPTIONS
      } catch (...) {
        error = capture_exception();
      }
#endif
    }
  }

#if FERMATA_HAS_EXCEPTIONS
  // A caller's handler must be current again, for `throw;`. The frame re-enters its own.
  FERMATA_COLD bool run_under_handlers() noexcept {
    return run([this](Position at, Walk& walk) {
      walk.set_caller({});  // the root has none
      walk.ask(at, Request::describe);
      const ActiveHandler* callers = handler;
      while (callers != nullptr && callers->frame == walk.caller().top) callers = callers->outer;
      if (callers == nullptr) return walk.ask(at, Request::go_on);
      try {
        std::rethrow_exception(callers->exception);
      } catch (...) {
        return walk.ask(at, Request::go_on);
      }
    });
  }
#endif

  const Operations* operations_;
};

[[noreturn]] FERMATA_COLD inline void overflow() { fatal("a coroutine's stack is too small"); }

#if FERMATA_HAS_HEAP
FERMATA_COLD inline Position next_segment(Position from, size_t size, Push push) {
  const Grow grow = from.stack().operations().grow;
  if (grow == nullptr) overflow();
  return grow(from, size, push);
}
#else
FERMATA_INLINE inline Position next_segment(Position /*from*/, size_t /*size*/, Push /*push*/) {
  overflow();
}
#endif

// A resumed frame repeats its slots' pushes, and then arrives at the same places.
FERMATA_INLINE inline Position make_room(Position at, size_t size) {
  return FERMATA_UNLIKELY(at.room < size) ? next_segment(at, size, Push::slot) : at;
}

// The same for the first push of a frame. The result stands for the frame's caller.
FERMATA_INLINE inline Position open_frame(Position call, size_t size) {
  return FERMATA_UNLIKELY(call.room < size) ? next_segment(call, size, Push::frame) : call;
}

}  // namespace fermata::abi
