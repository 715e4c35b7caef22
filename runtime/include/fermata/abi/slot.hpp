// Guards for objects that a lowered body builds in place. Each is a native local, declared where
// the user's variable is, so scopes, jumps and unwinding destroy objects exactly as C++ would.
// A resumed body declares them again, and they then find the objects that are already there.
#pragma once

#include <fermata/abi/frame.hpp>

namespace fermata::abi {

// Generated code passes its own where a destructor is not public.
struct PublicDestructor {
  // The name is looked up in the user's class too, so it is one that no class has.
  template <class FermataObject>
  FERMATA_INLINE static void destroy(FermataObject& object) noexcept(
      std::is_nothrow_destructible_v<FermataObject>) {
    if constexpr (std::is_class_v<FermataObject>) {
      object.FermataObject::~FermataObject();  // no virtual call: the exact type is known
    } else {
      object.~FermataObject();
    }
  }
};

// Typed access to the memory for a T, which may be a reference, an array or void.
template <class T, class Self>
class SlotOperations {
 public:
  using IsSlot = void;
  using Type = T;
  using Object = Stored<T>;

  [[nodiscard]] FERMATA_INLINE void* place() const { return place_; }

  // As a name would denote it.
  FERMATA_INLINE decltype(auto) operator*() const {
    if constexpr (std::is_reference_v<T>) {
      return *load<Object>(place_);
    } else if constexpr (std::is_array_v<T>) {
      return (object().items);
    } else if constexpr (!std::is_void_v<T>) {
      return static_cast<T&>(object());
    }
  }

  // As the expression that it holds: an rvalue, unless that was an lvalue.
  FERMATA_INLINE decltype(auto) take() const {
    if constexpr (!std::is_void_v<T>) return static_cast<T&&>(**this);
  }

  // `slot.built(::new (slot.place()) T(...))` counts the object before temporaries are destroyed.
  FERMATA_INLINE void built(const volatile void* /*object*/ = nullptr) {
    static_cast<Self&>(*this).mark_built();
  }

  template <class Make>
  FERMATA_INLINE void emplace(Make&& make) {
    build<T>(place_, make);
    built();
  }

  // For scalars and references.
  FERMATA_INLINE void set(std::conditional_t<in_register<T> && !std::is_void_v<T>, T, Tail> value) {
    if constexpr (std::is_reference_v<T>) {
      store<Object>(place_, __builtin_addressof(value));
    } else {
      ::new (place_) Object(value);
    }
    built();
  }

 protected:
  [[nodiscard]] FERMATA_INLINE Object& object() const { return *static_cast<Object*>(place_); }

 private:
  friend Self;
  FERMATA_INLINE explicit SlotOperations(const volatile void* place)
      : place_(const_cast<void*>(place)) {}

  void* place_;
};

// Owns the object at a given address: a member of an aggregate that is still being built, or
// the memory of one of the classes below. It destroys on every way out except suspension.
template <class T, class Destructor = PublicDestructor>
class Part : public SlotOperations<T, Part<T, Destructor>> {
 public:
  static constexpr bool trivial = std::is_trivially_destructible_v<Stored<T>>;

  static constexpr bool may_throw = !noexcept(Destructor::destroy(std::declval<Stored<T>&>()));
  static constexpr Unwinding on_error = may_throw ? throws : trivial ? passes : destroys;

  FERMATA_INLINE Part(Activation& activation, const volatile void* address, bool alive = false)
      : Part::SlotOperations(address), activation_(activation), alive_(alive) {}
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): throws only if the object's destructor may
  FERMATA_INLINE ~Part() noexcept(!may_throw) {
    if (!activation_.parked) destroy();
  }

  FERMATA_INLINE void destroy() {
    if constexpr (!trivial) {
      if (!alive_) return;
      alive_ = false;
      Destructor::destroy(this->object());
    }
  }

  FERMATA_INLINE void mark_built() { alive_ = true; }
  FERMATA_INLINE void release() { alive_ = false; }
  [[nodiscard]] FERMATA_INLINE bool alive() const { return alive_; }
  FERMATA_INLINE Activation& activation() { return activation_; }

 private:
  Activation& activation_;
  bool alive_;
};

