// The names of the running program's functions, from its symbol tables.
#pragma once

#include <fermata/abi/config.hpp>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <string>
#include <vector>

#if defined(__linux__) && __has_include(<link.h>)
#include <link.h>
#define FERMATA_READS_SYMBOLS 1
#else
#define FERMATA_READS_SYMBOLS 0
#endif

namespace fermata::detail {

#if FERMATA_READS_SYMBOLS

// As for cxa_get_globals, <cxxabi.h> stays out of the user's program.
char* cxa_demangle(const char* name, char* buffer, std::size_t* length, int* status)
    FERMATA_C_SYMBOL("__cxa_demangle");

class Symbols {
 public:
  // Demangled. Empty if the program was stripped.
  const std::string& name_at(std::uintptr_t address) {
    const auto [entry, is_new] = names_.try_emplace(address);
    if (is_new) entry->second = demangled(look_up(address));
    return entry->second;
  }

 private:
  struct Module {
    std::uintptr_t address;  // in the process, and then in the file
    const char* path;
  };

  template <class T>
  static std::vector<T> read(std::FILE* file, std::size_t offset, std::size_t count) {
    std::vector<T> items(count);
    const bool found = std::fseek(file, static_cast<long>(offset), SEEK_SET) == 0;
    items.resize(found && count != 0 ? std::fread(items.data(), sizeof(T), count, file) : 0);
    return items;
  }

  static int find_module(dl_phdr_info* loaded, std::size_t /*size*/, void* result) {
    Module& module = *static_cast<Module*>(result);
    const std::uintptr_t address = module.address - loaded->dlpi_addr;
    for (std::size_t index = 0; index < loaded->dlpi_phnum; ++index) {
      const ElfW(Phdr) & part = loaded->dlpi_phdr[index];
      if (part.p_type != PT_LOAD || address - part.p_vaddr >= part.p_memsz) continue;
      module = {address, *loaded->dlpi_name != '\0' ? loaded->dlpi_name : "/proc/self/exe"};
      return 1;
    }
    return 0;
  }

  static std::string look_up(std::uintptr_t address) {
    Module module{address, nullptr};
    if (dl_iterate_phdr(find_module, &module) == 0) return {};
    const auto close = [](std::FILE* opened) { static_cast<void>(std::fclose(opened)); };
    const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(module.path, "rb"), close);
    if (!file) return {};
    for (const ElfW(Ehdr) & header : read<ElfW(Ehdr)>(file.get(), 0, 1)) {
      const auto sections = read<ElfW(Shdr)>(file.get(), header.e_shoff, header.e_shnum);
      for (const ElfW(Shdr) & table : sections) {
        if (table.sh_type != SHT_SYMTAB || table.sh_link >= sections.size()) continue;
        const std::size_t count = table.sh_size / sizeof(ElfW(Sym));
        for (const ElfW(Sym) & symbol : read<ElfW(Sym)>(file.get(), table.sh_offset, count)) {
          if (symbol.st_value != module.address || symbol.st_size == 0) continue;
          constexpr std::size_t longest = 16384;
          std::vector<char> name =
              read<char>(file.get(), sections[table.sh_link].sh_offset + symbol.st_name, longest);
          name.push_back('\0');
          return name.data();
        }
      }
    }
    return {};
  }

  static std::string demangled(const std::string& name) {
    int status = 0;
    const auto free = [](char* text) { std::free(text); };
    const std::unique_ptr<char, decltype(free)> text(
        cxa_demangle(name.c_str(), nullptr, nullptr, &status), free);
    return text ? text.get() : name;
  }

  std::map<std::uintptr_t, std::string> names_;
};

#else

struct Symbols {
  static std::string name_at(std::uintptr_t /*address*/) { return {}; }
};

#endif

}  // namespace fermata::detail
