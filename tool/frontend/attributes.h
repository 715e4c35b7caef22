// The attributes that Clang is taught, and the runtime's own marks.
#pragma once

#include "frontend/clang.h"

namespace fermata {

enum class AttributeKind : std::uint8_t {
  suspend,      // [[suspend]]
  no_suspend,   // [[fermata::no_suspend]]
  blocking,     // [[fermata::blocking]]
  lowered,      // a suspend function of the runtime, lowered by hand
  calls_plain,  // a function of the runtime that calls its argument only if that is plain
};

const clang::AnnotateAttr* find_attribute(const clang::Decl& decl, AttributeKind mark);
// Adds the attribute as if the source had it.
clang::Attr* add_attribute(clang::Decl& decl, AttributeKind mark);
inline bool has_attribute(const clang::Decl& decl, AttributeKind mark) {
  return find_attribute(decl, mark) != nullptr;
}

}  // namespace fermata
