// Where a coroutine's body leaves its value.
#pragma once

#include <fermata/base/coroutine.hpp>
#include <fermata/base/value.hpp>

namespace fermata::detail {

// A value that fits a register stays in the stack's own word.
template <class T, bool = abi::in_register<T>>
class ResultPlace {
 public:
  static abi::Call root_call(Coroutine& coroutine) noexcept {
    return {coroutine.root(nullptr), abi::tail};
  }
  static T take(Coroutine& coroutine) noexcept {
    [[maybe_unused]] auto carried = abi::load<abi::Stored<T>>(&coroutine.value);
    return move_stored<T>(carried);
  }
  static T view(Coroutine& coroutine) noexcept { return take(coroutine); }
  static void destroy_value() noexcept {}
};

template <class T>
class ResultPlace<T, false> {
 public:
  abi::Call root_call(Coroutine& coroutine) noexcept { return {coroutine.root(bytes_), abi::tail}; }
  T&& take(Coroutine& /*coroutine*/) noexcept { return std::move(object()); }
  const T& view(Coroutine& /*coroutine*/) noexcept { return object(); }
  void destroy_value() noexcept { object().~T(); }

 private:
  T& object() noexcept { return *std::launder(reinterpret_cast<T*>(bytes_)); }

  alignas(T) unsigned char bytes_[sizeof(T)];
};

// `Base` derives from Coroutine.
template <class T, class Base>
class Returning : public Base, ResultPlace<T> {
  using Place = ResultPlace<T>;

 public:
  using Value = T;

  decltype(auto) move_value() noexcept { return Place::take(*this); }
  decltype(auto) copy_value() noexcept { return Place::view(*this); }
  using Place::destroy_value;

 protected:
  using Base::Base;

  abi::Call root_call() noexcept { return Place::root_call(*this); }
};

}  // namespace fermata::detail
