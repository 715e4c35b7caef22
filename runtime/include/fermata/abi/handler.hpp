// Catch handlers that contain suspension points. Suspending leaves the native handler, so the
// exception is kept in the frame, and thrown again to get back in.
#pragma once

#include <fermata/abi/slot.hpp>

#if FERMATA_HAS_EXCEPTIONS

namespace fermata::abi {

// The bytes that the function reserved for a Caught on entry, as for a Field.
template <size_t Size>
struct Reserved {};

// Declared in front of the try block.
class Caught : public Extent {
 public:
  static constexpr size_t pushed = Layout<ActiveHandler>::size;
  FERMATA_FOR_DEBUGGER(constexpr char (*one_more_than_pushed)[pushed + 1] = nullptr);

  template <class Outer>
  FERMATA_INLINE explicit Caught(Outer& outer) : Extent(outer, pushed, throws) {}
  template <class Outer, size_t Size>
  FERMATA_INLINE Caught(Outer& outer, Reserved<Size> /*unused*/)
      : Extent(outer, pushed, throws, outer.end()) {
    static_assert(FieldLayout<ActiveHandler, Size>::size == pushed);
  }

  [[nodiscard]] FERMATA_INLINE void* place() const {
    return Layout<ActiveHandler>::before(end().top);
  }
  [[noreturn]] FERMATA_INLINE void reenter() const {
    std::rethrow_exception(static_cast<ActiveHandler*>(place())->exception);
  }
};

// Declared first in the handler.
class Handling {
 public:
  FERMATA_INLINE explicit Handling(Caught& caught) : caught_(caught) {
    const Activation& activation = caught.activation();
    if (activation.label != 0) return;
    ActiveHandler*& innermost = caught.stack().handler;
    innermost = ::new (caught.place())
        ActiveHandler{get_handled_exception(), activation.caller.top, innermost};
  }
  Handling(const Handling&) = delete;
  Handling& operator=(const Handling&) = delete;
  FERMATA_INLINE ~Handling() {
    if (caught_.activation().parked) return;
    auto* const handler = static_cast<ActiveHandler*>(caught_.place());
    caught_.stack().handler = handler->outer;
    handler->~ActiveHandler();
  }

 private:
  Caught& caught_;
};

}  // namespace fermata::abi

#endif
