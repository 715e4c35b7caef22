// The loaded ELF modules of the process: the executable and its shared libraries, in load order.
//
// The loader's functions and types are declared here, because <link.h> would define thousands of
// macros in the user's program.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fermata::abi::elf {

// Elf32_Phdr or Elf64_Phdr.
struct ProgramHeader {
  static constexpr std::uint32_t load_type = 1;
  static constexpr std::uint32_t note_type = 4;

  std::uint32_t type;
#if __SIZEOF_POINTER__ == 8
  std::uint32_t flags;
#endif
  std::uintptr_t file_offset, virtual_address, physical_address, file_size, memory_size;
#if __SIZEOF_POINTER__ != 8
  std::uint32_t flags;
#endif
  std::uintptr_t alignment;
};

// The first members of dl_phdr_info.
struct Module {
  std::uintptr_t base_address;
  const char* path;
  const ProgramHeader* headers;
  std::uint16_t header_count;
};

int iterate_modules(int (*visit)(Module*, std::size_t, void*),
                    void* argument) __asm__("dl_iterate_phdr");

// Null in a program that is not linked with libdl, and therefore unloads nothing.
__attribute__((weak)) void* open_library(const char* path, int flags) __asm__("dlopen");

// Calls `predicate(module, segment_address, header)` for each segment of `type`, until it is true.
template <class Predicate>
void find_segment(std::uint32_t type, Predicate predicate) noexcept {
  auto visit = [&](const Module& module) {
    for (unsigned index = 0; index < module.header_count; ++index) {
      const ProgramHeader& header = module.headers[index];
      if (header.type != type) continue;
      if (predicate(module, module.base_address + header.virtual_address, header)) return 1;
    }
    return 0;
  };
  iterate_modules([](Module* module, std::size_t /*size*/,
                     void* erased) { return (*static_cast<decltype(visit)*>(erased))(*module); },
                  &visit);
}

// The descriptor of the first note with this type and an 8-byte name, or null if there is none.
inline const char* find_note(const char (&name)[8], std::uint32_t type) noexcept {
  struct Note {
    std::uint32_t name_size, descriptor_size, type;
  };
  const char* descriptor = nullptr;
  find_segment(ProgramHeader::note_type,
               [&](const Module& /*module*/, std::uintptr_t address, const ProgramHeader& header) {
                 // NOLINTNEXTLINE(performance-no-int-to-ptr)
                 const char* const segment = reinterpret_cast<const char*>(address);
                 const std::size_t mask = header.alignment == 8 ? 7 : 3;
                 for (std::size_t offset = 0; offset + sizeof(Note) <= header.memory_size;) {
                   Note note;
                   __builtin_memcpy(&note, segment + offset, sizeof note);
                   const char* const note_name = segment + offset + sizeof note;
                   offset = (offset + sizeof note + note.name_size + mask) & ~mask;
                   if (note.type == type && note.name_size == sizeof name &&
                       __builtin_memcmp(note_name, name, sizeof name) == 0) {
                     descriptor = segment + offset;
                     return true;
                   }
                   offset = (offset + note.descriptor_size + mask) & ~mask;
                 }
                 return false;
               });
  return descriptor;
}

// Keeps dlclose from unloading the shared library that contains `address`.
inline void pin_module(const void* address) noexcept {
  const ProgramHeader* executable = nullptr;
  const char* path = nullptr;
  find_segment(ProgramHeader::load_type,
               [&](const Module& module, std::uintptr_t begin, const ProgramHeader& header) {
                 if (executable == nullptr) executable = module.headers;
                 const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - begin;
                 if (offset >= header.memory_size) return false;
                 if (module.headers != executable) path = module.path;
                 return true;
               });
  constexpr int lazy_binding = 1;  // RTLD_LAZY
  if (path != nullptr && open_library != nullptr) open_library(path, lazy_binding);
}

}  // namespace fermata::abi::elf
