// std::visit with direct calls in place of a table of function pointers, so that inference reaches
// the visitor. The tool includes this where it is needed.
#pragma once

#include <functional>
#include <type_traits>
#include <variant>

// Not in the namespace fermata, whose templates are not inferred.
namespace fermata_library {

template <class... Alternatives>
std::variant<Alternatives...> get_variant_base(const std::variant<Alternatives...>& variant);

template <class Result, std::size_t VariantCount, std::size_t Index, class Visitor, class First,
          class... Rest>
constexpr Result select_alternative(Visitor&& visitor, First&& first, Rest&&... rest);

// The first `VariantCount` operands are variants, and the others are their selected alternatives.
template <class Result, std::size_t VariantCount, class Visitor, class... Operands>
constexpr Result visit_operands(Visitor&& visitor, Operands&&... operands) {
  if constexpr (VariantCount > 0) {
    return fermata_library::select_alternative<Result, VariantCount, 0>(
        std::forward<Visitor>(visitor), std::forward<Operands>(operands)...);
  } else if constexpr (std::is_member_pointer_v<std::decay_t<Visitor>>) {
    return static_cast<Result>(std::invoke(visitor, std::forward<Operands>(operands)...));
  } else if constexpr (std::is_void_v<Result>) {
    static_cast<void>(std::forward<Visitor>(visitor)(std::forward<Operands>(operands)...));
  } else {
    return std::forward<Visitor>(visitor)(std::forward<Operands>(operands)...);
  }
}

// For a valueless variant, std::get of the last alternative throws std::bad_variant_access.
template <class Result, std::size_t VariantCount, std::size_t Index, class Visitor, class First,
          class... Rest>
constexpr Result select_alternative(Visitor&& visitor, First&& first, Rest&&... rest) {
  using Variant = decltype(fermata_library::get_variant_base(first));
  if constexpr (Index + 1 < std::variant_size_v<Variant>) {
    if (static_cast<const Variant&>(first).index() != Index) {
      return fermata_library::select_alternative<Result, VariantCount, Index + 1>(
          std::forward<Visitor>(visitor), std::forward<First>(first), std::forward<Rest>(rest)...);
    }
  }
  return fermata_library::visit_operands<Result, VariantCount - 1>(
      std::forward<Visitor>(visitor), std::forward<Rest>(rest)...,
      std::get<Index>(std::forward<First>(first)));
}

template <int&... NoExplicitArguments, class Visitor, class... Variants,
          class Result =
              std::invoke_result_t<Visitor, decltype(std::get<0>(std::declval<Variants>()))...>>
constexpr Result visit(Visitor&& visitor, Variants&&... variants) {
  return fermata_library::visit_operands<Result, sizeof...(Variants)>(
      std::forward<Visitor>(visitor), std::forward<Variants>(variants)...);
}

template <class Result, class Visitor, class... Variants>
constexpr Result visit(Visitor&& visitor, Variants&&... variants) {
  return fermata_library::visit_operands<Result, sizeof...(Variants)>(
      std::forward<Visitor>(visitor), std::forward<Variants>(variants)...);
}

}  // namespace fermata_library
