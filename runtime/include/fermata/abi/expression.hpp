// What generated code needs to take an expression or a declaration apart without changing it.
#pragma once

#include <fermata/abi/slot.hpp>
#include <initializer_list>
#include <utility>

namespace fermata::abi {

template <class T>
using Type = T;
template <class T>
using Value = std::decay_t<T>;
template <class T>
using Unref = std::remove_reference_t<T>;
template <class T>
using Pointee = std::remove_pointer_t<T>;

template <class T>
FERMATA_INLINE inline T rvalue(T scalar) {
  return scalar;
}

namespace detail {

inline auto return_capture(int variable) {
  const auto get_variable = [&]() -> decltype(auto) { return variable; };
  return Identity<decltype(get_variable())>{};
}

}  // namespace detail

// What `decltype(auto)` deduces from `return captured;`. The standard says the declared type, and
// some releases of GCC say the type of the lvalue.
template <class Declared, class Lvalue>
using ReturnedCapture =
    std::conditional_t<std::is_reference_v<decltype(detail::return_capture(0))::type>, Lvalue,
                       Declared>;

template <class Parameter>
Parameter&& declare_parameter(void (*)(Parameter));

// `void(const T name)` gives `T&&`, the lowered type of a parameter that the caller builds.
template <class Function>
using InPlaceParameter = decltype(abi::declare_parameter(static_cast<Function*>(nullptr)));

// Storage for a T that is never constructed.
template <class T, bool = std::is_trivially_destructible_v<T>>
union Unconstructed {
  constexpr Unconstructed() : empty() {}
  Empty empty;
  T object;
};
template <class T>
union Unconstructed<T, false> {
  constexpr Unconstructed() : empty() {}
  ~Unconstructed() {}  // NOLINT(modernize-use-equals-default): that would be deleted
  Empty empty;
  T object;
};

// Its `object` replaces a variable in a constant expression that reads only its type.
template <class T>
inline Unconstructed<T> stand_in;

// Draws the warning that the source draws where it discards a [[nodiscard]] result.
[[nodiscard]] FERMATA_INLINE inline bool nodiscard_result_of_suspend_call() { return false; }

// A member of an aggregate that is still being built may be written, even if it is const.
template <class T>
FERMATA_INLINE inline std::remove_const_t<T>& unconst(T& object) {
  return const_cast<std::remove_const_t<T>&>(object);
}

// One step of `->`.
template <class T>
FERMATA_INLINE inline decltype(auto) arrow(T&& operand) {
  if constexpr (std::is_class_v<Unref<T>>) {
    return static_cast<T&&>(operand).operator->();
  } else {
    return rvalue(operand);
  }
}

namespace detail {

template <class To, class From, class = void>
inline constexpr bool casts_statically = false;
template <class To, class From>
inline constexpr bool
    casts_statically<To, From, std::void_t<decltype(static_cast<To>(std::declval<From&>()))>> =
        true;

}  // namespace detail

// A covariant override returns what the function that it overrides returns.
template <class Derived, class Base>
FERMATA_INLINE inline Derived downcast(Base&& base) {
  using Class = const volatile Pointee<Unref<Derived>>;
  using Qualified = std::conditional_t<std::is_pointer_v<Derived>, Class*, Class&>;
  if constexpr (detail::casts_statically<Qualified, Base>) {
    return const_cast<Derived>(static_cast<Qualified>(base));
  } else {
    return const_cast<Derived>(dynamic_cast<Qualified>(base));  // from a virtual base
  }
}

template <class...>
struct Types {};

namespace detail {

template <class From, class... Table>
struct Conversion {
  using type = From;
};
template <class From, class Key, class To, class... Table>
struct Conversion<From, Key, To, Table...>
    : std::conditional_t<std::is_same_v<From, Key>, Conversion<To>, Conversion<From, Table...>> {};

template <size_t Index, class T>
struct Indexed {
  using type = T;
  Stored<T> item;
};
template <class Indices, class... T>
struct Pack;
template <size_t... Index, class... T>
struct Pack<std::index_sequence<Index...>, T...> : Indexed<Index, T>... {};

template <size_t Index, class T>
struct IndexedType {
  using type = T;
};
template <class Indices, class... T>
struct TypePack;
template <size_t... Index, class... T>
struct TypePack<std::index_sequence<Index...>, T...> : IndexedType<Index, T>... {};
template <size_t Index, class T>
IndexedType<Index, T> pick_type(const IndexedType<Index, T>&);

template <size_t Index, class T>
FERMATA_INLINE constexpr T pick(const Indexed<Index, T>& element) {
  return *element.item;
}

template <class T, size_t First>
struct ArrayTail {
  using type = Empty;
};
template <class T, size_t Size, size_t First>
struct ArrayTail<T[Size], First> {
  using type = std::conditional_t<(First < Size), T[First < Size ? Size - First : 1], Empty>;
};

}  // namespace detail

// The type that an argument is converted to, by a table of pairs; else its own.
template <class From, class... Table>
using Converted = typename detail::Conversion<From, Table...>::type;

// The type that the table gives for the template arguments in `Key`; else `Default`.
template <class Default, class Key, class... Table>
using Selected = Converted<Key, Table..., Key, Default>;

// One element of a pack of types, of variables or of constants.
template <size_t Index, class... T>
using Nth = typename decltype(detail::pick_type<Index>(
    detail::TypePack<std::index_sequence_for<T...>, T...>{}))::type;

template <size_t Index, class... T>
FERMATA_INLINE constexpr auto& nth(T&... variables) {
  return detail::pick<Index>(
      detail::Pack<std::index_sequence_for<T...>, T&...>{{__builtin_addressof(variables)}...});
}

template <size_t Index, auto... Constants>
constexpr auto nth_constant() {
  return Nth<Index, std::integral_constant<decltype(Constants), Constants>...>::value;
}

// The elements of an array from `First` on, which may be none.
template <class Array, size_t First>
using Elements = typename detail::ArrayTail<Unref<Array>, First>::type;

// The copy that `auto [a, b] = array;` makes.
template <class T, class From, size_t... Index>
FERMATA_INLINE inline Stored<T> copy_array(From&& from, std::index_sequence<Index...> /*unused*/) {
  return {{static_cast<From&&>(from)[Index]...}};
}
template <class T, class From>
FERMATA_INLINE inline Stored<T> copy_array(From&& from) {
  return abi::copy_array<T>(static_cast<From&&>(from),
                            std::make_index_sequence<std::extent_v<T>>{});
}

// Only the compiler can construct a std::initializer_list, and only over an array of its own. The
// class is trivially copyable, and every standard library gives it one of these two layouts.
template <class T, size_t Size>
FERMATA_INLINE inline std::initializer_list<std::remove_const_t<T>> as_list(T (&items)[Size]) {
#ifdef _MSVC_STL_VERSION
  const struct {
    const T *first, *last;
  } fields{items, items + Size};
#else
  const struct {
    const T* first;
    size_t size;
  } fields{items, Size};
#endif
  using List = std::initializer_list<std::remove_const_t<T>>;
  static_assert(sizeof fields == sizeof(List) && std::is_trivially_copyable_v<List>);
  alignas(List) unsigned char bytes[sizeof(List)];  // GCC warns if a local list is returned
  store(bytes, fields);
  return *std::launder(reinterpret_cast<const List*>(bytes));
}

// The same for an empty pack.
struct NoItems {
  template <class T>
  operator std::initializer_list<T>() const {
    return {};
  }
};
inline NoItems as_list(Empty /*items*/) { return {}; }

// Frees the memory of a new-expression unless its object gets built.
template <class Free>
class Undo {
 public:
  FERMATA_INLINE Undo(Activation& activation, Free free, bool armed = false)
      : activation_(activation), free_(free), armed_(armed) {}
  Undo(const Undo&) = delete;
  Undo& operator=(const Undo&) = delete;
  FERMATA_INLINE ~Undo() {
    if (armed_ && !activation_.parked) free_();
  }

