// Suspend constructors. `[[suspend]] T(A)` becomes `T(ConstructorCall, A&&)`, which returns with
// all members constructed when its body suspends. The rest of the body runs like any other
// function.
#pragma once

#include <fermata/abi/slot.hpp>

namespace fermata::abi {

// A constructor returns nothing, so it reports a suspension through the caller's activation.
class ConstructorCall : public Call {
 public:
  FERMATA_INLINE ConstructorCall(Call call, Activation& caller) : Call(call), caller_(&caller) {
    caller.is_constructor_suspended = false;
  }

  FERMATA_INLINE void finish(Step<void> step) const {
    caller_->is_constructor_suspended = step.suspends();
  }

 private:
  Activation* caller_;
};

template <class T>
FERMATA_INLINE inline Step<T> finish_construction(const Activation& caller, T* /*object*/) {
  return {{}, caller.is_constructor_suspended};
}

// Destroys the members and bases if a resumed body throws or its frame is destroyed. The class has
// no user-provided destructor, so its destructor does exactly that.
template <class T>
class ConstructionGuard {
 public:
  FERMATA_INLINE ConstructionGuard(Activation& activation, T* object, bool is_resumed)
      : activation_(activation),
        object_(is_resumed ? object : nullptr),
        exception_count_(is_resumed ? count_exceptions() : 0) {}
  ConstructionGuard(const ConstructionGuard&) = delete;
  ConstructionGuard& operator=(const ConstructionGuard&) = delete;

  FERMATA_INLINE ~ConstructionGuard() {
    if (object_ == nullptr || activation_.parked) return;
    if (activation_.dropped || count_exceptions() > exception_count_)
      PublicDestructor::destroy(*object_);
  }

 private:
  static int count_exceptions() {
#if FERMATA_HAS_EXCEPTIONS
    return std::uncaught_exceptions();
#else
    return 0;
#endif
  }

  Activation& activation_;
  T* object_;
  int exception_count_;
};

// The memory of a new-expression, as a slot that owns nothing.
template <class T>
class Placement {
 public:
  using IsSlot = void;
  using Type = T;
  using Object = Stored<T>;

  // `address` is read only after the memory has been allocated.
  FERMATA_INLINE Placement(Activation& /*activation*/, void*& address) : address_(address) {}

  [[nodiscard]] FERMATA_INLINE void* place() const { return address_; }
  [[nodiscard]] FERMATA_INLINE T* get() const { return std::launder(static_cast<T*>(address_)); }
  FERMATA_INLINE void built() {}

 private:
  void*& address_;
};

}  // namespace fermata::abi
