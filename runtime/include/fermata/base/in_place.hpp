// Passes and returns objects without a move. For a class with no move constructor, that would be a
// copy and a second run of its destructor.
#pragma once

#include <fermata/abi/call.hpp>

#include <optional>
#include <type_traits>

namespace fermata::detail {

// Constructing a T from this is ambiguous if T has both a copy and a move constructor.
template <class T>
struct LvalueOrRvalue {
  operator const T&() const;
  operator T&&() const;
};

// Only a constructor template that takes anything accepts this.
struct UnrelatedClass {};

template <class T>
struct LacksMoveConstructor
    : std::conjunction<std::negation<std::is_trivially_copy_constructible<T>>,
                       std::is_copy_constructible<T>,
                       std::negation<std::is_convertible<UnrelatedClass, T>>,
                       std::is_constructible<T, LvalueOrRvalue<T>>> {};

// `Dependency` postpones the test until a member template is used, when T is complete.
template <class T, class Dependency = void>
inline constexpr bool is_passed_in_place =
    std::conjunction_v<std::is_void<Dependency>, std::is_class<T>, LacksMoveConstructor<T>>;

// The type of a parameter that stands for a by-value T. Lowered code builds the argument in its
// frame if T has no move constructor.
template <class T, class Dependency = void>
using PassedAs = std::conditional_t<is_passed_in_place<T, Dependency>, T&&, T>;

// Whether `object` is in a frame of the calling coroutine, and so outlives the call.
inline bool is_in_caller_frame(abi::Call call, const volatile void* object) noexcept {
  const auto address = reinterpret_cast<std::size_t>(object);
  for (const abi::Segment* segment = &call.stack().first_segment(); segment != nullptr;
       segment = segment->next) {
    if (address - reinterpret_cast<std::size_t>(segment->begin()) < segment->capacity())
      return true;
  }
  return false;
}

// Builds a std::optional<T> around a T that a suspend call constructs, which none of its members
// can do. In every standard library it is the object, followed by a bool.
template <class T>
struct OptionalLayout {
  static_assert(sizeof(std::optional<T>) == sizeof(T) + alignof(T));

  // Constructs an empty optional at `storage`, which is then also where to construct the T.
  static void begin(void* storage) noexcept { ::new (storage) std::optional<T>; }

  static void mark_engaged(void* storage) noexcept {
    abi::store(static_cast<char*>(storage) + sizeof(T), true);
  }
};

}  // namespace fermata::detail
