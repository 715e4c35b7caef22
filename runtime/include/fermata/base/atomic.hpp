// The atomic variables that the runtime uses.
#pragma once

#include <fermata/abi/atomic_operations.hpp>
#include <fermata/base/critical_section.hpp>

#include <type_traits>

namespace fermata::detail {

// Loads acquire, stores release, and the other operations do both.
template <class T>
class LockFreeAtomic {
 public:
  constexpr explicit LockFreeAtomic(T value) noexcept : value_(value) {}
  LockFreeAtomic(const LockFreeAtomic&) = delete;
  LockFreeAtomic& operator=(const LockFreeAtomic&) = delete;

  [[nodiscard]] T load() const noexcept { return FERMATA_ATOMIC_LOAD(value_); }
  void store(T value) noexcept { FERMATA_ATOMIC_STORE(value_, value); }

  // A load that orders nothing, for a hot loop: around an atomic one, even a relaxed one, GCC keeps
  // no memory in registers.
  [[nodiscard]] FERMATA_INLINE T peek() const noexcept {
    return FERMATA_HAS_THREAD_SANITIZER ? load() : *static_cast<const volatile T*>(&value_);
  }

  T exchange(T value) noexcept { return FERMATA_ATOMIC_EXCHANGE(value_, value); }
  T fetch_add(T amount) noexcept { return FERMATA_ATOMIC_FETCH(fetch_add, value_, amount); }
  T fetch_sub(T amount) noexcept { return FERMATA_ATOMIC_FETCH(fetch_sub, value_, amount); }
  T fetch_or(T bits) noexcept { return FERMATA_ATOMIC_FETCH(fetch_or, value_, bits); }

  // A failure updates `expected`.
  bool compare_exchange(T& expected, T desired) noexcept {
    return FERMATA_ATOMIC_COMPARE_EXCHANGE(value_, expected, desired);
  }

  // Replaces the value with `next(value)`, which may be called several times. Gives the old value.
  template <class Next>
  T update(Next next) noexcept {
    T old = load();
    while (!compare_exchange(old, next(old))) {
    }
    return old;
  }

 private:
  alignas(sizeof(T)) T value_;
};

#if FERMATA_HAS_CRITICAL_SECTION

// The same for a processor that has no compare-and-swap of this size.
template <class T>
class CriticalSectionAtomic {
 public:
  constexpr explicit CriticalSectionAtomic(T value) noexcept : value_(value) {}
  CriticalSectionAtomic(const CriticalSectionAtomic&) = delete;
  CriticalSectionAtomic& operator=(const CriticalSectionAtomic&) = delete;

  [[nodiscard]] FERMATA_INLINE T load() const noexcept {
    if constexpr (is_one_access) {
      const T value = static_cast<const volatile T&>(value_);
      FERMATA_SIGNAL_FENCE();
      return value;
    } else {
      const CriticalSection section;
      return value_;
    }
  }
  [[nodiscard]] FERMATA_INLINE T peek() const noexcept { return load(); }
  FERMATA_INLINE void store(T value) noexcept {
    if constexpr (is_one_access) {
      FERMATA_SIGNAL_FENCE();
      static_cast<volatile T&>(value_) = value;
    } else {
      exchange(value);
    }
  }

  T exchange(T value) noexcept {
    return update([=](T /*old*/) { return value; });
  }
  T fetch_add(T amount) noexcept {
    return update([=](T old) { return old + amount; });
  }
  T fetch_sub(T amount) noexcept { return fetch_add(-amount); }
  T fetch_or(T bits) noexcept {
    return update([=](T old) { return old | bits; });
  }

  bool compare_exchange(T& expected, T desired) noexcept {
    const T compared = expected;
    expected = update([=](T old) { return old == compared ? desired : old; });
    return expected == compared;
  }

  template <class Next>
  FERMATA_INLINE T update(Next next) noexcept {
    const CriticalSection section;
    const T old = value_;
    value_ = next(old);
    return old;
  }

 private:
  // Such an access is volatile, since Clang makes a library call of an atomic one. It does not
  // exclude the critical section of another core.
  static constexpr bool is_one_access = sizeof(T) <= sizeof(void*) && !critical_section_spans_cores;

  T value_;
};

template <class T>
using Atomic = std::conditional_t<(lock_free_sizes & sizeof(T)) != 0, LockFreeAtomic<T>,
                                  CriticalSectionAtomic<T>>;

#else

template <class T>
using Atomic = LockFreeAtomic<T>;

#endif

}  // namespace fermata::detail
