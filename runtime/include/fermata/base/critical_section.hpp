// Excludes interrupts from a few instructions, on firmware whose processor has no atomic operation
// of the size that is needed.
#pragma once

#include <fermata/abi/config.hpp>

#include <cstdint>

// If it is 1 in every file, the user defines the two functions below.
#ifndef FERMATA_USER_CRITICAL_SECTION
#define FERMATA_USER_CRITICAL_SECTION 0
#endif

#if FERMATA_USER_CRITICAL_SECTION || (defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M') || \
    (!FERMATA_HAS_OS && defined(__arm__) &&                                                        \
     !(defined(__ARM_FEATURE_LDREX) && __ARM_FEATURE_LDREX == 15)) ||                              \
    (!FERMATA_HAS_OS && defined(__riscv) && (__riscv_xlen == 32 || !defined(__riscv_atomic)))
#define FERMATA_HAS_CRITICAL_SECTION 1
#else
#define FERMATA_HAS_CRITICAL_SECTION 0
#endif

#if FERMATA_HAS_CRITICAL_SECTION

namespace fermata {

#if FERMATA_USER_CRITICAL_SECTION

// Excludes every interrupt, task and core that uses Fermata, and is a memory barrier. The result is
// passed to exit_critical_section. The runtime does not nest these calls, but makes them in
// interrupt handlers, and where the user has masked interrupts.
std::uintptr_t enter_critical_section() noexcept;
void exit_critical_section(std::uintptr_t state) noexcept;

#elif defined(__riscv)

namespace detail {
inline constexpr std::uintptr_t machine_interrupt_enable = 8;  // in mstatus
inline int critical_section_lock = 0;                          // against other harts
}  // namespace detail

// `.insn` spells csrrci and csrrs on mstatus also where -march does not name Zicsr.
FERMATA_INLINE inline std::uintptr_t enter_critical_section() noexcept {
  std::uintptr_t status = 0;
  __asm__ volatile(".insn i 0x73, 7, %0, x8, 0x300" : "=r"(status) : : "memory");
#ifdef __riscv_atomic
  while (__atomic_exchange_n(&detail::critical_section_lock, 1, __ATOMIC_ACQUIRE) != 0) {
  }
#endif
  return status & detail::machine_interrupt_enable;
}

FERMATA_INLINE inline void exit_critical_section(std::uintptr_t state) noexcept {
#ifdef __riscv_atomic
  __atomic_store_n(&detail::critical_section_lock, 0, __ATOMIC_RELEASE);
#endif
  __asm__ volatile(".insn i 0x73, 2, x0, %0, 0x300" : : "r"(state) : "memory");
}

#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'

FERMATA_INLINE inline std::uintptr_t enter_critical_section() noexcept {
  std::uintptr_t mask;
  __asm__ volatile("mrs %0, primask\n\tcpsid i" : "=r"(mask) : : "memory");
  return mask;
}

FERMATA_INLINE inline void exit_critical_section(std::uintptr_t state) noexcept {
  __asm__ volatile("msr primask, %0" : : "r"(state) : "memory");
}

#else

// Masks IRQ and FIQ. Thumb-1 cannot reach the status register.
__attribute__((target("arm"), noinline)) inline std::uintptr_t enter_critical_section() noexcept {
  std::uintptr_t status = 0;
  __asm__ volatile("mrs %0, cpsr" : "=r"(status));
  __asm__ volatile("msr cpsr_c, %0" : : "r"(status | 0xC0U) : "memory");
  return status;
}

__attribute__((target("arm"), noinline)) inline void exit_critical_section(
    std::uintptr_t state) noexcept {
  __asm__ volatile("msr cpsr_c, %0" : : "r"(state) : "memory");
}

#endif

namespace detail {

// `lock_free_sizes` is the sum of the sizes that need no critical section.
#if FERMATA_USER_CRITICAL_SECTION
inline constexpr unsigned lock_free_sizes = 0;
inline constexpr bool critical_section_spans_cores = true;
#elif defined(__riscv_atomic)
inline constexpr unsigned lock_free_sizes = 4;  // GCC 12 has library calls for the narrower ones
inline constexpr bool critical_section_spans_cores = true;
#elif defined(__ARM_FEATURE_LDREX)
inline constexpr unsigned lock_free_sizes = __ARM_FEATURE_LDREX;
inline constexpr bool critical_section_spans_cores = false;
#else
inline constexpr unsigned lock_free_sizes = 0;
inline constexpr bool critical_section_spans_cores = false;
#endif

class CriticalSection {
 public:
  FERMATA_INLINE CriticalSection() noexcept : state_(enter_critical_section()) {}
  CriticalSection(const CriticalSection&) = delete;
  CriticalSection& operator=(const CriticalSection&) = delete;
  FERMATA_INLINE ~CriticalSection() { exit_critical_section(state_); }

 private:
  std::uintptr_t state_;
};

}  // namespace detail

}  // namespace fermata

#endif