  FERMATA_INLINE void arm() { armed_ = true; }
  template <class T>
  FERMATA_INLINE T* release(T* object) {
    armed_ = false;
    return object;
  }

 private:
  Activation& activation_;
  Free free_;
  bool armed_;
};

// How a range-based for finds its iterators.
namespace ranges {

// These hide every other `begin` and `end` from all but argument-dependent lookup.
// They are not deleted, because GCC 8 would report each call as a use of them.
void begin(Empty, Empty);
void end(Empty, Empty);

template <class Range, class = void>
inline constexpr bool has_members = false;
template <class Range>
inline constexpr bool has_members<Range, std::void_t<decltype(std::declval<Range&>().begin()),
                                                     decltype(std::declval<Range&>().end())>> =
    true;

template <class Range>
FERMATA_INLINE inline auto range_begin(Range& range) {
  if constexpr (std::is_array_v<Range>) {
    return range + 0;
  } else if constexpr (has_members<Range>) {
    return range.begin();
  } else {
    return begin(range);
  }
}

template <class Range>
FERMATA_INLINE inline auto range_end(Range& range) {
  if constexpr (std::is_array_v<Range>) {
    return range + std::extent_v<Range>;
  } else if constexpr (has_members<Range>) {
    return range.end();
  } else {
    return end(range);
  }
}

// How a structured binding reaches an element of a tuple-like object.
template <size_t>
void get(Empty, Empty);

template <size_t Index, class Tuple>
FERMATA_INLINE inline auto element(int /*preferred*/, Tuple&& tuple)
    -> decltype(static_cast<Tuple&&>(tuple).template get<Index>()) {
  return static_cast<Tuple&&>(tuple).template get<Index>();
}
template <size_t Index, class Tuple>
FERMATA_INLINE inline decltype(auto) element(long /*fallback*/, Tuple&& tuple) {
  return get<Index>(static_cast<Tuple&&>(tuple));
}

}  // namespace ranges

using ranges::range_begin;
using ranges::range_end;

template <size_t Index, class Tuple>
FERMATA_INLINE inline decltype(auto) tuple_element(Tuple&& tuple) {
  return ranges::element<Index>(0, static_cast<Tuple&&>(tuple));
}

}  // namespace fermata::abi
