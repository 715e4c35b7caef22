// The ways out of a lowered body. Like Frame::suspend, each gives the body's own return value:
// whether it has suspended.
#pragma once

#include <fermata/abi/slot.hpp>

namespace fermata::abi {

// The function's result, as a slot to build in.
template <class T>
class Return : public SlotOperations<T, Return<T>> {
 public:
  FERMATA_INLINE explicit Return(Activation& activation)
      : Return::SlotOperations(address(activation)), activation_(activation) {
    abandon(activation);  // an earlier return, cut short by a destructor whose throw was caught
  }

  FERMATA_INLINE void mark_built() { activation_.result_built = true; }

  // Destroys a result that was built before the destructor of a local threw.
  FERMATA_INLINE static void abandon([[maybe_unused]] Activation& activation) {
    if constexpr (!in_register<T> && std::is_destructible_v<Stored<T>>) {
      if (!activation.result_built) return;
      activation.result_built = false;
      PublicDestructor::destroy(*static_cast<Stored<T>*>(address(activation)));
    }
  }

  FERMATA_INLINE static void* address(Activation& activation) {
    if constexpr (in_register<T>) return &activation.result;
    return Call(activation.caller, tail).result_address();
  }

 private:
  Activation& activation_;
};

inline constexpr bool finished = false;

// `return value;` for a scalar or a reference.
template <class T>
FERMATA_INLINE inline bool finish(Activation& activation, std::enable_if_t<true, T> value) {
  if constexpr (std::is_reference_v<T>) {
    store<Stored<T>>(&activation.result, __builtin_addressof(value));
  } else {
    store<Stored<T>>(&activation.result, value);
  }
  return finished;
}

// `return make();` for any type.
template <class Make>
FERMATA_INLINE inline bool finish_with(Activation& activation, Make&& make) {
  Return<decltype(make())>(activation).emplace(make);
  return finished;
}

// Where a variable is built that the function returns by name.
FERMATA_INLINE inline void* get_result_address(Activation& activation) {
  return Call(activation.caller, tail).result_address();
}

// `return local;` where the local was built in the caller's slot from the start.
template <class T, class Destructor>
FERMATA_INLINE inline bool finish_in_place(Part<T, Destructor>& local) {
  local.release();
  local.activation().result_built = true;
  return finished;
}

// `return callee({frame.caller, tail}, ...);`
template <class T>
FERMATA_INLINE inline bool finish_as(Activation& activation, Step<T> step) {
  if constexpr (in_register<T> && !std::is_void_v<T>) store(&activation.result, step.get_value());
  return step.is_suspended();
}

// The closing brace.
template <class T>
FERMATA_INLINE inline bool fall_off() {
  if constexpr (!std::is_void_v<T>) fatal("a suspend function ended without returning a value");
  return finished;
}

// `return name;` moves, unless only an lvalue converts to the result type T.
template <class T, class Object>
FERMATA_INLINE inline decltype(auto) move_if_eligible(Object& object) {
  if constexpr (std::is_object_v<T> &&
                (std::is_convertible_v<Object&&, T> || !std::is_convertible_v<Object&, T>)) {
    return static_cast<Object&&>(object);
  } else {
    return (object);
  }
}

// The same for a variable that is a reference in some instantiations.
template <class Declared, class Object>
FERMATA_INLINE inline std::conditional_t<std::is_reference_v<Declared>, Object&, Object&&>
move_unless_reference(Object& object) {
  return static_cast<decltype(move_unless_reference<Declared>(object))>(object);
}

// A deduced result type that only the inside of the body can name (a local class, say) gets out
// through a friend function. Every other function spells its result type up front.
namespace detail {

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#pragma GCC diagnostic ignored "-Wunused-function"
#endif
template <class Tag>
struct ResultKey {
  friend auto noted_result(ResultKey);
};
template <class Tag, class T>
struct ResultNote {
  friend auto noted_result(ResultKey<Tag> /*unused*/) { return Identity<T>{}; }
  using type = T;
};
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

template <class Tag, class = void>
struct NotedResult : Identity<void> {};
template <class Tag>
struct NotedResult<Tag, std::void_t<decltype(noted_result(ResultKey<Tag>{}))>>
    : decltype(noted_result(ResultKey<Tag>{})){};

}  // namespace detail

// T itself; naming it records T as the result type of the function that declared Tag.
template <class Tag, class T>
using NoteResult = typename detail::ResultNote<Tag, T>::type;

template <class Tag>
using NotedResult = typename detail::NotedResult<Tag>::type;

}  // namespace fermata::abi
