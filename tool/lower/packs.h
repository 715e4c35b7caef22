// A pack expansion that must be taken apart is unrolled, once for each length that the pack has
// in this translation unit, under `if constexpr`. Its elements are then ordinary operands.
#pragma once

#include "lower/context.h"

namespace fermata {

// The length of each expansion or fold that is unrolled.
using PackSizes = std::map<const clang::Expr*, unsigned>;

struct PackVariant {
  TokenRope condition;  // empty if nothing is unrolled
  PackSizes sizes;
  std::set<const clang::FunctionDecl*> instantiations;  // that meet the condition
};

// At least one.
std::vector<PackVariant> pack_variants(Context& context, const clang::Expr& full_expression);

// Replaces each pack that the pattern expands by its element `index`, on top of `outer`.
std::shared_ptr<const Edits> element_overlay(const Context& context, const clang::Expr& pattern,
                                             unsigned index, const Edits* outer);

// `sizeof...` of a pack that the pattern expands.
std::string pack_length(const Context& context, const clang::Expr& pattern);

}  // namespace fermata
