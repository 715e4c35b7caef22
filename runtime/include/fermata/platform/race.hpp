// Running several bodies until the first has ended.
#pragma once

#include <fermata/base/suspend.hpp>
#include <fermata/platform/timeout.hpp>
#include <fermata/structured/scopes.hpp>

#include <optional>
#include <stdexcept>
#include <utility>
#include <variant>
#include <vector>

namespace fermata {

namespace detail {

// A Unit for void, and a std::reference_wrapper for a reference.
template <class Body>
using RaceValue = typename OptionalOf<BodyResult<Body>>::value_type;

template <class First, class... Rest>
inline constexpr bool have_same_result =
    (std::is_same_v<BodyResult<First>, BodyResult<Rest>> && ...);

template <class First, class... Rest>
using RaceResult = std::conditional_t<have_same_result<First, Rest...>, BodyResult<First>,
                                      std::variant<RaceValue<First>, RaceValue<Rest>...>>;

template <class Value>
struct RaceOutcome {
  Value&& take_value() {
    if (failure) std::rethrow_exception(failure);
    if (!value) throw_cancelled();
    return std::move(*value);
  }

  Atomic<bool> has_winner{false};
  std::optional<Value> value;
  std::exception_ptr failure;
};

// Runs `body` and then cancels `scope`. `tag` selects the alternative if Value is a variant.
template <class Value, class Body, class... Tag>
FERMATA_SUSPEND void run_competitor(const Scope& scope, RaceOutcome<Value>& outcome, Body& body,
                                    Tag... tag) {
  bool is_winner = false;
  const auto store_if_first = [&](auto&& value) {
    is_winner = !outcome.has_winner.exchange(true);
    if (is_winner) outcome.value.emplace(tag..., std::forward<decltype(value)>(value));
  };
  try {
    if constexpr (std::is_void_v<BodyResult<Body>>) {
      fermata::coroutine_scope(body);
      store_if_first(Unit());
    } else {
      store_if_first(fermata::coroutine_scope(body));
    }
  } catch (const Cancelled&) {
    // This is no result: another body's operation may have completed, and that wins.
  } catch (...) {
    if (is_winner || !outcome.has_winner.exchange(true)) {
      outcome.failure = abi::capture_exception();
    } else {
      report_later_failure(fermata::current_context(), abi::capture_exception());
    }
  }
  scope.cancel();
}

// On a serial dispatcher it starts at once, so that it misses no event that is already queued.
template <class Value, class Body, class... Tag>
void launch_competitor(Scope& scope, RaceOutcome<Value>& outcome, Body& body, Tag... tag) {
  if (!scope.is_active()) return;
  const Dispatcher* const dispatcher = scope.job().state()->environment().dispatcher;
  const bool is_serial = dispatcher != nullptr && dispatcher->is_serial();
  scope.launch(is_serial ? Start::undispatched : Start::queued, [&scope, &outcome, &body, tag...] {
    detail::run_competitor(scope, outcome, body, tag...);
  });
}

template <class Value, std::size_t... Index, class... Bodies>
void launch_alternatives(Scope& scope, RaceOutcome<Value>& outcome,
                         std::index_sequence<Index...> /*indexes*/, Bodies&... bodies) {
  (detail::launch_competitor(scope, outcome, bodies, std::in_place_index<Index>), ...);
}

// `launch_all(Scope&, RaceOutcome<Value>&)` launches the competitors.
template <class T, class Value, class LaunchAll>
FERMATA_SUSPEND T run_race(const LaunchAll& launch_all) {
  RaceOutcome<Value> outcome;
  try {
    fermata::coroutine_scope([&](Scope& scope) { launch_all(scope, outcome); });
  } catch (const Cancelled&) {
    // The winner has cancelled the scope, or else take_value() throws this again.
  }
  return static_cast<T>(outcome.take_value());
}

}  // namespace detail

// Runs the bodies concurrently. The first to end cancels the others, and once they have ended too,
// its value is returned or its exception thrown. If the result types differ, the value is in a
// std::variant at the winner's index. A loser's value is destroyed, and its failure goes to the
// LaterFailureHandler.
template <class First, class Second, class... Rest>
FERMATA_SUSPEND detail::RaceResult<First, Second, Rest...> race(First&& first, Second&& second,
                                                                Rest&&... rest) {
  using T = detail::RaceResult<First, Second, Rest...>;
  if constexpr (detail::have_same_result<First, Second, Rest...>) {
    return detail::run_race<T, detail::RaceValue<First>>([&](Scope& scope, auto& outcome) {
      detail::launch_competitor(scope, outcome, first);
      detail::launch_competitor(scope, outcome, second);
      (detail::launch_competitor(scope, outcome, rest), ...);
    });
  } else {
    return detail::run_race<T, T>([&](Scope& scope, auto& outcome) {
      detail::launch_alternatives(scope, outcome, std::index_sequence_for<First, Second, Rest...>(),
                                  first, second, rest...);
    });
  }
}

// The same for a number of bodies that is known only at run time.
template <class Body>
FERMATA_SUSPEND detail::BodyResult<Body> race(std::vector<Body> bodies) {
  if (bodies.empty()) throw std::invalid_argument("race: the vector of bodies is empty");
  return detail::run_race<detail::BodyResult<Body>, detail::RaceValue<Body>>(
      [&](Scope& scope, auto& outcome) {
        for (Body& body : bodies) detail::launch_competitor(scope, outcome, body);
      });
}

}  // namespace fermata
