// The runtime's global and thread-local variables, which all modules of a process share.
//
// An inline variable is not enough: a plugin has its own copy if it has hidden visibility, or if
// the executable exports no symbols. On ELF, each module therefore has a ProcessState and a note
// that locates it, and all use that of the first module. If the executable has one, that is the
// first, so its code needs no lookup. On Windows, the name of its section locates a ProcessState.
#pragma once

#include <fermata/abi/atomic_operations.hpp>
#include <fermata/abi/version.hpp>

#include <cstddef>
#include <type_traits>

#if FERMATA_HAS_OS && defined(__ELF__)
#define FERMATA_HAS_ELF_MODULES 1
#else
#define FERMATA_HAS_ELF_MODULES 0
#endif

#if FERMATA_HAS_ELF_MODULES && defined(__PIC__) && !defined(__PIE__)
#define FERMATA_MAY_BE_SHARED_LIBRARY 1
#include <fermata/abi/elf_modules.hpp>
#elif defined(_WIN32)
#define FERMATA_MAY_BE_SHARED_LIBRARY 1
#include <fermata/abi/pe_modules.hpp>
#else
#define FERMATA_MAY_BE_SHARED_LIBRARY 0
#endif

namespace fermata::abi {

enum class ProcessSlot {
  fatal_hook,
  lazy_start,
  background_timers,
  cpu_dispatcher,
  io_dispatcher,
  unconfined_dispatcher,
  fork_registry,
  thread_registry,
  cancel_handler_lock,
  reactor_registry,
  signal_registry,
  count
};

enum class ThreadSlot {
  thread_identity,
  running_job,
  yield_reason,
  job_memory,
  dispatcher_scope,
  blocking,
  job_filter,
  loop_is_destroying_scope,
  pool_worker,
  unconfined_backlog,
  exit_state,
  registered_thread_id,
  scope_task,
  asio_deferral,
  asio_poll,
  count
};

#if FERMATA_HAS_ELF_MODULES || defined(_WIN32)

struct alignas(void*) SlotStorage {
  unsigned char bytes[sizeof(void*)];
};

struct ProcessState {
  SlotStorage* (*get_thread_slots)() noexcept;
  SlotStorage slots[static_cast<std::size_t>(ProcessSlot::count)];
};

FERMATA_MODULE_LOCAL inline SlotStorage* get_module_thread_slots() noexcept {
  static thread_local SlotStorage slots[static_cast<std::size_t>(ThreadSlot::count)];
  return slots;
}

#ifdef _WIN32

// A section's name has at most 8 characters.
#define FERMATA_STATE_SECTION                                                       \
  ".fm" FERMATA_EXPANDED_STRING(FERMATA_VERSION_MAJOR) "_" FERMATA_EXPANDED_STRING( \
      FERMATA_VERSION_MINOR)

#if FERMATA_HAS_GNU_EXTENSIONS
__attribute__((section(FERMATA_STATE_SECTION)))
#else
#pragma section(FERMATA_STATE_SECTION, read, write)
__declspec(allocate(FERMATA_STATE_SECTION))
#endif
inline ProcessState module_state = {get_module_thread_slots, {}};

using pe::pin_module;

FERMATA_COLD inline ProcessState& find_process_state() noexcept {
  void* const state = pe::find_first_section(FERMATA_STATE_SECTION);
  return state != nullptr ? *static_cast<ProcessState*>(state) : module_state;
}

#undef FERMATA_STATE_SECTION

#else

#define FERMATA_STATE_SYMBOL FERMATA_QUOTE_EXPANDED(FERMATA_VERSION_NAME(_process_state))
#define FERMATA_NOTE_TYPE (FERMATA_VERSION_MAJOR * 1000 + FERMATA_VERSION_MINOR)

FERMATA_MODULE_LOCAL
__attribute__((used)) inline ProcessState module_state __asm__(FERMATA_STATE_SYMBOL) = {
    get_module_thread_slots, {}};

// The note's descriptor is the offset from itself to module_state, so it needs no relocation.
__asm__(
    ".pushsection .note.fermata, \"a\", %note\n"
    ".balign 4\n"
    ".long 8, 4, " FERMATA_EXPANDED_STRING(FERMATA_NOTE_TYPE) "\n"
    ".asciz \"Fermata\"\n"
    ".long " FERMATA_STATE_SYMBOL " - .\n"
    ".popsection");

#if FERMATA_MAY_BE_SHARED_LIBRARY

using elf::pin_module;

FERMATA_COLD inline ProcessState& find_process_state() noexcept {
  const char* const descriptor = elf::find_note("Fermata", FERMATA_NOTE_TYPE);
  if (descriptor == nullptr) return module_state;  // a linker script has discarded the notes
  std::int32_t offset = 0;
  __builtin_memcpy(&offset, descriptor, sizeof offset);
  void* const state = const_cast<char*>(descriptor + offset);
  if (state != &module_state) pin_module(state);
  return *static_cast<ProcessState*>(state);
}

#endif

#undef FERMATA_NOTE_TYPE
#undef FERMATA_STATE_SYMBOL

#endif

#if FERMATA_MAY_BE_SHARED_LIBRARY

// A guarded static could deadlock with the loader's lock. Racing lookups find the same address.
inline ProcessState& get_process_state() noexcept {
  static ProcessState* cached = nullptr;
  ProcessState* state = FERMATA_ATOMIC_LOAD(cached);
  if (FERMATA_UNLIKELY(state == nullptr)) {
    state = &find_process_state();
    FERMATA_ATOMIC_STORE(cached, state);
  }
  return *state;
}

FERMATA_INLINE inline SlotStorage* get_thread_slots() noexcept {
  static thread_local SlotStorage* cached = nullptr;
  if (FERMATA_UNLIKELY(cached == nullptr)) cached = get_process_state().get_thread_slots();
  return cached;
}

#else

FERMATA_INLINE inline ProcessState& get_process_state() noexcept { return module_state; }
FERMATA_INLINE inline SlotStorage* get_thread_slots() noexcept { return get_module_thread_slots(); }

#endif

#endif

// `*variable` is a T that is initially zero. `Slot` is a ProcessSlot or a ThreadSlot, and is used
// with only one T.
template <class T, auto Slot>
struct SharedVariable {
  static_assert(sizeof(T) <= sizeof(void*) && std::is_trivially_destructible_v<T>);