// A Part in two halves, for an aggregate whose own slot is declared behind its members' guards.
class LateGuard {
 public:
  FERMATA_INLINE explicit LateGuard(Activation& activation, bool alive = false)
      : activation_(activation), alive_(alive) {}
  LateGuard(const LateGuard&) = delete;
  LateGuard& operator=(const LateGuard&) = delete;
  FERMATA_INLINE ~LateGuard() {
    if (alive_ && !activation_.parked) destroy_(place_);
  }

 private:
  template <class T>
  friend class LatePart;

  Activation& activation_;
  bool alive_;
  void* place_ = nullptr;
  void (*destroy_)(void*) = nullptr;
};

template <class T>
class LatePart : public SlotOperations<T, LatePart<T>> {
 public:
  FERMATA_INLINE LatePart(LateGuard& guard, const volatile void* address)
      : LatePart::SlotOperations(address), guard_(guard) {
    guard.place_ = this->place();
    guard.destroy_ = [](void* place) {
      PublicDestructor::destroy(*static_cast<Stored<T>*>(place));
    };
  }

  FERMATA_INLINE void mark_built() { guard_.alive_ = true; }
  FERMATA_INLINE void release() { guard_.alive_ = false; }

 private:
  LateGuard& guard_;
};

// Bytes pushed onto a frame, behind `outer`. Its numbers are constants once it is inlined.
class Extent : public ScopeOperations<Extent> {
 public:
  static constexpr bool has_slots = true;

  template <class Outer>
  FERMATA_INLINE Extent(Outer& outer, size_t size, Unwinding unwinding)
      : Extent(outer, size, unwinding, make_room(outer.end(), size + outer.reserved())) {}
  template <class Outer>
  FERMATA_INLINE Extent(Outer& outer, size_t size, Unwinding unwinding, Position begin)
      : activation_(outer.activation()),
        end_(begin + size),
        reserved_(outer.reserved()),
        distance_(outer.distance() + size),
        unwinding_(unwinding | outer.unwinding()) {
    static_assert(Outer::has_slots);
  }
  Extent(const Extent&) = delete;
  Extent& operator=(const Extent&) = delete;

  [[nodiscard]] FERMATA_INLINE Position end() const { return end_; }
  [[nodiscard]] FERMATA_INLINE size_t reserved() const { return reserved_; }
  [[nodiscard]] FERMATA_INLINE size_t distance() const { return distance_; }
  [[nodiscard]] FERMATA_INLINE unsigned unwinding() const { return unwinding_; }
  FERMATA_INLINE Activation& activation() { return activation_; }

 private:
  Activation& activation_;
  Position end_;
  size_t reserved_;
  size_t distance_;
  unsigned unwinding_;
};

// Where an object lies within a push, which is aligned only to a word.
template <class Object, size_t Alignment = 1>
struct Layout {
  static constexpr size_t alignment = Alignment > alignof(Object) ? Alignment : alignof(Object);
  static constexpr size_t padding = alignment > word_size ? alignment - word_size : 0;
  static constexpr size_t size =
      std::is_same_v<Object, Empty> ? 0 : whole_words(sizeof(Object)) + padding;
  static_assert(size < (1U << 31), "an object of 2 GiB cannot live in a frame");

  FERMATA_INLINE static char* before(char* end) {
    char* const begin = end - size;
    if constexpr (padding == 0) return begin;
    return begin + (-reinterpret_cast<size_t>(begin) & (alignment - 1));
  }
};

template <class T, size_t Size>
struct FieldLayout : Layout<Stored<T>> {
  static_assert(
      Layout<Stored<T>>::size <= Size,
      "this type is larger than fermata found it; give fermata the same flags, and --compiler");
};

// A slot in the frame, for an object that lives across a suspension point.
template <class T, class Destructor = PublicDestructor, size_t Alignment = 1>
class Local : public Extent, public Part<T, Destructor> {
  using Place = Layout<Stored<T>, Alignment>;

 public:
  static constexpr size_t pushed = Place::size;
  FERMATA_FOR_DEBUGGER(constexpr char (*one_more_than_pushed)[pushed + 1] = nullptr);

  // `alive` says whether the object exists at the label that is being resumed.
  template <class Outer>
  FERMATA_INLINE explicit Local(Outer& outer, bool alive = false)
      : Extent(outer, pushed, Local::on_error),
        Local::Part(outer.activation(), Place::before(end().top), alive) {}
  FERMATA_INLINE ~Local() = default;

