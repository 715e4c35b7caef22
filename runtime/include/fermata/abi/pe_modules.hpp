// The loaded modules of a Windows process: the executable and its DLLs, in load order.
//
// The functions are declared here, as <windows.h> does, because that header would define thousands
// of macros in the user's program.
#pragma once

#include <fermata/abi/config.hpp>

#include <cstddef>
#include <cstdint>

struct HINSTANCE__;  // NOLINT(bugprone-reserved-identifier): that of <windows.h>

namespace fermata::abi::pe {

using Module = HINSTANCE__*;

extern "C" {
__declspec(dllimport) void* __stdcall GetCurrentProcess();
__declspec(dllimport) int __stdcall GetModuleHandleExA(unsigned long flags, const char* name,
                                                       Module* module);
__declspec(dllimport) int __stdcall FreeLibrary(Module module);
int __stdcall K32EnumProcessModules(void* process, Module* modules, unsigned long size,
                                    unsigned long* needed_size);
}

inline constexpr unsigned long pin_flag = 1;           // GET_MODULE_HANDLE_EX_FLAG_PIN
inline constexpr unsigned long from_address_flag = 4;  // GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS

// Keeps FreeLibrary from unloading the DLL that contains `address`.
inline void pin_module(const void* address) noexcept {
  Module module = nullptr;
  GetModuleHandleExA(from_address_flag | pin_flag, static_cast<const char*>(address), &module);
}

// The address of the module's section of that name, or null if it has none.
inline char* find_section(Module module, const char* name) noexcept {
  // IMAGE_NT_HEADERS without the optional header, and IMAGE_SECTION_HEADER.
  struct FileHeader {
    std::uint32_t signature;
    std::uint16_t machine, section_count;
    std::uint32_t time_stamp, symbol_table, symbol_count;
    std::uint16_t optional_header_size, characteristics;
  };
  struct SectionHeader {
    char name[8];
    std::uint32_t size, address, other_members[6];
  };
  constexpr std::size_t header_offset_position = 0x3C;  // of e_lfanew

  char* const base = reinterpret_cast<char*>(module);
  const char* const header =
      base + *reinterpret_cast<std::uint32_t*>(base + header_offset_position);
  const auto& file = *reinterpret_cast<const FileHeader*>(header);
  const auto* const sections =
      reinterpret_cast<const SectionHeader*>(header + sizeof file + file.optional_header_size);
  for (unsigned index = 0; index < file.section_count; ++index) {
    const SectionHeader& section = sections[index];
    if (FERMATA_BUILTIN(strncmp)(section.name, name, sizeof section.name) == 0) {
      return base + section.address;
    }
  }
  return nullptr;
}

// The section of that name in the first module that has one, which is then pinned; or null.
inline void* find_first_section(const char* name) noexcept {
  constexpr std::size_t max_module_count = 1024;
  Module modules[max_module_count];
  unsigned long size = 0;
  // It fails if another thread changes the list meanwhile.
  for (int attempt = 0;
       K32EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &size) == 0;) {
    if (++attempt == 1000) return nullptr;
  }
  for (std::size_t index = 0; index < size / sizeof(Module) && index < max_module_count; ++index) {
    // The reference keeps another thread from unloading the module while it is read.
    Module module = nullptr;
    if (GetModuleHandleExA(from_address_flag, reinterpret_cast<char*>(modules[index]), &module) ==
        0)
      continue;
    char* const section = find_section(module, name);
    if (section != nullptr) pin_module(section);
    FreeLibrary(module);
    if (section != nullptr) return section;
  }
  return nullptr;
}

}  // namespace fermata::abi::pe
