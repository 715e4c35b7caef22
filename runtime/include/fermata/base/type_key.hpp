// Identifies a type in all modules of a process, with or without RTTI.
#pragma once

#include <fermata/abi/config.hpp>

#include <typeinfo>

namespace fermata::detail {

// WebAssembly has several modules only with position-independent code.
#if FERMATA_HAS_OS && (!defined(__wasm__) || defined(__PIC__))

// Its address identifies the executable or shared library.
FERMATA_MODULE_LOCAL inline char module_identity = 0;

// The linker merges the keys of a type within a module. Keys of two modules are compared by name.
struct TypeKey {
  const char* module;
  const char* (*get_spelled_name)();  // in a form that depends on the compiler
  const std::type_info* type;         // null without RTTI
};

template <class T>
const char* spell_type() {
  return FERMATA_FUNCTION_SIGNATURE;
}

// It is not const, so that no linker folds two keys.
template <class T>
#ifdef __cpp_rtti
inline TypeKey type_key{&module_identity, spell_type<T>, &typeid(T)};
#else
inline TypeKey type_key{&module_identity, spell_type<T>, nullptr};
#endif

// The text from "T = " on, which GCC and Clang precede with different texts. MSVC has no such part.
inline const char* get_type_name(const TypeKey& key) noexcept {
  const char* const name = FERMATA_BUILTIN(strstr)(key.get_spelled_name(), "T = ");
  return name != nullptr ? name : key.get_spelled_name();
}

// False if the name involves an unnamed namespace, an unnamed type or a local class. Another module
// may have a different type of the same name.
inline bool has_unique_name(const TypeKey& key) noexcept {
  const char* const markers[] = {"{anonymous}", "(anonymous", "<unnamed", "(unnamed", "<lambda",
                                 "(lambda",     ")::",        "const::",  "&::",      "`"};
  for (const char* marker : markers) {
    if (FERMATA_BUILTIN(strstr)(get_type_name(key), marker) != nullptr) return false;
  }
  // Clang spells a local class without its function; the mangled name then begins with Z, or
  // has a backquote in the MSVC ABI.
  return key.type == nullptr ||
         (key.type->name()[0] != 'Z' && FERMATA_BUILTIN(strchr)(key.type->name(), '`') == nullptr);
}

FERMATA_NOINLINE inline bool have_same_name(const TypeKey& left, const TypeKey& right) noexcept {
  const int order = left.type != nullptr && right.type != nullptr
                        ? FERMATA_BUILTIN(strcmp)(left.type->name(), right.type->name())
                        : FERMATA_BUILTIN(strcmp)(get_type_name(left), get_type_name(right));
  return order == 0 && has_unique_name(left) && has_unique_name(right);
}

inline bool is_same_type(const TypeKey& left, const TypeKey& right) noexcept {
  return &left == &right || (left.module != right.module && have_same_name(left, right));
}

#else

using TypeKey = char;

template <class T>
inline TypeKey type_key = 0;

inline bool is_same_type(const TypeKey& left, const TypeKey& right) noexcept {
  return &left == &right;
}

#endif

}  // namespace fermata::detail
