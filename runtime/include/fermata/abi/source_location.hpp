// A std::source_location that names the declared function instead of the lowered one.
#pragma once

#include <fermata/abi/call.hpp>
#include <source_location>

namespace fermata::abi {

// The class has one private member, which points to the record that __builtin_source_location
// defines. An explicit instantiation may name it ([temp.spec.general]).
namespace {  // NOLINT(misc-anonymous-namespace-in-header): one instantiation in each file

struct SourceLocationKey {
  friend constexpr auto get_member(SourceLocationKey);
};
template <auto Member>
struct SourceLocationAccess {
  friend constexpr auto get_member(SourceLocationKey /*key*/) { return Member; }
};
#ifdef _LIBCPP_VERSION
template struct SourceLocationAccess<&std::source_location::__ptr_>;
#else
template struct SourceLocationAccess<&std::source_location::_M_impl>;
#endif

// Its members are the file name, the function name, the line and the column.
using SourceLocationData =
    std::remove_cvref_t<decltype(*(std::source_location().*get_member(SourceLocationKey{})))>;

[[maybe_unused]] consteval std::source_location make_source_location(
    const SourceLocationData* data) {
  std::source_location location;
  location.*get_member(SourceLocationKey{}) = data;
  return location;
}

}  // namespace

}  // namespace fermata::abi
