// The operators that collect a flow.
#pragma once

#include <fermata/flow/limit_operators.hpp>
#include <fermata/structured/scopes.hpp>

#include <optional>
#include <stdexcept>
#include <vector>

namespace fermata::detail {

// NOLINTBEGIN(performance-unnecessary-value-param)
template <class T, class Source>
class TerminalOperators : public OperatorFamily<T, Source, TerminalOperators<T, Source>> {
 public:
  // Each element cancels the action for the previous one.
  template <class F>
  FERMATA_SUSPEND void collect_latest(F action) const {
    constexpr bool is_valid = is_callable<F&, T>;
    static_assert(is_valid, "collect_latest expects a callable that takes an element");
    if constexpr (is_valid) {
      fermata::coroutine_scope([this, &action](Scope& scope) {
        Job previous;
        this->get_flow().collect([&](PassedAs<T> value) {
          previous.cancel_and_join();
          previous = scope.launch(
              Start::undispatched,
              [&action, latest = std::move(value)]() mutable { action(std::move(latest)); });
        });
      });
    }
  }

  // Throws std::out_of_range if the flow is empty.
  FERMATA_SUSPEND T first() const {
    std::optional<T> found;
    detail::collect_while(this->get_flow(), [&found](PassedAs<T> value) {
      found.emplace(std::move(value));
      return false;
    });
    if (!found) throw std::out_of_range("the flow has no first element");
    return std::move(*found);
  }

  template <class U, class F>
  FERMATA_SUSPEND U fold(U accumulated, F function) const {
    constexpr bool is_valid = std::is_assignable_v<U&, ResultOrVoid<F&, U, T>>;
    static_assert(is_valid,
                  "fold expects a callable that takes the accumulated value and an element, and "
                  "returns the next accumulated value");
    if constexpr (is_valid) {
      this->get_flow().collect([&](PassedAs<T> value) {
        accumulated = function(std::move(accumulated), std::move(value));
      });
    }
    return accumulated;
  }

  FERMATA_SUSPEND std::vector<T> to_vector() const {
    std::vector<T> values;
    this->get_flow().collect([&values](PassedAs<T> value) { values.push_back(std::move(value)); });
    return values;
  }

  // Collects in a new job, for the effects of the operators.
  Job launch_in(Scope& scope) const {
    return scope.launch([flow = this->get_flow()] { flow.collect([](const T& /*value*/) {}); });
  }
};
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace fermata::detail
