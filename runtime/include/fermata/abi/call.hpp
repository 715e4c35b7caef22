// The calling convention: `[[suspend]] T f(A)` becomes `Step<T> f(Call, A)`.
#pragma once

#include <fermata/abi/exception_mode.hpp>
#include <fermata/abi/packed_call.hpp>
#include <fermata/abi/stack.hpp>
#include <fermata/abi/version.hpp>

#include <new>
#include <type_traits>

namespace fermata::abi {

struct Empty {};

template <class T>
struct Identity {
  using type = T;
};

// An array as an object that can be initialised by a new-expression.
template <class T>
struct Array {
  T items;
};

namespace detail {

template <class T>
constexpr bool fits_register() {
  if constexpr (std::is_scalar_v<T>) {
    return sizeof(T) <= sizeof(Register);
  } else {
    return std::is_reference_v<T> || std::is_void_v<T>;
  }
}

template <class T>
struct StoredAs {
  using type =
      std::conditional_t<std::is_array_v<T>, Array<T>,
                         std::conditional_t<std::is_void_v<T>, Empty, std::remove_cv_t<T>>>;
};
template <class T>
struct StoredAs<T&> {
  using type = T*;
};
template <class T>
struct StoredAs<T&&> {
  using type = T*;
};

template <class T, class = void>
inline constexpr bool is_slot = false;
template <class T>
inline constexpr bool is_slot<T, typename T::IsSlot> = true;

}  // namespace detail

// Results of other types are built where the caller wants them, and never moved.
template <class T>
inline constexpr bool in_register = detail::fits_register<T>();

// What memory holds for a T: a pointer for a reference.
template <class T>
using Stored = typename detail::StoredAs<T>::type;

// What a register holds for a result of type T.
template <class T>
using Carried = std::conditional_t<in_register<T>, Stored<T>, Empty>;

// Evaluates `make()`, which yields a T, into the Stored<T> at `place`.
template <class T, class Make>
FERMATA_INLINE inline void build(void* place, Make&& make) {
  if constexpr (std::is_void_v<T>) {
    make();
  } else if constexpr (std::is_reference_v<T>) {
    T reference = make();
    store<Stored<T>>(place, __builtin_addressof(reference));
  } else if constexpr (in_register<T>) {
    store<Stored<T>>(place, make());
  } else {
#if __GNUC__ >= 9 && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winit-list-lifetime"  // the list's array has a slot of its own
#endif
    ::new (place) Stored<T>(make());
#if __GNUC__ >= 9 && !defined(__clang__)
#pragma GCC diagnostic pop
#endif
  }
}

// Passes a continuation on unchanged: `callee({call, tail}, arguments...)`.
struct Tail {};
inline constexpr Tail tail{};

#if FERMATA_PACKS_CALLS
using CallBase = PackedPosition;
#else
using CallBase = Position;
#endif

inline namespace FERMATA_VERSION_NAMESPACE {

// The continuation: the place on the coroutine's stack where the callee's frame begins. Callers
// write it as a braced list of two or three unlike things, which no plain overload can deduce.
struct Call : CallBase {
  FERMATA_INLINE Call(Position caller, Tail /*unused*/) : CallBase(caller) {}

  // The label is for the reader; it is stored only if the callee suspends.
  template <class Scope, class = typename Scope::IsScope>
  FERMATA_INLINE Call(const Scope& scope, unsigned /*label*/) : CallBase(scope.callee()) {}

  template <class Scope, class Slot, class = typename Scope::IsScope>
  FERMATA_INLINE Call(const Scope& scope, unsigned /*label*/, Slot& result)
      : CallBase(scope.callee()) {
    if constexpr (!in_register<typename Slot::Type>) {
      store(result_address_cell(*this), result.place());
    }
  }

  [[nodiscard]] FERMATA_INLINE void* result_address() const {
    return load<void*>(result_address_cell(*this));
  }
};

}  // namespace FERMATA_VERSION_NAMESPACE

// A reference that can be declared before it is bound, and saved like a scalar.
template <class Reference>
struct Ref {
  Stored<Reference> pointer;

  FERMATA_INLINE void bind(Reference reference) { pointer = __builtin_addressof(reference); }
  FERMATA_INLINE Reference operator*() const { return static_cast<Reference>(*pointer); }
};

// Hands a finished call's result to a scalar, a Ref or a slot.
template <class T, class Target>
FERMATA_INLINE inline void deliver([[maybe_unused]] Carried<T> value, Target& target) {
  if constexpr (detail::is_slot<Target>) {
    if constexpr (in_register<T> && !std::is_void_v<T>) store(target.place(), value);
    target.built();
  } else if constexpr (std::is_reference_v<T>) {
    target.pointer = value;
  } else {
    target = value;
  }
}

// A value, or "suspended". A 64-bit machine returns two whole words in a register each, and a
// 32-bit one only what fits in one.
template <class T>
struct Step {
  using Type = T;

#if FERMATA_PACKS_CALLS
  Step() = default;
  FERMATA_INLINE constexpr Step(Carried<T> value, bool suspended) : packed(value, suspended) {}
  [[nodiscard]] FERMATA_INLINE Carried<T> get_value() const { return packed.get_value(); }
  [[nodiscard]] FERMATA_INLINE bool is_suspended() const { return packed.is_suspended(); }

  PackedStep<Carried<T>> packed;
#else
  [[nodiscard]] FERMATA_INLINE Carried<T> get_value() const { return value; }
  [[nodiscard]] FERMATA_INLINE bool is_suspended() const { return suspended != 0; }

  Carried<T> value;
  std::conditional_t<word_size == 8, size_t, bool> suspended;
#endif

  template <class Target>
  FERMATA_INLINE bool suspends(Target& target) const {
    if (FERMATA_UNLIKELY(is_suspended())) return true;
    deliver<T>(get_value(), target);
    return false;
  }
  [[nodiscard]] FERMATA_INLINE bool suspends() const { return FERMATA_UNLIKELY(is_suspended()); }

  // A function may declare `const int`, though no expression has that type.
  template <class U,
            class = std::enable_if_t<std::is_same_v<std::remove_cv_t<U>, std::remove_cv_t<T>>>>
  FERMATA_INLINE operator Step<U>() const {
    return {get_value(), is_suspended()};
  }
};

// The result type that the user declared, from that of the lowered function.
template <class LoweredResult>
using Declared = typename LoweredResult::Type;

// Ends a call at once with the value of `make()`.
template <class Make, class T = decltype(std::declval<Make&>()())>
FERMATA_INLINE inline Step<T> complete([[maybe_unused]] Call call, Make&& make) {
  Carried<T> value{};
  if constexpr (in_register<T>) {
    build<T>(static_cast<void*>(&value), make);
  } else {
    build<T>(call.result_address(), make);
  }
  return {value, false};
}

// An argument for a parameter of type T, in a call that is not evaluated.
template <class T>
T pass();

// The body of a declared signature that is needed only to deduce its result type.
template <class T>
T never() {
  fatal("a suspend function was called from code that fermata did not lower");
}

}  // namespace fermata::abi
