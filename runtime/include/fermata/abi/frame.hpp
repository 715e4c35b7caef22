// What a lowered body sees of its own frame.
#pragma once

#include <fermata/abi/call.hpp>

#include <utility>

namespace fermata::abi {

// One run of a body, from its entry or from a label. It lives on the native stack.
struct Activation {
  Position caller;
  Position start;
  Resume resume_function;
  unsigned label;  // where the body resumes or has suspended; 0 while it runs
  bool dropped;
  bool parked = false;
  bool result_built = false;
  bool is_constructor_suspended = false;  // of the constructor that the body called last
  Register result{};
};

// What a suspended frame does about an error.
enum Unwinding : unsigned {
  passes = 0,    // nothing
  destroys = 1,  // destroys objects, as a return would
  throws = 3,    // something could tell a return from a throw, such as a try block
};

// Where a frame has suspended: its Unwinding, the label, and the line that names that.
struct Point {
  static constexpr unsigned label_shift = 2;
  static constexpr unsigned line_shift = 17;
#if FERMATA_PREFERS_SIZE && !FERMATA_HAS_EXCEPTIONS
  static constexpr unsigned last_line = 0;  // nothing could print it
#else
  static constexpr unsigned last_line = 0x7FFF;
#endif

  Point() = default;
  FERMATA_INLINE constexpr Point(unsigned label, unsigned line = __builtin_LINE())
      : bits((label << label_shift) | (line <= last_line ? line << line_shift : 0)) {}

  [[nodiscard]] FERMATA_INLINE unsigned label() const {
    return (bits % (1U << line_shift)) >> label_shift;
  }
  [[nodiscard]] FERMATA_INLINE unsigned line() const { return bits >> line_shift; }
  [[nodiscard]] FERMATA_INLINE Unwinding unwinding() const { return Unwinding(bits & throws); }

  unsigned bits;
};

// The scalars follow the Point and, in a frame with slots, the distance back to its start.
constexpr size_t scalars_offset(bool has_slots) {
  return sizeof(Point) + (has_slots ? sizeof(unsigned) : 0);
}

// Where the label would be one of the arm that an `if constexpr` has discarded.
[[noreturn]] FERMATA_INLINE inline void discarded() { FERMATA_UNREACHABLE(); }

// The innermost part of a frame: the frame itself, or the slot that was pushed last. Behind it
// there is always room for the scalars and the link of one suspension point.
template <class Self>
class ScopeOperations {
 public:
  using IsScope = void;

  [[nodiscard]] FERMATA_INLINE Position callee() const { return self().end() + self().reserved(); }

  // Saves what lives in registers. The body then returns, and its guards destroy nothing.
  template <class... Scalars>
  [[nodiscard]] FERMATA_INLINE bool suspend(Point point, const Scalars&... scalars) {
    constexpr size_t offset = scalars_offset(Self::has_slots);
    if (((offset + word_size) + ... + sizeof(Scalars)) > self().reserved()) {
      fatal("this file was lowered for another target than it was compiled for");
    }
    char* cell = self().end().aligned_top();
    store(cell, point.bits | self().unwinding());
    if constexpr (Self::has_slots)
      store(cell + sizeof(Point), static_cast<unsigned>(self().distance()));
    cell += offset;
    ((store(cell, scalars), cell += sizeof(Scalars)), ...);
    store(resume_cell(callee()), self().activation().resume_function);
    self().activation().label = point.label();
    return self().activation().parked = true;
  }

  // The same where something other than a slot, such as a try block, must see an exception pass.
  template <class... Scalars>
  [[nodiscard]] FERMATA_INLINE bool suspend_guarded(Point point, const Scalars&... scalars) {
    point.bits |= throws;
    return suspend(point, scalars...);
  }

  // Whether the body must only return, and so destroy its objects. See Stack::drop.
  [[nodiscard]] FERMATA_INLINE bool is_dropped() {
    return FERMATA_UNLIKELY(self().activation().dropped);
  }

  // Restores what suspend() saved, and throws if the callee did.
  template <class... Scalars>
  FERMATA_INLINE void resume(Scalars&... scalars) {
    [[maybe_unused]] const char* cell =
        self().end().aligned_top() + scalars_offset(Self::has_slots);
    ((scalars = load<Scalars>(cell), cell += sizeof(Scalars)), ...);
    self().activation().label = 0;
#if FERMATA_HAS_EXCEPTIONS
    if (FERMATA_UNLIKELY(stack().error)) rethrow(stack());
#endif
  }

  // Takes the result of the callee that has ended.
  template <class Target>
  FERMATA_INLINE void receive(Target& target) {
    if constexpr (detail::is_slot<Target>) {
      using T = typename Target::Type;
      deliver<T>(load<Carried<T>>(&stack().value), target);
    } else {
      target = load<Target>(&stack().value);
    }
  }

  [[nodiscard]] FERMATA_INLINE Stack& stack() const { return self().end().stack(); }

 private:
  friend Self;
  ScopeOperations() = default;

  FERMATA_INLINE Self& self() { return static_cast<Self&>(*this); }
  [[nodiscard]] FERMATA_INLINE const Self& self() const { return static_cast<const Self&>(*this); }

#if FERMATA_HAS_EXCEPTIONS
  [[noreturn]] FERMATA_COLD static void rethrow(Stack& stack) {
    std::exception_ptr error;
    std::swap(error, stack.error);
    abi::rethrow_exception(static_cast<std::exception_ptr&&>(error));
  }
#endif
};

// `Saved` is the most bytes that one suspension point needs for scalars and a result address.
// `Version` keeps apart the lowerings that different files may make of one template.
// `CalleeCapacity` more bytes are reserved on entry. With `HasOneCopy`, the entry and the resumes
// share their machine code.
template <size_t Saved, unsigned Labels = 1, bool HasSlots = false, unsigned long long Version = 0,
          size_t CalleeCapacity = 0, bool HasOneCopy = false>
class Frame
    : public Activation,
      public ScopeOperations<Frame<Saved, Labels, HasSlots, Version, CalleeCapacity, HasOneCopy>> {
 public:
  static constexpr size_t callee_capacity = CalleeCapacity;
  static constexpr bool has_one_copy = HasOneCopy;
  static constexpr unsigned labels = Labels;
  static constexpr bool has_slots = HasSlots;

  FERMATA_INLINE Frame(Position at, size_t header_size, Resume function, unsigned first_label,
                       bool drops)
      : Activation{{at.top, at.room}, at + header_size, function, first_label, drops} {}
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  static constexpr size_t reserved() {
    return whole_words(scalars_offset(HasSlots) + Saved) + word_size;
  }
  static constexpr size_t distance() { return 0; }
  static constexpr unsigned unwinding() { return passes; }
  [[nodiscard]] FERMATA_INLINE Position end() const { return start; }
  FERMATA_INLINE Activation& activation() { return *this; }
};

}  // namespace fermata::abi
