// Cancellation as a value, for code that must not be unwound.
#pragma once

#include <fermata/platform/timeout.hpp>

namespace fermata {

// Calls `body()`, and returns its value, or an empty optional if it throws Cancelled. The optional
// holds a Unit for void, and a std::reference_wrapper for a reference.
//
// Unlike non_cancellable, this lets a cancellation or a timeout end the body's wait. The job stays
// cancelled, so its next cancellable call throws again.
template <class Body, class T = std::remove_cv_t<std::invoke_result_t<Body&>>>
[[nodiscard]] FERMATA_SUSPEND detail::OptionalOf<T> catch_cancellation(Body&& body) {
  try {
    if constexpr (std::is_void_v<T>) {
      body();
      return Unit();
    } else {
      return detail::OptionalOf<T>(std::in_place, body());
    }
  } catch (const Cancelled&) {
    return std::nullopt;
  }
}

}  // namespace fermata