  // Mach-O's loader merges the statics of a function with default visibility.
  FERMATA_EXPORTED FERMATA_INLINE T& operator*() const noexcept {
    constexpr bool is_per_thread = std::is_same_v<decltype(Slot), ThreadSlot>;
#if FERMATA_HAS_ELF_MODULES || defined(_WIN32)
    SlotStorage* const slots = is_per_thread ? get_thread_slots() : get_process_state().slots;
    return *reinterpret_cast<T*>(slots[static_cast<std::size_t>(Slot)].bytes);
#else
    if constexpr (is_per_thread) {
      static thread_local T value{};
      return value;
    } else {
      static T value{};
      return value;
    }
#endif
  }
};

// An object that is created at its first use in the process, and never destroyed.
template <class T, ProcessSlot Slot>
class SharedSingleton {
 public:
  // Null before the first call of `get`.
  [[nodiscard]] T* peek() const noexcept { return FERMATA_ATOMIC_LOAD(*pointer); }

  // `get_local()` returns the calling module's object, from a local static. The first one wins.
  T& get(T& (*get_local)()) const {
    T* const object = peek();
    return FERMATA_LIKELY(object != nullptr) ? *object : publish(get_local);
  }

  // The same for an object from `new`, which is deleted if another thread's wins. It takes no
  // lock, as a local static does, which a fork during the creation would leave held in the child.
  template <class Derived>
  T& get_or_create(Derived* (*create)()) const {
    T* const object = peek();
    return FERMATA_LIKELY(object != nullptr) ? *object : publish_new(create);
  }

 private:
  static constexpr SharedVariable<T*, Slot> pointer{};

  FERMATA_COLD static T& publish(T& (*get_local)()) { return try_publish(get_local(), get_local); }

  template <class Derived>
  FERMATA_COLD static T& publish_new(Derived* (*create)()) {
    Derived* const local = create();
    T& winner = try_publish(*local, create);
    if (&winner != local) delete local;
    return winner;
  }

  template <class Function>
  static T& try_publish(T& local, [[maybe_unused]] Function* creator) noexcept {
#if FERMATA_MAY_BE_SHARED_LIBRARY
    pin_module(reinterpret_cast<const void*>(creator));  // it has the object's code
#endif
    T* winner = nullptr;
    FERMATA_ATOMIC_COMPARE_EXCHANGE(*pointer, winner, &local);
    return winner != nullptr ? *winner : local;
  }
};

}  // namespace fermata::abi