  using Extent::activation;
};

// A Local in a branch of an expression, where the label alone does not tell whether it exists.
template <class T, class Destructor = PublicDestructor>
class BranchLocal : public Extent, public Part<T, Destructor> {
  using Place = Layout<Stored<T>>;
  static constexpr size_t flag_size = Part<T, Destructor>::trivial ? 0 : word_size;

 public:
  static constexpr size_t pushed = Place::size + flag_size;
  FERMATA_FOR_DEBUGGER(constexpr char (*one_more_than_pushed)[pushed + 1] = nullptr);

  template <class Outer>
  FERMATA_INLINE explicit BranchLocal(Outer& outer)
      : Extent(outer, pushed, BranchLocal::on_error),
        BranchLocal::Part(outer.activation(), Place::before(flag()),
                          flag_size != 0 && outer.activation().label != 0 && load<bool>(flag())) {}
  FERMATA_INLINE ~BranchLocal() {
    if (flag_size != 0 && activation().parked) store(flag(), this->alive());
  }

  using Extent::activation;

 private:
  [[nodiscard]] FERMATA_INLINE char* flag() const { return end().top - flag_size; }
};

// A Local in the bytes that the function reserved on entry, so its guard may be declared before
// its scope. The tool has counted `Size` bytes for it.
template <class T, size_t Size>
class Field : public Extent, public Part<T> {
  using Place = FieldLayout<T, Size>;

 public:
  static constexpr size_t pushed = Place::size;
  FERMATA_FOR_DEBUGGER(constexpr char (*one_more_than_pushed)[pushed + 1] = nullptr);

  template <class Outer>
  FERMATA_INLINE explicit Field(Outer& outer, bool alive = false)
      : Extent(outer, pushed, Field::on_error, outer.end()),
        Field::Part(outer.activation(), Place::before(end().top), alive) {}
  FERMATA_INLINE ~Field() = default;

  using Extent::activation;
};

// The same for a BranchLocal. Its memory is its own only at the labels in its scope.
template <class T, size_t Size>
class BranchField : public Extent, public Part<T> {
  using Place = FieldLayout<T, Size>;
  static constexpr size_t flag_size = Part<T>::trivial ? 0 : word_size;

 public:
  static constexpr size_t pushed = Place::size + flag_size;
  FERMATA_FOR_DEBUGGER(constexpr char (*one_more_than_pushed)[pushed + 1] = nullptr);

  template <class Outer>
  FERMATA_INLINE BranchField(Outer& outer, unsigned first_label, unsigned last_label)
      : Extent(outer, pushed, BranchField::on_error, outer.end()),
        BranchField::Part(outer.activation(), Place::before(get_flag())),
        first_label_(first_label),
        last_label_(last_label) {
    if (has_flag() && load<bool>(get_flag())) this->mark_built();
  }
  FERMATA_INLINE ~BranchField() {
    if (activation().parked && has_flag()) store(get_flag(), this->alive());
  }

  using Extent::activation;

 private:
  [[nodiscard]] FERMATA_INLINE char* get_flag() const { return end().top - flag_size; }
  FERMATA_INLINE bool has_flag() {
    return flag_size != 0 && activation().label >= first_label_ &&
           activation().label <= last_label_;
  }

  unsigned first_label_;
  unsigned last_label_;
};

namespace detail {

template <class Object, size_t Alignment>
struct NativeBytes {
  alignas(Layout<Object, Alignment>::alignment) unsigned char bytes[sizeof(Object)];
};

}  // namespace detail

// Native memory, for an object that no suspension point comes between.
template <class T, class Destructor = PublicDestructor, size_t Alignment = 1>
class Scratch : detail::NativeBytes<Stored<T>, Alignment>, public Part<T, Destructor> {
 public:
  FERMATA_INLINE explicit Scratch(Activation& activation)
      : Scratch::Part(activation, &this->bytes) {
    // A resumed body binds the name again without using it; sanitizers want an aligned address.
    if constexpr (std::is_reference_v<T>) store(this->place(), size_t{4096});
  }
  FERMATA_INLINE ~Scratch() = default;
};

}  // namespace fermata::abi
