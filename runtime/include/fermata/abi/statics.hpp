// A static local of a template that several files have lowered, each in its own way.
#pragma once

#include <fermata/abi/config.hpp>

#include <type_traits>

namespace fermata::abi {

namespace detail {

// Nothing that differs between the files may be a template argument here.
template <class Tag, bool PerThread>
const volatile void* first_address(const volatile void* (*reach)(void*), void* state) {
  if constexpr (PerThread) {
    thread_local const volatile void* const address = reach(state);
    return address;
  } else {
    static const volatile void* const address = reach(state);
    return address;
  }
}

}  // namespace detail

// `reach` passes the declaration and returns the object. Only the first file to get here runs it.
template <class Tag, bool PerThread = false, class Reach>
auto& shared_static(Reach reach) {
  const volatile void* const address = detail::first_address<Tag, PerThread>(
      [](void* state)->const volatile void* {
        return __builtin_addressof((*static_cast<Reach*>(state))());
      },
      &reach);
  return *static_cast<std::remove_reference_t<decltype(reach())>*>(const_cast<void*>(address));
}

}  // namespace fermata::abi
