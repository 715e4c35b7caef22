// Atomic operations on plain objects. In C++20, <atomic> alone is several times the size of the
// base layer, so it is used only where the compiler has no builtins.
//
// Loads acquire, stores release, and the other operations do both.
#pragma once

#include <fermata/abi/config.hpp>

#if FERMATA_HAS_GNU_EXTENSIONS

#define FERMATA_ATOMIC_LOAD(object) __atomic_load_n(&(object), __ATOMIC_ACQUIRE)
#define FERMATA_ATOMIC_STORE(object, value) __atomic_store_n(&(object), value, __ATOMIC_RELEASE)
#define FERMATA_ATOMIC_EXCHANGE(object, value) \
  __atomic_exchange_n(&(object), value, __ATOMIC_ACQ_REL)
// `operation` is fetch_add, fetch_sub or fetch_or.
#define FERMATA_ATOMIC_FETCH(operation, object, value) \
  __atomic_##operation(&(object), value, __ATOMIC_ACQ_REL)
#define FERMATA_ATOMIC_COMPARE_EXCHANGE(object, expected, desired)                      \
  __atomic_compare_exchange_n(&(object), &(expected), desired, false, __ATOMIC_ACQ_REL, \
                              __ATOMIC_ACQUIRE)
#define FERMATA_SIGNAL_FENCE() __atomic_signal_fence(__ATOMIC_ACQ_REL)

#else

#include <atomic>

namespace fermata::abi {

// As C++20's std::atomic_ref.
template <class T>
std::atomic<T>& as_atomic(const T& object) noexcept {
  static_assert(sizeof(std::atomic<T>) == sizeof(T) && std::atomic<T>::is_always_lock_free);
  return *reinterpret_cast<std::atomic<T>*>(const_cast<T*>(&object));
}

}  // namespace fermata::abi

#define FERMATA_ATOMIC_LOAD(object) fermata::abi::as_atomic(object).load(std::memory_order_acquire)
#define FERMATA_ATOMIC_STORE(object, value) \
  fermata::abi::as_atomic(object).store(value, std::memory_order_release)
#define FERMATA_ATOMIC_EXCHANGE(object, value) \
  fermata::abi::as_atomic(object).exchange(value, std::memory_order_acq_rel)
#define FERMATA_ATOMIC_FETCH(operation, object, value) \
  fermata::abi::as_atomic(object).operation(value, std::memory_order_acq_rel)
#define FERMATA_ATOMIC_COMPARE_EXCHANGE(object, expected, desired)           \
  fermata::abi::as_atomic(object).compare_exchange_strong(expected, desired, \
                                                          std::memory_order_acq_rel)
#define FERMATA_SIGNAL_FENCE() std::atomic_signal_fence(std::memory_order_acq_rel)

#endif
